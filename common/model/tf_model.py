"""In a worker: load the model, or the part of it that the user named."""

from pathlib import Path

import msgspec

from common.core.errors import UsageError
from common.core.tensors import Arrays, load_arrays
from common.graph import tf_part
from common.model import tf_keras, tf_load
from common.model.protocol import INPUTS, Load, Model
from common.model.tf_running import Running


def load(request: Load) -> Model:
    program, layers = _open(request)
    if not program.outputs:
        raise UsageError(f"{request.source.path} has no output. Export a graph that has one.")
    if request.inputs or request.outputs:
        return _load_part(request, program, layers)
    with Running(program, request) as running:
        running.add_calls(request.data)
        return running.model(layers)


def _load_part(request: Load, program: tf_load.Loaded, layers: list[str]) -> Model:
    """The user's data may be for the part, or for the whole, which then gives the part its own."""
    with Running(program, msgspec.structs.replace(request, shapes={})) as whole:
        flat = whole.flat
        if flat is None or whole.stateful:
            raise UsageError("A model that keeps state cannot be cut. Drop --inputs and --outputs.")
        inputs = tf_part.find(flat, request.inputs, flat.inputs, "--inputs")
        outputs = tf_part.find(flat, request.outputs, flat.outputs, "--outputs") or flat.outputs
        try:
            whole.add_calls(request.data)
        except UsageError as error:
            if not request.inputs or whole.series.folders:
                raise
            refusal: UsageError | None = error
        else:
            refusal = None

        def at_cut(folder: Path) -> Arrays:
            given = load_arrays(folder / INPUTS)
            values = flat.values(inputs.values(), given)
            return given | {name: values[tensor] for name, tensor in inputs.items()}

        first = at_cut(whole.series.folders[0]) if not refusal else {}
        ranks = {tensor: first[name].ndim for name, tensor in inputs.items() if name in first}
        cut = tf_part.between(flat, inputs, outputs, ranks)
        frozen = tf_load.frozen_part(cut, Path(request.scratch, "part.pb"))
        request = msgspec.structs.replace(request, scratch=f"{request.scratch}/part")
        with Running(frozen, request) as part:
            if refusal:
                part.add_calls(request.data)
            for folder, call in zip(whole.series.folders, whole.series.calls, strict=True):
                values = at_cut(folder)
                part.series.add({port.name: values[port.name] for port in part.ports}, call.sample)
            return part.model(layers)


def _open(request: Load) -> tuple[tf_load.Loaded, list[str]]:
    path, scratch, layers = Path(request.source.path), Path(request.scratch), []
    if request.signature is not None and request.source.kind != "SavedModel":
        raise UsageError(f"A {request.source.kind} has no signatures. Drop --signature.")
    if request.source.kind == "frozen graph":
        return tf_load.frozen_graph(path, request.trust), []
    if request.source.kind == "Keras model":
        layers, path = tf_keras.export(path, scratch / "exported"), scratch / "exported"
    copy = scratch / "one_signature"
    return tf_load.saved_model(
        path, request.signature, request.trust, request.whole_object, copy
    ), layers
