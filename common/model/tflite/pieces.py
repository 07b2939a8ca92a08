"""TFLite's answers about a kept flat file, and about pieces of it."""

import contextlib
import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from common.core.errors import InexpressibleError
from common.core.reference import Manifest, Reference
from common.core.tensors import Arrays, dtype_name, load_arrays, save_arrays
from common.core.tolerance import Exact
from common.graph.outline import Outline, state_in
from common.known.builtins import twin_of
from common.model import stress
from common.model.protocol import INPUTS, Contents, Cut, Shake, Spread, Subject, Unroll, variant
from common.model.tflite import flatten
from common.model.tflite.flat import FlatFile, keep, kept
from common.model.tflite.jitter import Jitter
from common.model.tflite.stepping import Values
from common.tflite import file as stored
from common.tflite import parts, steps
from common.tflite.reference import Answered, port_names
from common.tflite.writer import Writer


@dataclass(frozen=True)
class FilePiece:
    flat: FlatFile  # its ports have a reference's names
    inputs: Arrays
    members: list[str]
    origins: dict[str, int]  # for each output, its place in the whole


def shake(request: Shake) -> None:
    subject = request.subject
    if subject.nodes is None:
        flat, inputs = kept(subject.graph), _sample(subject.sample)
    else:
        flat, inputs = piece_of(subject).flat, piece_of(subject).inputs
    for number in request.numbers:
        state = {}
        if request.before and (before := variant(Path(request.before), "run", number)).exists():
            state = state_in(load_arrays(before))
        with contextlib.suppress(InexpressibleError):  # a flip can take an index out of range
            values = flat.values(inputs | state, Jitter(number, request.used))
            outputs = flat.real_results(values) if subject.nodes is None else flat.results(values)
            save_arrays(variant(Path(request.folder), "run", number), outputs)


def cut(request: Cut) -> Contents | None:
    """None when the piece has no output, or would take large ids for sizes."""
    subject = request.subject
    whole, piece = kept(subject.graph), piece_of(subject)
    is_large = (subject.stress or "").startswith("beyond")
    if not piece.origins or (is_large and _takes_sizes(piece)):
        return None
    file, nodes = piece.flat.file, [whole.describe(name) for name in piece.members]
    answered = Answered.of(file.packed(), [piece.inputs])
    dtype = next(map(dtype_name, piece.inputs.values()), None)
    about = Manifest(
        id="piece", op=twin_of(nodes[-1].op), dtype=dtype, tensorflow="", tolerances={}
    )
    _bounded(answered, answered.reference(about), piece.flat).save(Path(request.folder))
    constants = [x for x in file.main.tensors if parts.holds_data(file, x)]
    return Contents(
        nodes=nodes,
        operands=[f"{dtype_name(x)}{list(x.shape)}" for x in piece.inputs.values()]
        + [f"{stored.dtype_of(x).lstrip('q')}{stored.listed(x.shape)}" for x in constants],
        weights=len(file.model.subgraphs) > 1 or any(map(_may_be_weights, constants)),
    )


def explain(subject: Subject, folder: Path) -> None:
    """A piece's reference has had its facts from the start."""


def spread(request: Spread) -> None:
    whole, piece = kept(request.subject.graph), piece_of(request.subject)
    answers = load_arrays(Path(request.answers))
    replaced = {place: answers[name] for name, place in piece.origins.items()}
    values = whole.values(_sample(request.subject.sample), replaced=replaced)
    save_arrays(Path(request.outputs), whole.real_results(values))


def unroll(request: Unroll) -> Outline | None:
    whole, inputs = kept(request.subject.graph), _sample(request.subject.sample)
    opened = flatten.unroll(whole, request.node, inputs, request.branch)
    return keep(opened, Path(request.folder)) if opened else None


