"""TensorFlow writes the reference of one case."""

from dataclasses import replace
from typing import Any

import tensorflow as tf

from common.core import huge
from common.core.reference import Manifest, Reference
from common.core.tensors import (
    Arrays,
    dtype_name,
    is_float,
    join_runs,
    split_name,
    split_runs,
)
from common.core.tolerance import Exact, ExactSum, Tolerance
from common.engines.protocol import announce
from common.engines.references import tf_bound, tf_graph
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_facts import graph_facts, readable_tensors
from common.engines.references.tf_predict import predict
from common.engines.references.tf_source import source_of
from common.judge import checks
from common.judge.bounds import as_magnitude


def make_reference(drawn: DrawnCase) -> Reference:
    folder, case, operands = drawn.folder, drawn.case, drawn.runs[0]
    graph, inputs, outputs = drawn.build()
    announce("reference")
    values = _all_values(graph, inputs, outputs)
    expected = {name: x for name, x in values.items() if split_name(name)[0] in outputs}
    facts = graph_facts(
        graph, values, case=case.id, stripped=case.stripped, extension=case.extension
    )
    delivered = tf_graph.pipeline_outputs(graph)
    inputs |= {name: x for name, x in values.items() if split_name(name)[0] in delivered}
    del values
    expected = {name: huge.spilled(x) for name, x in expected.items()}

    tolerances, magnitudes, truths = _bounds(drawn, expected)
    serialised = tf_graph.serialise(graph, case.stripped)
    manifest = Manifest(
        id=case.id,
        op=case.op,
        dtype=case.attrs.get("dtype") or next(map(dtype_name, operands.values()), None),
        tensorflow=tf.__version__,
        tolerances=dict.fromkeys(expected, Exact()) | tolerances,
        strings=tf_graph.needs_tokenizers(graph),
        extension=case.op if case.extension else None,
        promised_by=case.op if checks.defines(folder, "promised") else None,
        attrs=dict(case.attrs),
        facts=facts,
        source=source_of(serialised, [*inputs, *outputs]),
    )
    fed = {name.removesuffix(":0").removesuffix("_real") for name in inputs}
    constants = {f"{name}:0": array for name, array in operands.items() if name not in fed}
    reference = Reference(manifest, serialised, inputs, expected, magnitudes, truths, constants)
    return replace(reference, predictions=predict(drawn, reference))


def _all_values(graph: Any, inputs: Arrays, outputs: list[str]) -> Arrays:
    """The outputs, and for the facts every other tensor. A huge one is fetched only once."""
    sources = {name: graph.get_tensor_by_name(name).op.inputs[0].name for name in outputs}
    readable = set(readable_tensors(graph)) - set(outputs)
    sources = {name: source if source in readable else name for name, source in sources.items()}
    runs = []
    with tf_graph.session(graph) as run:
        for fed in split_runs(inputs):
            values = fed | run(fed, sorted({*readable, *sources.values()} - fed.keys()))
            runs.append({name: values[source] for name, source in sources.items()} | values)
    return join_runs(runs)


def _bounds(drawn: DrawnCase, expected: Arrays) -> tuple[dict[str, Tolerance], Arrays, Arrays]:
    """For each output that may round: its rule, its magnitudes, and its answer in a wider type.

    judge/bounds.py makes the bound from the first two, once the run's precision is known.
    """
    case = drawn.case
    floats = {name: value for name, value in expected.items() if is_float(value)}
    if case.rounding is None:
        return {}, {}, {}
    listed = case.rounding.outputs
    names = [name for name in floats if not listed or name.partition(":")[0] in listed]
    if not names:
        return {}, {}, {}
    if case.exact:
        return dict.fromkeys(names, ExactSum()), {}, {}
    truths, magnitudes = tf_bound.measure(drawn, expected)
    rules = tf_bound.rules_for(case.rounding, drawn, {name: floats[name] for name in names})
    for name, floor in checks.floors(drawn.folder, drawn.runs, case.attrs).items():
        if name in rules:
            magnitudes[name] += as_magnitude(floor, rules[name])
    return (
        {**rules},
        {name: magnitudes[name] for name in names},
        {name: truths[name] for name in names if truths[name].dtype != floats[name].dtype},
    )
