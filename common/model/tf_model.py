"""In a worker: load the model, or the part of it that the user named."""

from dataclasses import replace
from pathlib import Path

import msgspec

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import Arrays, load_arrays
from common.graph import tf_part
from common.model import tf_keras, tf_load, tf_meta
from common.model.preparation import Preparation
from common.model.protocol import INPUTS, Load, Model
from common.model.tf_keras import Names
from common.model.tf_running import Running


def load(request: Load) -> Model:
    loaded, names = _open(request)
    if not loaded.outputs:
        raise UsageError(f"{request.source.path} has no output. Export a graph that has one.")
    if request.inputs or request.outputs:
        return _load_part(request, loaded, names.layers)
    with Running(loaded, request) as running:
        running.add_calls()
        return msgspec.structs.replace(running.model(names.layers), numbered=names.outputs)


def _load_part(request: Load, loaded: tf_load.Loaded, layers: list[str]) -> Model:
    """The user's data may be for the part, or for the whole, which then gives the part its own."""
    of_whole = request
    if request.inputs:  # then the shapes and the IR are the part's
        of_whole = msgspec.structs.replace(request, shapes={}, ir_inputs=[], raw=False)
    with Running(loaded, of_whole) as whole:
        flat = whole.flat
        if flat is None or whole.stateful:
            raise UsageError("A model that keeps state cannot be cut. Drop --inputs and --outputs.")
        inputs = tf_part.find(flat, request.inputs, flat.inputs, "--inputs")
        outputs = tf_part.find(flat, request.outputs, flat.outputs, "--outputs") or flat.outputs
        by_itself = bool(request.inputs and (request.shapes or request.ir_inputs))
        by_itself = (by_itself and not request.data) or not _answers(whole, request)

        def at_cut(folder: Path) -> Arrays:
            if not request.inputs:
                return whole.series.data_of(folder)
            given = load_arrays(folder / INPUTS)
            values = flat.values(inputs.values(), given)
            return given | {name: values[tensor] for name, tensor in inputs.items()}

        first = at_cut(whole.series.folders[0]) if not by_itself else {}
        ranks = {tensor: first[name].ndim for name, tensor in inputs.items() if name in first}
        cut = tf_part.between(flat, inputs, outputs, ranks)
        frozen = tf_load.frozen_part(cut, Path(request.scratch, "part.pb"))
        request = msgspec.structs.replace(request, scratch=f"{request.scratch}/part")
        if request.inputs and not by_itself:  # the whole has prepared the data
            request = msgspec.structs.replace(request, preparation=Preparation())
        with Running(frozen, request) as part:
            if by_itself:
                part.add_calls()
            for folder, call in zip(whole.series.folders, whole.series.calls, strict=True):
                values = at_cut(folder)
                part.series.add({port.name: values[port.name] for port in part.ports}, call.sample)
            part.notes += whole.notes
            return part.model(layers)


def _answers(whole: Running, request: Load) -> bool:
    """Whether the data is for the whole model."""
    try:
        whole.add_calls()
    except UsageError:
        if not request.inputs or whole.series.folders:
            raise
        return False
    return True


def _open(request: Load) -> tuple[tf_load.Loaded, Names]:
    path, kind, names = Path(request.source.path), request.source.kind, Names()
    copy, legacy = Path(request.scratch, "copy"), request.whole_object
    if request.signature is not None and kind not in ("SavedModel", "MetaGraph"):
        raise UsageError(f"A {kind} has no signatures. Drop --signature.")
    if kind == "frozen graph":
        return tf_load.frozen_graph(path, request.trust, legacy, copy), names
    if kind == "MetaGraph":
        if legacy and not (request.inputs or request.outputs):
            raise UsageError(
                "The legacy frontend is given only a frozen part of a MetaGraph. Name its "
                "outputs with --outputs, or use the new frontend."
            )
        return tf_meta.load(path, request.signature, request.outputs, request.trust, copy), names
    if kind == "Keras model":
        exported = Path(request.scratch, "exported")
        names, path = tf_keras.export(path, exported), exported
    loaded = tf_load.saved_model(path, request.signature, request.trust, legacy, copy)
    inputs, outputs = _ordered(loaded.inputs, names.inputs), _ordered(loaded.outputs, names.outputs)
    return replace(loaded, inputs=inputs, outputs=outputs), names


def _ordered(ports: list[Port], names: list[str]) -> list[Port]:
    """An IR that has lost the names still has their order."""
    return sorted(ports, key=lambda port: names.index(port.name) if port.name in names else 0)
