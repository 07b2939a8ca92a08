"""The user's own inputs and shapes, checked against what the model takes."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.core.tensors import Array, Arrays, Shape, as_tensor, dtype_name, is_float, load_arrays

T = TypeVar("T")

MAX_SAMPLES = 1000
HOW_TO_SAVE = "Write it with numpy.savez(file, name=array), one array for each input."


def find(path: Path) -> list[Path]:
    if not path.exists():
        raise UsageError(f"{path} does not exist. --input takes an .npz file, or a folder of them.")
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.suffix.lower() == ".npz")
    if not files:
        raise UsageError(f"{path} has no .npz file. {HOW_TO_SAVE}")
    if len(files) > MAX_SAMPLES:
        raise UsageError(f"{path} has {len(files)} samples. Give at most {MAX_SAMPLES}.")
    return files


def read(file: Path, ports: Sequence[Port]) -> Arrays:
    try:
        if not file.is_file():
            raise ValueError("it is not a file")
        arrays = load_arrays(file)
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise UsageError(
                f"{file} holds Python objects, which are never unpickled. "
                "Save numbers as numbers, and text with dtype=str."
            ) from None
        raise UsageError(f"Cannot read {file}: {error}. {HOW_TO_SAVE}") from None
    if list(arrays) == ["arr_0"] and len(ports) == 1:  # np.savez's name for an unnamed array
        arrays = {ports[0].name: arrays["arr_0"]}
    named = by_port(arrays, ports, str(file))
    if missing := [str(port) for port in ports if port.name not in named]:
        raise UsageError(f"{file} lacks the input {'; '.join(missing)}. {HOW_TO_SAVE}")
    return {port.name: _fitted(named[port.name], port, file) for port in ports}


def with_shapes(ports: Sequence[Port], shapes: Mapping[str, Shape]) -> list[Port]:
    if "" in shapes and len(ports) == 1:
        shapes = {ports[0].name: shapes[""]}
    given = by_port(shapes, ports, "--shape")
    for port in ports:
        if port.name in given and not _fits(given[port.name], port):
            raise UsageError(
                f"--shape gives {list(given[port.name])}, but the model takes {port}. "
                "Only the sizes marked ? are free."
            )
    return [msgspec.structs.replace(p, shape=given.get(p.name, p.shape)) for p in ports]


def by_port(values: Mapping[str, T], ports: Sequence[Port], origin: str) -> dict[str, T]:
    """An input answers to its name and its tensor's, with or without `:0`, in any letter case."""
    names = {port.tensor.removesuffix(":0"): port.name for port in ports}
    names |= {port.name.removesuffix(":0"): port.name for port in ports}
    folded = {alias.lower(): name for alias, name in names.items()}
    found: dict[str, T] = {}
    for typed, value in values.items():
        alias = typed.removesuffix(":0")
        name = names.get(alias) or folded.get(alias.lower())
        if name is None:
            choices = suggest(alias, [port.name for port in ports]) if ports else "It has none."
            raise UsageError(f"{origin} names {typed!r}, which is no input of the model. {choices}")
        if name in found:
            raise UsageError(f"{origin} gives the input {name} twice. Keep one.")
        found[name] = value
    return found


def _fits(shape: Shape, port: Port) -> bool:
    return port.shape is None or (
        len(shape) == len(port.shape)
        and all(wanted in (-1, size) for size, wanted in zip(shape, port.shape, strict=True))
    )


def _fitted(value: Array, port: Port, file: Path) -> Array:
    value = as_tensor(value)
    given = f"{file} gives {dtype_name(value)}{list(value.shape)}, but the model takes {port}."
    if not _fits(value.shape, port):
        batch = _fits((1, *value.shape), port)
        raise UsageError(f"{given} {'Add the batch axis' if batch else 'Reshape the data'}.")
    if dtype_name(value) == port.dtype:
        return value.astype(value.dtype.newbyteorder("=")) if not value.dtype.isnative else value
    if port.dtype != "string" and value.dtype.kind in "iuf":
        with np.errstate(all="ignore"):
            cast = value.astype(port.dtype)
        if is_float(value) and is_float(cast):
            intact = np.isfinite(cast) == np.isfinite(value)
        else:
            intact = (cast.astype(value.dtype) == value) & ((cast < 0) == (value < 0))
        if intact.all() and (is_float(cast) or not is_float(value)):
            return cast
        if not intact.all():
            raise UsageError(f"{given} Not all of its values fit. Cast them yourself.")
    raise UsageError(f"{given} Cast the data to {port.dtype}.")
