"""References built once, and shared through the cache by every cell with the same TensorFlow."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from common.core import known
from common.core.case import Case
from common.core.errors import UsageError
from common.core.reference import MANIFEST, Reference
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import Target


class References:
    """Those of one op, for one seed. Make it before importing the op, so that its key is older."""

    def __init__(self, pipeline: Pipeline, cache: Cache, target: Target, seed: int) -> None:
        self._pipeline, self._cache, self._target, self._seed = pipeline, cache, target, seed
        self._sources = self._read_sources()
        self._key = keys.digest(self._sources, str(seed), keys.tensorflow_side(cache))
        self._shared = cache.path("references", self._key)
        self._private = pipeline.scratch / self._key  # for when the cache cannot take them
        self._failures: dict[str, StageFailedError] = {}

    def build(self, cases: Sequence[Case], timeout: float) -> None:
        """Another run that wants the same ones waits here, and then finds them."""
        if not self._missing(cases):
            return
        with self._cache.lock(f"references-{self._key[:2]}"):
            for case in self._missing(cases):
                with contextlib.suppress(StageFailedError):  # kept for the case's own test
                    self.get(case, timeout)

    def get(self, case: Case, timeout: float) -> Reference:
        """Raises StageFailedError when the builder or TensorFlow refuses the case."""
        if case.id in self._failures:
            raise self._failures[case.id]
        for folder in (self._private, self._shared):
            with contextlib.suppress(UsageError, OSError):  # absent, evicted or damaged
                return Reference.load(folder / case.id)
        try:
            reference = self._pipeline.record(self._target.folder, case, self._seed, timeout)
        except StageFailedError as failure:
            self._failures[case.id] = failure
            raise
        if not self._share(reference):
            reference.save(self._private / case.id)
        return reference

    def _missing(self, cases: Sequence[Case]) -> list[Case]:
        self._cache.touch("references", self._key)
        return [case for case in cases if not os.access(self._shared / case.id / MANIFEST, os.R_OK)]

    def _share(self, reference: Reference) -> bool:
        if self._read_sources() != self._sources:  # edited meanwhile, so it may be of either
            return False
        folder = self._shared / reference.manifest.id
        draft = Path(f"{folder}.{os.getpid()}.tmp")
        with self._cache.best_effort():
            reference.save(draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
            return True
        shutil.rmtree(draft, ignore_errors=True)
        return False

    def _read_sources(self) -> str:
        return keys.sources(self._target, without=known.FILE_NAME)
