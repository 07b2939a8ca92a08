"""The cache on disk. A fault here costs time and never a verdict: what is doubtful is a miss."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import platformdirs
import xxhash

from common.core.errors import UsageError
from common.core.files import SCHEMA, write_atomically

T = TypeVar("T")

DEFAULT_LIMIT_MB = 8192
FEW_FILES = 2000  # a cache of more takes long to measure, so that is done only now and then
TRIM_SECONDS = 3600


class _Entry(NamedTuple):
    used: float
    size: int
    files: int
    path: str


class _Trim(msgspec.Struct):
    time: float
    limit: int


class Cache:
    def __init__(self, folder: str | None = None) -> None:
        chosen = folder or os.environ.get("LAYERCHECK_CACHE_DIR")
        self.folder = Path(
            os.path.expanduser(chosen or platformdirs.user_cache_dir("layercheck"))
        ).resolve()
        # Everything lives one level down, so that cleaning never removes a file of the user's.
        self._entries = self.folder / f"layercheck-{SCHEMA}"
        self.trouble: OSError | None = None  # the last write that failed
        limit = os.environ.get("LAYERCHECK_CACHE_LIMIT_MB", str(DEFAULT_LIMIT_MB)).strip()
        if not limit.isdecimal():
            raise UsageError(f"LAYERCHECK_CACHE_LIMIT_MB is {limit!r}. Set it to a whole number.")
        self.limit = int(limit) << 20

    def path(self, kind: str, key: str) -> Path:
        return self._entries / kind / key

    def read(self, kind: str, key: str, shape: type[T]) -> T | None:
        try:
            seal, _, body = self.path(kind, key).read_bytes().partition(b"\n")
            if seal != _seal(key, body):
                return None
            self.touch(kind, key)
            return msgspec.json.decode(body, type=shape)
        except (OSError, ValueError):
            return None

    def write(self, kind: str, key: str, value: object) -> None:
        body = msgspec.json.encode(value)
        with self.best_effort():
            write_atomically(self.path(kind, key), _seal(key, body) + b"\n" + body)

    def touch(self, kind: str, key: str) -> None:
        """Marks an entry as used, so that it is evicted last."""
        with contextlib.suppress(OSError):
            os.utime(self.path(kind, key))

    def forget(self, kind: str, key: str) -> None:
        _remove(self.path(kind, key))

    @contextlib.contextmanager
    def best_effort(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.trouble = error

    @contextlib.contextmanager
    def lock(self, name: str, wait: bool = True) -> Iterator[bool]:
        """Gives False if another run holds it. It only saves work, so one that fails is True."""
        from filelock import FileLock, Timeout  # slow to import, and a cached run has no use for it

        with contextlib.ExitStack() as stack:
            mine = True
            with self.best_effort():
                try:
                    stack.enter_context(FileLock(self._entries / f"{name}.lock", blocking=wait))
                except Timeout:
                    mine = False
            yield mine

    def size(self) -> int:
        return sum(entry.size for entry in self._listing())

    def trim(self) -> None:
        """Evicts the entries used longest ago, down to the limit."""
        last = self.read("trims", "last", _Trim)
        if last and last.limit == self.limit and 0 <= time.time() - last.time < TRIM_SECONDS:
            return
        total = files = 0
        for entry in sorted(self._listing(), reverse=True):
            total += entry.size
            if total > self.limit:
                _remove(Path(entry.path))
            else:
                files += entry.files
        if files > FEW_FILES:
            self.write("trims", "last", _Trim(time.time(), self.limit))

    def clean(self) -> None:
        _remove(self._entries)

    def _listing(self) -> Iterator[_Entry]:
        for entry in self._entries.glob("*/*"):
            with contextlib.suppress(OSError):  # another run may be evicting it
                files = [f"{top}/{name}" for top, _, names in os.walk(entry) for name in names]
                blocks = sum(os.lstat(path).st_blocks for path in files or [str(entry)])
                yield _Entry(entry.stat().st_mtime, 512 * blocks, len(files) or 1, str(entry))


def _seal(key: str, body: bytes) -> bytes:
    return xxhash.xxh3_128_hexdigest(key.encode() + body).encode()


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
