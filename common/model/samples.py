"""The user's own inputs and shapes, checked against what the model takes."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.core.tensors import Array, Arrays, Shape, as_tensor, dtype_name, is_float
from common.model import sample_files
from common.model.sample_files import ACCEPTED, ARRAYS, HOW_TO_SAVE, IMAGES, TABLES

T = TypeVar("T")

MAX_SAMPLES = 1000
MAX_ENTRIES = 20_000  # of a folder, at any depth


def find(path: Path) -> list[Path]:
    """At any depth, with 2.npz before 10.npz. A table beside images is taken for their labels."""
    if not path.exists():
        raise UsageError(f"{path} does not exist. {ACCEPTED}")
    if not path.is_dir():
        return [path]
    shown = [file for file in _entries(path) if not _is_hidden(file)]
    endings = ARRAYS + (IMAGES if any(map(sample_files.is_image, shown)) else TABLES)
    files = [file for file in shown if file.suffix.lower() in endings]
    if not files:
        raise UsageError(f"{path} has no sample. {ACCEPTED}")
    if len(files) > MAX_SAMPLES:
        raise UsageError(f"{path} has {len(files)} samples. Give at most {MAX_SAMPLES}.")
    return files


def unread(path: Path) -> list[str]:
    """What `find` leaves out."""
    found = set(find(path))
    return [str(x.relative_to(path)) for x in _entries(path) if x not in found and path.is_dir()]


def read(
    file: Path, ports: Sequence[Port], image_size: Shape | None = None, taker: str = "the model"
) -> list[Arrays]:
    """One call, or several where the file has more rows than a fixed batch."""
    named = by_port(sample_files.load(file, ports, image_size), ports, str(file))
    if missing := [str(port) for port in ports if port.name not in named]:
        raise UsageError(f"{file} lacks the input {'; '.join(missing)}. {HOW_TO_SAVE}")
    batches = {}
    for port in ports:
        value = as_tensor(named[port.name])
        given = f"{file} gives {dtype_name(value)}{list(value.shape)}, but {taker} takes {port}."
        batches[port.name] = _batches(_cast(value, port, given), port, given)
    if len(counts := {len(each) for each in batches.values()}) > 1:
        raise UsageError(f"The arrays of {file} hold unequal numbers of calls. Reshape the data.")
    if max(counts, default=1) > MAX_SAMPLES:
        raise UsageError(f"{file} holds {max(counts)} calls. Give at most {MAX_SAMPLES}.")
    calls = range(max(counts, default=1))
    return [{name: np.asarray(each[call]) for name, each in batches.items()} for call in calls]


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


def _entries(folder: Path) -> list[Path]:
    def inside(folder: Path) -> Iterator[Path]:
        try:
            paths = sorted(folder.iterdir(), key=_as_people_count)
        except OSError as error:
            raise UsageError(f"Cannot read {folder}: {error.strerror}.") from None
        for path in paths:
            opens = path.is_dir() and not (_is_hidden(path) or path.is_symlink())
            yield from inside(path) if opens else [path]

    found = list(itertools.islice(inside(folder), MAX_ENTRIES + 1)) if folder.is_dir() else []
    if len(found) > MAX_ENTRIES:
        raise UsageError(f"{folder} has over {MAX_ENTRIES:,} files. Give at most {MAX_SAMPLES}.")
    return found


def _as_people_count(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), path.name)


def _is_hidden(path: Path) -> bool:
    """As is the `._x.npz` that macOS puts beside `x.npz`."""
    return path.name.startswith(".") or path.name == "__MACOSX"


def _batches(value: Array, port: Port, given: str) -> Array:
    """With a first axis that counts the calls."""
    if _fits(value.shape, port):
        return value[None]
    if _fits((1, *value.shape), port):
        return value[None, None]
    batch, rows = (port.shape or (0,))[0], len(value) if value.ndim else 0
    if rows and batch > 0 and rows % batch == 0 and _fits((batch, *value.shape[1:]), port):
        return value.reshape(rows // batch, batch, *value.shape[1:])
    if rows and _fits(value.shape[1:], port):
        return value
    raise UsageError(f"{given} Reshape the data.")


def _cast(value: Array, port: Port, given: str) -> Array:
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
