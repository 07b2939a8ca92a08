"""In TensorFlow's worker: from seeds to references."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import tensorflow as tf

from common.core.arithmetic import Arithmetic
from common.core.case import Case, Shapes
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.loading import blaming
from common.core.reference import Manifest, Reference
from common.core.tensors import Arrays, is_float
from common.core.tolerance import Close, Exact, Stated, Tolerance
from common.describe.fields import InvalidChoicesError
from common.engines.references import tf_graph
from common.engines.references.tf_explain import explained
from common.engines.references.tf_facts import graph_facts, readable_tensors
from common.engines.references.tf_layout import for_cpu_kernels
from common.explore import snippet
from common.explore.graphs import operands, tf_grow, tf_pieces, tf_source, tf_steps
from common.explore.graphs.graph import Graph
from common.explore.graphs.protocol import (
    Alone,
    Batch,
    Makeup,
    Member,
    Packed,
    Setting,
    WriteSource,
    prefix,
)
from common.graph import tf_jitter
from common.graph.tf_inline import Inliner
from common.judge import movement
from common.known import entries
from common.known.matcher import Matcher

NAME = "graph"  # in place of an op's
RUNS = 16  # disturbed ones, for a bound

_grow = functools.lru_cache(maxsize=64)(tf_grow.grow)


@dataclass(frozen=True)
class _Built:
    graph: Any
    inputs: Arrays
    outputs: list[str]
    values: Arrays  # what the steps gave when they were grown, by tensor
    ops: list[str]  # of the steps

    @functools.cached_property
    def facts(self) -> list[Facts]:
        return graph_facts(self.graph, self.values, stripped=False, extension=False)

    def is_covered_by(self, matcher: Matcher) -> bool:
        """The ops are looked at first, since facts are slow to read."""
        is_named = any(matcher.conditions_on(op.type) for op in self.graph.get_operations())
        return is_named and bool(matcher.covering(self.facts))


def obstacle(member: Member) -> str:
    op = tf_steps.description(member)
    if op is None:
        return "no description"
    if not set(operands.DTYPES) & set(op.recipe.tensor.dtypes):
        return "other types"
    with blaming(Path(member.folder, "cases.py")):
        try:
            case = op.case()
        except InvalidChoicesError:  # the usual options need not go together
            case = op.cases()[0]
        arrays = case.arrays(0)
    with blaming(Path(member.folder, "builder.py")):
        graph = tf_graph.build_graph(tf_steps.builder(member), arrays, case.attrs, (), "static")[0]
    return "an extension" if case.extension else _obstacle_in(graph)


def batch(request: Batch) -> Packed:
    """Most of the time that OpenVINO takes for a small model is the same for a larger one."""
    packed, graphs = Packed(), []
    inputs: Arrays = {}
    expected: Arrays = {}
    for seed in request.seeds:
        built = _part_of_batch(request.setting, seed, request.shapes)
        if built is None:
            packed.invalid += 1
        elif built.is_covered_by(_matcher_of(request.avoid)):
            packed.avoided += 1
        else:
            packed.included.append(seed)
            packed.ops.update(built.ops)
            graphs.append(tf_graph.serialise(built.graph))
            inputs |= built.inputs
            expected |= {name: built.values[name] for name in built.outputs}
    tolerances: dict[str, Tolerance] = dict.fromkeys(expected, Close())
    manifest = Manifest(id=NAME, op=NAME, tensorflow=tf.__version__, tolerances=tolerances)
    # Protocol buffers that are joined read as one, with the nodes of all.
    Reference(manifest, b"".join(graphs), inputs, expected).save(Path(request.folder))
    return packed


def alone(request: Alone) -> Makeup | None:
    """None if TensorFlow refuses the piece, or if its answer hangs on a near-tie."""
    try:
        return _save_alone(request)
    except (*tf_steps.REFUSALS, BuildError):
        return None


def _save_alone(request: Alone) -> Makeup:
    graph = _piece(request)
    built = _build(graph, request.piece.shapes)
    values = tf_graph.run_graph(built.graph, built.inputs, readable_tensors(built.graph))
    measured = _bounds(built, values, request.used)
    bounds = {name: np.maximum(bound, graph.floor) for name, bound in measured.items()}
    rule = Stated(request.used.narrowest)
    manifest = Manifest(
        id="-".join([NAME, *(step.op for step in graph.steps), str(request.piece.seed)]),
        op=NAME,
        tensorflow=tf.__version__,
        tolerances={name: rule if name in bounds else Exact() for name in built.outputs},
    )
    reference = Reference(
        manifest,
        tf_graph.serialise(built.graph),
        built.inputs,
        {name: values[name] for name in built.outputs},
        bounds,
        constants={f"{n}:0": x for n, x in graph.operands.items() if n in graph.const},
    )
    explained(reference, built.graph, values).save(Path(request.folder))
    return graph.outline()


def source(request: WriteSource) -> dict[str, str]:
    """A case for its op's own package if the piece is one step, and otherwise a whole pattern."""
    graph, shapes = _piece(request), cast(Shapes, request.piece.shapes)
    if len(graph.steps) == 1:
        reads, attrs = graph.steps[0].reads, dict(graph.steps[0].attrs)
        const = tuple(key for key, name in reads.items() if name in graph.const)
        given = {key: graph.values[name] for key, name in reads.items()}
        return {"case.txt": snippet.source(Case("found", given, attrs, const, shapes))}
    const = tuple(name for name in graph.operands if name in graph.const)
    case = Case("found", graph.operands, const=const, shapes=shapes)
    built = _build(graph, shapes)
    return tf_source.package(built.graph, built.outputs, case)


