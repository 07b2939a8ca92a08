"""Refuses a Keras file that names code or another file, before Keras sees it.

Keras's safe mode differs from release to release, and some ignore it for HDF5. So this reads the
file itself, and lets through only what it knows to be a part of a model.
"""

import builtins
import json
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from common.core.errors import UsageError
from common.model.source import is_hdf5

EXPORT = 'Load it where its code is, call model.export("folder"), and check that folder.'

_PARTS = "activations|constraints|initializers|losses|metrics|ops|regularizers"
_HOMES_OF_FUNCTIONS = re.compile(rf"keras\.({_PARTS})(\.(nn|numpy|image|linalg))?")
_HOMES_OF_CLASSES = re.compile(
    rf"keras(\.src)?(\.({_PARTS}|layers|models|engine|optimizers|dtype_policies|quantizers"
    r"|mixed_precision|legacy\.layers)(\.[a-z]\w*)*)?"
)
_CLASS = re.compile(r"[A-Z]\w*")
# Layers that hold a program: bytecode, a pickle, a SavedModel, or any call into TensorFlow.
_HOLDS_CODE = re.compile(
    r"(?i).*(lambda|tfsm|torch|jax|flax|sklearn).*|TensorFlowOpLayer|(Class|Instance)(Method|Property)"
)
_LOOKS_UP_OTHERS = ("get", "serialize", "deserialize")
_NAMES_A_FILE = re.compile(r"(\w+_)?(vocabulary|file|filename|filepath|path|url|dir)")


def check(path: Path, scratch: Path) -> None:
    try:
        config = _read_hdf5(path) if is_hdf5(path) else _read_archive(path, scratch)
    except (OSError, ValueError, TypeError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise UsageError(f"{path} is damaged. Save or fetch it again.") from None
    if isinstance(config, dict):
        config.pop("compile_config", None)  # the loss and the optimizer are never loaded
    for each in _objects(config):
        if fault := _fault(each):
            raise UsageError(f"{path} {fault}. {EXPORT}")


def _read_hdf5(path: Path) -> Any:
    with h5py.File(path, "r") as file:
        _require_own_weights(file, path)
        if "model_config" not in file.attrs:
            raise UsageError(f"{path} holds weights, and no model. Save it with model.save().")
        return json.loads(file.attrs["model_config"])


def _read_archive(path: Path, scratch: Path) -> Any:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=scratch) as folder:
        for name in (name for name in archive.namelist() if "/" not in name):
            if name.endswith(".npz"):
                raise UsageError(f"{path} holds weights that Keras may unpickle. {EXPORT}")
            if name.endswith(".h5"):
                with h5py.File(archive.extract(name, folder), "r") as file:
                    _require_own_weights(file, path)
        return json.loads(archive.read("config.json"))


def _require_own_weights(file: Any, path: Path) -> None:
    """HDF5 has three ways to take data from another file. A visit ends at its first answer."""

    def outside(name: str, link: Any) -> str | None:
        if isinstance(link, h5py.HardLink):
            found = file[name]
            elsewhere = isinstance(found, h5py.Dataset) and (found.external or found.is_virtual)
            return name if elsewhere else None
        return None if isinstance(link, h5py.SoftLink) else name

    if name := file.visititems_links(outside):
        raise UsageError(f"{path} takes {name} from another file, which is never read. {EXPORT}")


def _objects(config: Any) -> Iterator[dict[str, Any]]:
    """Each that Keras could build, at any depth and under any key."""
    pending = [config]
    while pending:
        value = pending.pop()
        if isinstance(value, dict) and isinstance(value.get("class_name"), str):
            yield value
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value


def _fault(serialised: dict[str, Any]) -> str | None:
    kind, config = serialised["class_name"], serialised.get("config")
    settings = config if isinstance(config, dict) else {}
    if _HOLDS_CODE.fullmatch(kind) and not (kind == "Lambda" and _only_names_a_function(settings)):
        return f"holds Python code or another program, in a {kind.strip('_')}, which is never run"
    if not _is_part_of_keras(serialised):
        return f"uses the custom layer or function {config if kind == 'function' else kind}"
    for key, value in settings.items():
        if isinstance(value, str) and _NAMES_A_FILE.fullmatch(key):
            return f"names the file {value} in a {kind}, which is never read"
    return None


def _only_names_a_function(settings: dict[str, Any]) -> bool:
    """That function is judged by itself. Keras 2 marks bytecode with keys such as mask_type."""
    function = settings.get("function")
    named = isinstance(function, dict) and function.get("class_name") == "function"
    return named and not any(key.endswith("_type") for key in settings)


def _is_part_of_keras(serialised: dict[str, Any]) -> bool:
    """Keras imports the module, and takes the name from it, or else the registered name."""
    kind, module = serialised["class_name"], serialised.get("module")
    name = serialised.get("config") if kind == "function" else kind
    if serialised.get("registered_name") not in (None, kind, name):
        return False
    if not isinstance(name, str) or not name.isidentifier() or name in _LOOKS_UP_OTHERS:
        return False
    if module is None:  # as in HDF5: the name is looked up among Keras's layers and the like
        return True
    if module == "builtins":  # where Keras says that its activations and losses are
        return not hasattr(builtins, name)
    if kind != "function" and _CLASS.fullmatch(name):
        is_feature_space = (module, name) == ("keras.utils", "FeatureSpace")
        return is_feature_space or _HOMES_OF_CLASSES.fullmatch(str(module)) is not None
    return _HOMES_OF_FUNCTIONS.fullmatch(str(module)) is not None
