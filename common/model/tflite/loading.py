"""Opens a stranger's .tflite, or a part of it, and has the reference kernels answer its calls."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from ai_edge_litert import schema_py_generated as schema

from common.core.errors import InexpressibleError, UsageError, suggest
from common.core.tensors import Arrays, load_arrays
from common.engines.protocol import announce
from common.graph.outline import Node, Outline, state_in
from common.model import calls, stopwatch
from common.model.measuring import TimeTflite
from common.model.preparation import Preparation
from common.model.protocol import INPUTS, Load, Model, SaveEachOp
from common.model.series import RefusedDataError, Series
from common.model.stopwatch import Latency
from common.model.tflite import branches, flatten, opening, uses
from common.model.tflite.feeding import QuantisingFeeding, feeding_for
from common.model.tflite.flat import FlatFile, as_real, keep, step_of
from common.model.tflite.opening import Opened
from common.tflite import file as stored
from common.tflite import kernels, parts
from common.tflite.file import TfliteFile
from common.tflite.kernels import Kernels
from common.tflite.parts import Dataflow
from common.tflite.steps import rounded_by

ENGINE = "TFLite"


def load(request: Load) -> Model:
    opened = opening.read(request)
    if request.inputs or request.outputs:
        return _load_part(opened, request)
    answering = _Answering(opened, request)
    answering.add_calls()
    return answering.model()


def save_each_op(request: SaveEachOp) -> list[str]:
    file, paths = opening.checked(Path(request.model)), dict[str, str]()
    for tensor in (tensor for graph in file.model.subgraphs for tensor in graph.tensors or ()):
        if stored.dtype_of(tensor) in ("resource", "variant"):  # OpenVINO would stop at the type
            tensor.type = schema.TensorType.FLOAT32
    for wiring in (Dataflow(file, number) for number in range(len(file.model.subgraphs))):
        for number, op in enumerate(wiring.operators):
            if op.builtin not in paths:
                taken = wiring.operands([number])
                path = Path(request.folder, f"{len(paths)}.tflite")
                path.write_bytes(wiring.part([number], taken, op.outputs).packed())
                paths[op.builtin] = str(path)
    return list(paths.values())


def latency(request: TimeTflite) -> Latency:
    """With the kernels that its users get."""
    interpreter = Kernels(Path(request.model).read_bytes(), kernels.XNNPACK)
    inputs = load_arrays(Path(request.inputs))
    fed = [inputs[name] for name in request.names]
    return stopwatch.latency(lambda: interpreter.run(fed))


@contextlib.contextmanager
def refusing_data() -> Iterator[None]:
    try:
        yield
    except InexpressibleError as error:
        raise RefusedDataError(_gist(error)) from None


class _Answering:
    def __init__(self, opened: Opened, request: Load) -> None:
        self._opened, self._request, file = opened, request, opened.file
        self._taken, self._given = (
            {port.name: file.main.tensors[place] for port, place in zip(ports, places, strict=True)}
            for ports, places in zip((opened.inputs, opened.outputs), opened.places, strict=True)
        )
        self._restart()
        steps = {name: step for name, x in self._taken.items() if (step := step_of(x))}
        self.ports, feeding = feeding_for(opened.inputs, steps, request)
        self.stateful, self.notes = flatten.writes_state(file), list[str]()
        try:
            flattened = flatten.flatten(file, list(self._taken), list(self._given))
        except InexpressibleError:  # the model can still be judged, though not measured or cut
            flattened = None
        self.flat = flattened[0] if flattened else None
        self._state = flattened[1] if flattened else {}
        self._uses = uses.uses_of(self.flat)
        self._random, self._constant = _unfed_outputs(self.flat, list(self._given))
        restart = self._restart if self.stateful else None
        exempt = [*self._random, *self._constant]
        self.series = Series(ENGINE, Path(request.scratch), self._run, restart, exempt, feeding)

    def add_calls(self) -> None:
        self.notes += calls.add(self.series, self._request, self._uses)
        if self.flat and not self.stateful:
            self.notes += branches.take_both(self.series, self.flat, self._request.seed)

    def model(self) -> Model:
        opened, series, feeding = self._opened, self.series, self.series.feeding
        first, outline = load_arrays(series.folders[0] / INPUTS), self._outline()
        made = zip(series.folders, series.calls, strict=True)
        users_data = [series.data_of(folder) for folder, call in made if call.sample]
        graphs = opened.file.model.subgraphs
        return Model(
            convertible=str(opened.path),
            signature=opened.signature,
            other_signatures=opened.others,
            inputs=self.ports,
            outputs=opened.outputs,
            samples=list(map(str, series.folders)),
            calls=series.calls,
            fed=[msgspec.structs.replace(x, shape=first[x.name].shape) for x in self.ports],
            outline=outline,
            strings=False,
            random=self._random,
            constant=self._constant,
            stateful=self.stateful,
            writes=self._writes(outline),
            notes=self.notes,
            layers=[],
            needs_shapes=self.ports != opened.inputs,
            converter_names={port.name: port.tensor for port in (*self.ports, *opened.outputs)},
            ir_inputs=[feed.ir for feed in feeding.feeds] if feeding.differs else None,
            raw=feeding.raw,
            engine=ENGINE,
            quantised=any(stored.is_quantised(x) for graph in graphs for x in graph.tensors or ()),
            in_steps=_computes_in_steps(opened.file),
            output_steps={name: step for name, x in self._given.items() if (step := step_of(x))},
            clipped_inputs=feeding.clipped(users_data)
            if isinstance(feeding, QuantisingFeeding)
            else [],
        )

    def _restart(self) -> None:
        detects = any(op.builtin == kernels.DETECTION for op in self._opened.file.operators())
        try:
            self._kernels = Kernels(self._opened.path.read_bytes(), keep_inner=detects)
        except InexpressibleError as error:
            raise UsageError(
                f"TFLite cannot load {self._request.source.path}: {_gist(error)} "
                "It may be damaged, or need a later LiteRT. Convert or fetch it again."
            ) from None

    def _run(self, inputs: Arrays) -> Arrays:
        announce("reference")  # each call has a timeout of its own
        with refusing_data():
            answers = self._kernels.run([inputs[name] for name in self._taken])
        given = zip(self._given.items(), answers, strict=True)
        return {name: as_real(values, tensor) for (name, tensor), values in given}

    def _outline(self) -> Outline | None:
        """None unless the flat file gives the same answers."""
        if (flat := self.flat) is None:
            return None

        def run(inputs: Arrays) -> Arrays:
            announce("reference")
            with refusing_data():
                return flat.real_results(flat.values(inputs))

        if not self.series.is_repeated_by(run, self._state, self._random):
            return None
        ids = uses.holding_ids(flat, self._uses.limits)
        return keep(flat, Path(self._request.scratch, "flat"), ids)

    def _writes(self, outline: Outline | None) -> list[Node]:
        if not (outline and self.flat):
            return []
        flat, state = self.flat, set(state_in(self.flat.outputs).values())
        variables = {place for place in state if flat.tensor(place).isVariable}
        return [
            node
            for node in outline.nodes
            for op in [flat.wiring.operators[flat.nodes[node.name]]]
            if state.intersection(op.outputs) or variables.intersection(op.inputs)
        ]


def _load_part(opened: Opened, request: Load) -> Model:
    """The user's data may be for the part, or for the whole, which then gives the part its own."""
    of_whole = msgspec.structs.replace(request, shapes={}, ir_inputs=[], raw=False)
    whole = _Answering(opened, of_whole)
    if (flat := whole.flat) is None or whole.stateful:
        raise UsageError("A model that keeps state cannot be cut. Drop --inputs and --outputs.")
    inputs = _find(flat, request.inputs, flat.inputs, "--inputs")
    outputs = _find(flat, request.outputs, flat.outputs, "--outputs") or flat.outputs
    cut = opening.part(flat, inputs, outputs, Path(request.scratch, "part.tflite"))
    request = msgspec.structs.replace(request, scratch=f"{request.scratch}/part")
    if request.inputs and (request.data or not (request.shapes or request.ir_inputs)):
        with contextlib.suppress(UsageError):
            whole.add_calls()
    if not whole.series.folders:
        (part := _Answering(cut, request)).add_calls()
        return part.model()
    part = _Answering(cut, msgspec.structs.replace(request, preparation=Preparation(), data=[]))
    for folder, call in zip(whole.series.folders, whole.series.calls, strict=True):
        values, places = flat.values(load_arrays(folder / INPUTS)), flat.inputs | inputs
        at_cut = {port.name: places[port.name] for port in part.ports}
        part.series.add(
            {n: as_real(values[x], flat.tensor(x)) for n, x in at_cut.items()}, call.sample
        )
    part.notes += whole.notes
    return part.model()