def _bounds(built: _Built, values: Arrays, used: Arithmetic) -> Arrays:
    """Those of the float outputs, measured as a model's are."""
    inputs, outputs = ({name: name for name in names} for names in (built.inputs, built.outputs))
    inliner = Inliner({})
    inliner.extend(for_cpu_kernels(built.graph).as_graph_def().node, {})
    shake = tf_jitter.shaker(
        inliner.finish({}, inputs, outputs, built.graph.graph_def_versions), used
    )
    runs = [shake(built.inputs, number) for number in range(RUNS)]
    bounds = {}
    for name in built.outputs:
        moved = [run[name] for run in runs]
        if movement.hangs_on_a_near_tie(values[name], moved):
            raise ValueError("the answer hangs on a near-tie")
        if is_float(values[name]):
            bounds[name] = movement.measure(values[name], moved)
    return bounds


@functools.lru_cache(maxsize=1)
def _matcher_of(named: tuple[tuple[str, str], ...]) -> Matcher:
    return Matcher([e for home, name in named for e in entries.load(Path(home)) if e.name == name])


def _piece(request: Alone | WriteSource) -> Graph:
    graph = _grow(request.setting, request.piece.seed)
    assert graph is not None
    return tf_pieces.piece_of(graph, request.piece)


@functools.lru_cache(maxsize=64)  # a batch that OpenVINO refuses comes back in halves
def _part_of_batch(setting: Setting, seed: int, shapes: str) -> _Built | None:
    graph = _grow(setting, seed)
    try:
        built = graph and _build(graph, shapes, prefix(seed))
    except tf_steps.REFUSALS:
        return None
    return built if built and not _obstacle_in(built.graph) else None


def _build(graph: Graph, shapes: str, start: str = "") -> _Built:
    """Every name in it begins with `start`."""
    tensors: dict[str, Any] = {}

    def build(**given: Any) -> dict[str, Any]:
        tensors.update({name.removeprefix(start): tensor for name, tensor in given.items()})
        for step in graph.steps:
            with tf.name_scope(start + step.name):
                read = {key: tensors[name] for key, name in step.reads.items()}
                made = step.build(**read, **step.attrs)
            tensors.update({name: made[key] for key, name in step.makes.items()})
        return {start + name: tensors[name] for name in graph.outputs}

    arrays = {start + name: array for name, array in graph.operands.items()}
    const = [start + name for name in graph.operands if name in graph.const]
    built, inputs, outputs = tf_graph.build_graph(build, arrays, {}, const, shapes)
    values = {tensor.name: graph.values[name] for name, tensor in tensors.items()}
    values |= {f"{start}{name}:0": graph.values[name] for name in graph.outputs}
    return _Built(built, inputs, outputs, values, [step.op for step in graph.steps])


def _obstacle_in(graph: Any) -> str:
    operations = graph.get_operations()
    if any(attr.type.endswith(("func", "func)")) for op in operations for attr in op.op_def.attr):
        return "control flow"
    if any(op.type in ("Switch", "Merge") or op.control_inputs for op in operations):
        return "control flow"
    if any(op.op_def.is_stateful for op in operations):
        return "state or random numbers"
    return "strings" if tf_graph.needs_tokenizers(graph) else ""
