"""The inner tensors of a kept flat file."""

from pathlib import Path

from common.core.port import Port
from common.core.program import Program
from common.core.tensors import load_arrays, save_arrays
from common.model.measuring import Digest, DigestTensors, Expose, Operation
from common.model.protocol import EXPECTED
from common.model.tflite.flat import FlatFile, as_real, kept, step_of
from common.model.tflite.uses import ends_of
from common.tflite import file as stored
from common.tflite import parts


def operations(graph: str) -> list[Operation]:
    flat, random = kept(graph), set[int]()
    found = [_operation(flat, name, "input", [], x) for name, x in flat.inputs.items()]
    makers = {place: number for number, place in enumerate(flat.inputs.values())}
    for name, number in flat.nodes.items():
        op = flat.wiring.operators[number]
        if parts.is_random(op) or not random.isdisjoint(op.inputs):
            random.update(op.outputs)
        sources = sorted({makers[place] for place in op.inputs if place in makers})
        makers |= dict.fromkeys(op.outputs, len(found))
        result = None if op.outputs[0] in random else op.outputs[0]
        found.append(_operation(flat, name, op.builtin, sources, result))
    return found


def digests(request: DigestTensors) -> dict[str, Digest]:
    flat = kept(request.graph)
    values = flat.values(load_arrays(Path(request.inputs)))
    places = {name: flat.places[name] for name in request.tensors}
    return {name: Digest.of(as_real(values[x], flat.tensor(x))) for name, x in places.items()}


def expose(request: Expose) -> Program:
    flat, folder = kept(request.graph), Path(request.folder)
    inputs = load_arrays(Path(request.inputs))
    places = {name: flat.places[tensor] for name, tensor in request.tensors.items()}
    values = flat.values(inputs)
    save_arrays(folder / EXPECTED, {name: values[place] for name, place in places.items()})
    file = flat.wiring.part(
        flat.wiring.computing, stored.listed(flat.file.main.inputs), list(places.values())
    )
    (folder / "exposed.tflite").write_bytes(file.packed())
    taken, given = (
        [Port(n, flat.name(x), stored.dtype_of(flat.tensor(x)), None) for n, x in side.items()]
        for side in (flat.inputs, places)
    )
    return Program(name="exposed", path=str(folder / "exposed.tflite"), inputs=taken, outputs=given)


def _operation(
    flat: FlatFile, label: str, op: str, sources: list[int], result: int | None
) -> Operation:
    if result is None:
        return Operation(label, op, sources, None)
    step = step_of(tensor := flat.tensor(result))
    is_real = step or stored.dtype_of(tensor).startswith("float")
    return Operation(
        label, op, sources, flat.name(result) if is_real else None, ends_of(step) if step else None
    )
