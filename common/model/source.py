"""What kind of model a path holds. This needs no engine, so a wrong path is refused at once."""

import zipfile
from pathlib import Path
from typing import Literal

import msgspec

from common.core.errors import UsageError

MAX_MODEL_BYTES = 2 << 30  # what one protocol buffer can hold
SAVED_MODEL = "saved_model.pb"
ACCEPTED = "Give a SavedModel folder, a .keras or .h5 file, or a frozen .pb."

_KERAS = (".keras", ".h5", ".hdf5")
_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_OTHERS = {
    (".onnx",): "an ONNX model",
    (".pt", ".pth", ".pt2"): "a PyTorch model",
    (".tflite",): "a TensorFlow Lite model",
    (".pdmodel",): "a PaddlePaddle model",
    (".safetensors", ".ckpt", ".index", ".meta", ".weights.h5"): "a checkpoint, not a whole model",
    (".pkl", ".pickle", ".joblib"): "a pickle, which is never loaded",
    (".pbtxt",): "a graph in text form",
    (".xml", ".bin"): "an OpenVINO IR, which goes after --ir",
}


class ModelFile(msgspec.Struct, frozen=True):
    kind: Literal["SavedModel", "Keras model", "frozen graph"]
    path: str


def looks_like_model(path: Path) -> bool:
    return (path / SAVED_MODEL).is_file() or path.suffix.lower() in (*_KERAS, ".pb")


def identify(path: Path) -> ModelFile:
    if not path.exists():
        raise UsageError(f"{path} does not exist. {ACCEPTED}")
    if path.name == SAVED_MODEL and path.is_file():
        path = path.parent
    if path.is_dir():
        return _saved_model(path)
    if not path.is_file():
        raise UsageError(f"{path} is neither a file nor a folder. {ACCEPTED}")
    for endings, what in _OTHERS.items():
        if path.name.lower().endswith(endings):
            raise UsageError(f"{path} is {what}. {ACCEPTED}")
    if not looks_like_model(path):
        raise UsageError(f"{path} is not a kind of model that can be checked. {ACCEPTED}")
    _require_size(path, path.stat().st_size)
    if path.suffix.lower() == ".pb":
        return ModelFile("frozen graph", str(path))
    if not is_hdf5(path):
        _check_archive(path)
    return ModelFile("Keras model", str(path))


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HDF5_MAGIC)) == _HDF5_MAGIC


def _saved_model(folder: Path) -> ModelFile:
    if not (folder / SAVED_MODEL).is_file():
        inside = [path for path in sorted(folder.iterdir()) if looks_like_model(path)]
        fix = f"Did you mean {inside[-1]}?" if inside else ACCEPTED
        raise UsageError(f"{folder} is not a SavedModel: it has no {SAVED_MODEL}. {fix}")
    files = [folder / SAVED_MODEL, *folder.glob("variables/*")]
    _require_size(folder, sum(file.stat().st_size for file in files))
    return ModelFile("SavedModel", str(folder))


def _check_archive(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except zipfile.BadZipFile:
        sizes = {}
    if "config.json" not in sizes:
        raise UsageError(f"{path} is damaged, or is not a Keras model. Save or fetch it again.")
    _require_size(path, sum(sizes.values()))


def _require_size(path: Path, size: int) -> None:
    if size > MAX_MODEL_BYTES:
        raise UsageError(
            f"{path} holds {size / 2**30:.1f} GiB, and a TensorFlow graph is limited to 2 GiB. "
            "Export the model in parts, and check each."
        )
