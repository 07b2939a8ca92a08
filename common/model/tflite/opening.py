"""From the user's .tflite to the file that both engines get: one signature, or one part."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.model.protocol import Load
from common.model.tflite.flat import FlatFile
from common.tflite import file as stored
from common.tflite import limits
from common.tflite.file import TfliteFile, listed, text_of
from common.tflite.kernels import CUSTOM_OPS
from common.tflite.parts import Dataflow

DEFAULT = "serving_default"

_NO_ARRAY = ("resource", "variant", "int4", "int2", "uint4")


@dataclass(frozen=True)
class Opened:
    file: TfliteFile
    path: Path
    inputs: list[Port]  # both in the file's order
    outputs: list[Port]
    signature: str | None = None
    others: list[str] = field(default_factory=list)

    @property
    def places(self) -> tuple[list[int], list[int]]:
        return listed(self.file.main.inputs), listed(self.file.main.outputs)


def checked(path: Path) -> TfliteFile:
    try:
        return limits.read(path.read_bytes())
    except UsageError as error:
        raise UsageError(
            f"{path} cannot be read as a TFLite file: {error}. Convert or fetch it again."
        ) from None


def read(request: Load) -> Opened:
    path = Path(request.source.path)
    file = checked(path)
    signatures = {text_of(each.signatureKey): each for each in file.model.signatureDefs or ()}
    name = _choose(path, list(signatures), request.signature)
    subgraph = signatures[name].subgraphIndex if name is not None else 0
    sides = (signatures[name].inputs, signatures[name].outputs) if name is not None else ((), ())
    graph = file.model.subgraphs[subgraph]
    if not listed(graph.outputs):
        raise UsageError(f"{path} has no output. Convert a graph that has one.")
    inputs, outputs = (
        _ports(graph, listed(places), {each.tensorIndex: text_of(each.name) for each in side or ()})
        for places, side in zip((graph.inputs, graph.outputs), sides, strict=True)
    )
    _refuse_custom_ops(path, own := Dataflow(file, subgraph).whole())
    if subgraph or path.suffix != ".tflite":  # OpenVINO converts the first graph, and goes by that
        file, path = own, Path(request.scratch, "model.tflite")
        path.write_bytes(file.packed())
    return Opened(file, path, inputs, outputs, name, [each for each in signatures if each != name])


def part(
    flat: FlatFile, inputs: Mapping[str, int], outputs: Mapping[str, int], path: Path
) -> Opened:
    """Any of the model's own inputs that it still needs stay."""
    wiring, members, pending = flat.wiring, set[int](), list(outputs.values())
    while pending:
        maker = None if (place := pending.pop()) in inputs.values() else wiring.makers.get(place)
        if maker is not None and maker not in members:
            members.add(maker)
            pending += wiring.operators[maker].inputs
    needed = {*wiring.operands(sorted(members)), *inputs.values(), *outputs.values()}
    names = {place: name for name, place in (*flat.inputs.items(), *inputs.items())}
    taken = [place for place in names if place in needed]
    file = wiring.part(members, taken, list(outputs.values()))
    path.write_bytes(file.packed())
    given = _ports(wiring.graph, list(outputs.values()), {x: n for n, x in outputs.items()})
    return Opened(file, path, _ports(wiring.graph, taken, names), given)


def _choose(path: Path, names: list[str], wanted: str | None) -> str | None:
    if wanted is None:
        if len(names) > 1 and DEFAULT not in names:
            raise UsageError(
                f"{path} has several signatures: {', '.join(names)}. Pick one with --signature."
            )
        return DEFAULT if DEFAULT in names else next(iter(names), None)
    if not names:
        raise UsageError(f"{path} has no signatures. Drop --signature.")
    fitting = [wanted] if wanted in names else [n for n in names if n.lower() == wanted.lower()]
    if not fitting:
        raise UsageError(f"{path} has no signature {wanted!r}. {suggest(wanted, names)}")
    return fitting[0]


def _ports(graph: Any, places: Sequence[int], names: Mapping[int, str]) -> list[Port]:
    ports, seen = [], Counter[str]()
    for place in places:
        tensor = graph.tensors[place]
        own, dtype = text_of(tensor.name), stored.dtype_of(tensor).removeprefix("q")
        name = names.get(place) or own or f"tensor_{place}"
        if dtype in _NO_ARRAY:
            raise UsageError(f"{name} is a tensor of {dtype}. Convert a signature of plain ones.")
        seen[name] += 1
        name += f"_{seen[name]}" * (seen[name] > 1)
        ports.append(Port(name, own or name, dtype, tuple(stored.declared_shape(tensor))))
    return ports


def _refuse_custom_ops(path: Path, file: TfliteFile) -> None:
    codes = {text_of(code.customCode) for code in file.model.operatorCodes if code.customCode}
    if unknown := sorted(codes - set(CUSTOM_OPS)):
        fix = "Only the program that it was made for has those kernels, so ask for a file without."
        if all(name.startswith("Flex") for name in unknown):
            fix = "Those need TensorFlow itself, so check the model that the file was made from."
        raise UsageError(
            f"{path} has the custom op{'s' * (len(unknown) > 1)} {', '.join(unknown)[:400]}, which "
            f"TFLite itself cannot run, so there is no right answer to compare with. {fix}"
        )