@functools.lru_cache(maxsize=1)
def piece_of(subject: Subject) -> FilePiece:
    whole, values = kept(subject.graph), _recorded(subject.graph, subject.sample)
    wiring, names = whole.wiring, sorted(subject.nodes or (), key=whole.nodes.__getitem__)
    members = [whole.nodes[name] for name in names]
    others = (wiring.operators[n] for n in set(wiring.computing).difference(members))
    wanted = {*whole.outputs.values(), *(place for op in others for place in op.inputs)}
    made = [place for number in members for place in wiring.operators[number].outputs]
    apart = [place for place in made if subject.apart and stored.is_quantised(whole.tensor(place))]
    taken = [place for place in wiring.operands(members) if not whole.tensor(place).isVariable]
    given = [place for place in made if place in wanted or place in apart]
    file = wiring.part(members, taken, given)
    fed = [*taken, *_feed_apart(file, {whole.name(place): place for place in apart})]
    _declare_real_shapes(file, [values[place].shape for place in fed])
    inputs, outputs = (
        dict(zip(port_names(file, side), side, strict=True))
        for side in (file.main.inputs, file.main.outputs)
    )
    data = {name: values[place] for name, place in zip(inputs, fed, strict=True)}
    if subject.stress:
        data = stress.apply(subject.stress, data, _largest_scalar(FlatFile(file, {}, {})))
    origins = dict(zip(outputs, given, strict=True))
    return FilePiece(FlatFile(file, inputs, outputs), data, names, origins)


def _feed_apart(file: stored.TfliteFile, apart: dict[str, int]) -> list[int]:
    """What read one of these tensors now reads a new input. Returns their places in the whole."""
    writer, inputs, origins = Writer(file), dict[int, int](), []
    for op in file.operators():
        for place in parts.present(op.inputs):
            if (name := parts.name_of(file, place)) in apart and place not in inputs:
                inputs[place] = writer.tensor_like(place, f"{name}#fed")
                origins.append(apart[name])
        op.stored.inputs = [inputs.get(place, place) for place in op.inputs]
    file.main.inputs += inputs.values()
    return origins


def _declare_real_shapes(file: stored.TfliteFile, shapes: list[tuple[int, ...]]) -> None:
    """A file need not know the sizes of its inner tensors, and these become inputs."""
    for place, shape in zip(file.main.inputs, shapes, strict=True):
        tensor = file.main.tensors[place]
        declared = stored.declared_shape(tensor)
        fits = len(declared) == len(shape) and all(
            size in (-1, real) for size, real in zip(declared, shape, strict=True)
        )
        tensor.shape, tensor.shapeSignature = list(shape), declared if fits and shape else None


def _bounded(answered: Answered, reference: Reference, flat: FlatFile) -> Reference:
    """What is rounded to steps, or follows such a rounding, has its bound in steps.

    The rest is left to be measured by disturbed runs.
    """
    stepped: set[int] = set()
    for op in flat.wiring.operators:
        rounded = steps.rounded_by(op, flat.file.main.tensors)
        stepped.update(rounded if stepped.isdisjoint(op.inputs) else op.outputs)
    names = {name for name, place in flat.outputs.items() if place in stepped}
    if not names:
        return reference
    reference = answered.in_steps(reference)
    rules = {
        n: rule if n in names else Exact() for n, rule in reference.manifest.tolerances.items()
    }
    bounds = {name: bound for name, bound in reference.magnitudes.items() if name in names}
    manifest = msgspec.structs.replace(reference.manifest, tolerances=rules)
    return replace(reference, manifest=manifest, magnitudes=bounds)


def _sample(folder: str) -> Arrays:
    return load_arrays(Path(folder, INPUTS))


@functools.lru_cache(maxsize=1)
def _recorded(graph: str, sample: str) -> Values:
    return kept(graph).values(_sample(sample))


def _largest_scalar(flat: FlatFile) -> int:
    """Of the integers that it holds."""
    scalars = [
        abs(int(flat.stepper.value(place, {}).item()))
        for place, tensor in enumerate(flat.file.main.tensors)
        if parts.holds_data(flat.file, tensor)
        and stored.dtype_of(tensor) in ("int32", "int64")
        and np.prod(stored.listed(tensor.shape)) == 1
    ]
    return max((number for number in scalars if number < 2**31 - 2), default=0)


def _takes_sizes(piece: FilePiece) -> bool:
    """Whether its outputs grow with its integers, as those of RANGE and FILL do."""
    shapes = []
    for number in (7, 8):
        small = {n: np.full_like(x, number) for n, x in piece.inputs.items() if x.dtype.kind == "i"}
        try:
            values = piece.flat.values(piece.inputs | small)
        except InexpressibleError:  # so some of them are indices, or must agree with the data
            return True
        shapes.append([x.shape for x in piece.flat.results(values).values()])
    return shapes[0] != shapes[1]


def _may_be_weights(tensor: Any) -> bool:
    """All but a single number, or a few integers such as a shape."""
    few = 8 if stored.dtype_of(tensor) in ("int32", "int64", "bool") else 1
    return bool(np.prod(stored.listed(tensor.shape)) > few)