def _find(flat: FlatFile, typed: Sequence[str], own: dict[str, int], flag: str) -> dict[str, int]:
    places = flat.places | own
    folded = {name.lower().removesuffix(":0"): place for name, place in places.items()}
    for word in typed:
        if word not in places and word.lower().removesuffix(":0") not in folded:
            choices = suggest(word, places, "A viewer such as Netron shows their names.")
            raise UsageError(f"{flag} names {word!r}, which is no tensor of the model. {choices}")
    return {word: places.get(word, folded[word.lower().removesuffix(":0")]) for word in typed}


def _computes_in_steps(file: TfliteFile) -> bool:
    """To pick rows from a table of quantised weights is not that."""
    return any(
        stored.is_quantised(file.main.tensors[x]) for x in stored.listed(file.main.inputs)
    ) or any(
        rounded_by(wiring.operators[number], wiring.graph.tensors)
        for wiring in (Dataflow(file, subgraph) for subgraph in range(len(file.model.subgraphs)))
        for number in wiring.computing
    )


def _unfed_outputs(flat: FlatFile | None, names: list[str]) -> tuple[list[str], list[str]]:
    """Those that depend on random numbers, and those that no input reaches."""
    if flat is None:
        return [], []
    drawn: set[int] = set()
    for op in flat.wiring.operators:
        if parts.is_random(op) or not drawn.isdisjoint(op.inputs):
            drawn.update(op.outputs)
    return (
        [name for name in names if flat.outputs[name] in drawn],
        [name for name in names if flat.outputs[name] not in flat.wiring.varying],
    )


def _gist(error: InexpressibleError) -> str:
    return " ".join(str(error).partition(": ")[2].split())[:400].rstrip(".") + "."
