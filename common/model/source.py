"""What kind of model a path holds. This needs no engine, so a wrong path is refused at once."""

import glob
import zipfile
from pathlib import Path
from typing import Final, Literal

import msgspec

from common.core.errors import UsageError

MAX_MODEL_BYTES = 2 << 30  # what one protocol buffer can hold
SAVED_MODEL = "saved_model.pb"
MAX_TEXT_BYTES = 256 << 20  # of a .pbtxt, which Python parses
ACCEPTED = (
    "Give a SavedModel folder, a .keras or .h5 file, a frozen .pb or .pbtxt, a .meta or a .tflite."
)

TFLITE_FILE: Final = "TFLite file"

_TFLITE = (".tflite", ".lite")
_KERAS = (".keras", ".h5", ".hdf5")
_GRAPHS = (".pb", ".pbtxt")
_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_OTHERS = {
    (".onnx",): "an ONNX model",
    (".pt", ".pth", ".pt2"): "a PyTorch model",
    (".pdmodel",): "a PaddlePaddle model",
    (".safetensors", ".ckpt", ".index", ".weights.h5"): "a checkpoint, not a whole model",
    (".pkl", ".pickle", ".joblib"): "a pickle, which is never loaded",
    ("saved_model.pbtxt",): "a SavedModel in text form, which ovc does not read",
    (".xml", ".bin"): "an OpenVINO IR, which goes after --ir",
}


class ModelFile(msgspec.Struct, frozen=True):
    kind: Literal["SavedModel", "Keras model", "frozen graph", "MetaGraph", "TFLite file"]
    path: str

    @property
    def is_tflite(self) -> bool:
        return self.kind == TFLITE_FILE


def looks_like_model(path: Path) -> bool:
    endings = (*_KERAS, *_GRAPHS, *_TFLITE, ".meta")
    return (path / SAVED_MODEL).is_file() or path.suffix.lower() in endings


def checkpoint_files(prefix: Path) -> list[Path]:
    name = glob.escape(prefix.name)
    return sorted([*prefix.parent.glob(f"{name}.index"), *prefix.parent.glob(f"{name}.data-*")])


def identify(path: Path) -> ModelFile:
    prefix = str(path).removesuffix(".index")
    if not (path.is_dir() or looks_like_model(path)) and Path(f"{prefix}.meta").is_file():
        path = Path(f"{prefix}.meta")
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
    if path.suffix.lower() in _TFLITE:
        return ModelFile(TFLITE_FILE, str(path))
    if path.suffix.lower() == ".meta":
        _require_size(path, sum(x.stat().st_size for x in checkpoint_files(path.with_suffix(""))))
        return ModelFile("MetaGraph", str(path))
    if path.suffix.lower() == ".pbtxt" and path.stat().st_size > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is over the limit of 256 MiB for text. Save it as a .pb.")
    if path.suffix.lower() in _GRAPHS:
        return ModelFile("frozen graph", str(path))
    if not is_hdf5(path):
        _check_archive(path)
    return ModelFile("Keras model", str(path))


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HDF5_MAGIC)) == _HDF5_MAGIC


def _saved_model(folder: Path) -> ModelFile:
    if not (folder / SAVED_MODEL).is_file():
        versions = [path for path in folder.iterdir() if path.name.isdecimal() and path.is_dir()]
        if versions:  # as TensorFlow Serving reads such a folder
            return _saved_model(max(versions, key=lambda path: int(path.name)))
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
            f"{path} holds {size / 2**30:.1f} GiB, and one model is limited to 2 GiB. "
            "Export the model in parts, and check each."
        )
