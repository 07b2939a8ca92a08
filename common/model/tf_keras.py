"""A Keras file becomes the SavedModel that its owner would hand to OpenVINO."""

import importlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tensorflow as tf

from common.core.errors import UsageError
from common.model import keras_safety
from common.model.keras_safety import EXPORT
from common.model.source import is_hdf5


@dataclass(frozen=True)
class Names:
    """Each in the model's own order."""

    layers: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)


def export(path: Path, folder: Path) -> Names:
    keras_safety.check(path, folder.parent)
    os.environ["KERAS_BACKEND"] = "tensorflow"
    keras = importlib.import_module("keras")
    # Keras goes by the ending, in lower case, and older releases wrote HDF5 under either.
    link = folder.with_suffix(".h5" if is_hdf5(path) else ".keras")
    link.symlink_to(path)
    try:
        model = keras.saving.load_model(link, compile=False, safe_mode=True)
    except Exception as error:
        raise UsageError(_why_not_loaded(path, str(error).replace(str(link), str(path)))) from None
    try:
        outputs = save(model, folder)
    except Exception as error:
        raise UsageError(f"Keras cannot export {path}: {_gist(str(error))} {EXPORT}") from None
    layers = [layer.name for layer in model._flatten_layers(include_self=False)]
    return Names(layers, outputs, [x.name for x in getattr(model, "inputs", None) or ()])


def save(model: Any, folder: Path) -> list[str]:
    """With the names of its inputs and outputs. Returns those that a plain export would number."""
    keras = tf.keras
    if not getattr(model, "inputs", None):
        model.export(str(folder), verbose=False)
        return []
    names = getattr(model, "output_names", None) or ["output_0"]
    structure = model.input if hasattr(model, "output_names") else model.inputs[0]
    numbered: list[str] = []

    def serve(*inputs: Any) -> Any:
        outputs = model(keras.tree.pack_sequence_as(structure, inputs), training=False)
        if isinstance(outputs, dict) and not any(map(keras.tree.is_nested, outputs.values())):
            return outputs
        flat = keras.tree.flatten(outputs)
        distinct = len(set(names)) == len(flat)
        numbered[:] = names if distinct else [f"output_{i}" for i in range(len(flat))]
        return dict(zip(numbered, flat, strict=True))

    specs = [tf.TensorSpec(x.shape, x.dtype, x.name) for x in keras.tree.flatten(structure)]
    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serving_default", serve, specs)
    archive.write_out(str(folder), verbose=False)
    return numbered


def _why_not_loaded(path: Path, error: str) -> str:
    custom = re.findall(r"(?:Could not locate \w+|Unknown [\w ]+:) '([^']*)'", error)
    if custom:
        return f"{path} uses the custom layer or function {custom[-1]}. {EXPORT}"
    return (
        f"Keras cannot load {path}: {_gist(error)} If it is damaged, fetch it again. "
        f"If another release of Keras wrote it: {EXPORT}"
    )


def _gist(error: str) -> str:
    """Keras wraps the cause in the configuration of each layer around it."""
    plain = re.sub(r"\x1b\[\d+m", "", error).rpartition("Exception encountered: ")[2]
    return " ".join(plain.split())[:300].rstrip(".") + "."
