"""Work that the two precisions share through the cache, and that a rerun of a case finds again.

A graph is converted once for both, and for all the cases that only give it other data. Where
compression leaves its IR as it was, and the device computes in f32 anyway, the second precision
would also repeat the very same inference.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from common.core.environment import Environment
from common.core.frontend import Frontend
from common.core.program import Program
from common.core.verdict import Finding
from common.engines.jobs import Infer
from common.engines.worker import StageFailedError
from common.targets import keys
from common.targets.cache import Cache

T = TypeVar("T")

LARGEST = 1 << 20  # bytes; the time of a larger case is not worth its place in the cache


class Product(msgspec.Struct):
    """What one step made, or how it failed."""

    files: dict[str, bytes] = {}
    result: Any = None
    failure: Finding | None = None


class SharedWork:
    """With no cache, or no digest of the installed OpenVINO, it shares nothing."""

    def __init__(self, cache: Cache | None = None, build_key: str | None = None) -> None:
        self._cache, self._build_key = cache if build_key else None, build_key
        self._unshared: dict[str, Product] = {}  # of the last program

    def conversion_key(self, program: Program, frontend: Frontend) -> str | None:
        """None for one that is not kept. An extension is code, and may read anything."""
        if program.extension and frontend.extensible:
            return None
        given = (program.strings, program.input_names, program.input_shapes)
        return self._key([Path(program.path)], frontend, given)

    def inference_key(self, job: Infer, where: Callable[[], Environment]) -> str | None:
        if job.inspect or not self._cache:
            return None
        files = [Path(job.ir), Path(job.ir).with_suffix(".bin"), *map(Path, job.calls)]
        program = job.program
        given = (program.name, program.strings, program.inputs, program.outputs)
        # What counts is the precision that the device uses, and not the one that it was asked for.
        return self._key(files, msgspec.structs.replace(where(), precision_hint=None), given)

    def begin(self) -> None:
        self._unshared.clear()

    def once(self, key: str | None, files: list[Path], result: type[T], step: Callable[[], T]) -> T:
        """Takes a step that writes these files, unless its product is in the cache."""
        if not (key and self._cache):
            return step()
        if earlier := self._cache.read("work", key, Product):
            if earlier.failure:
                raise StageFailedError(earlier.failure)
            for path in files:
                path.write_bytes(earlier.files[path.name])
            return msgspec.convert(earlier.result, result)
        try:
            made = step()
        except StageFailedError as failure:
            self._unshared[key] = Product(failure=failure.finding)
            raise
        if _are_small(files):
            self._unshared[key] = Product({path.name: path.read_bytes() for path in files}, made)
        return made

    def share(self) -> None:
        """Caches the last program's steps. Not for a red case, which must run again."""
        while self._cache and self._unshared:
            self._cache.write("work", *self._unshared.popitem())

    def _key(self, files: list[Path], *facts: object) -> str | None:
        if not (self._cache and _are_small(files)):
            return None
        return keys.digest(self._build_key, _code(), [path.read_bytes() for path in files], facts)


def _are_small(files: list[Path]) -> bool:
    return all(map(Path.is_file, files)) and sum(path.stat().st_size for path in files) <= LARGEST


@functools.cache
def _code() -> str:
    """A digest of what runs in OpenVINO's workers."""
    patterns = ("ov_*.py", "frontends/*.py", "jobs.py", "serve.py")
    files = (file for pattern in patterns for file in sorted(Path(__file__).parent.glob(pattern)))
    return keys.digest([file.read_bytes() for file in files])
