"""References built once, and shared through the cache by every cell with the same TensorFlow."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from common.core.case import Case
from common.core.errors import UsageError
from common.core.reference import MANIFEST, Reference
from common.engines.pipeline import Pipeline
from common.engines.references.writer import CaseSkippedError
from common.engines.worker import StageFailedError
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import Target


class References:
    """Those of one op, for one seed.

    Make it before importing the op. An edit made after that is then seen, and nothing is shared.
    """

    def __init__(
        self, pipeline: Pipeline, cache: Cache, target: Target, seed: int, tensorflow_key: str
    ) -> None:
        self._pipeline, self._cache, self._target, self._seed = pipeline, cache, target, seed
        self._sources = keys.reference_sources(target)
        self._key = keys.digest(self._sources, str(seed), tensorflow_key)
        self._shared = cache.path("references", self._key)
        self._private = pipeline.scratch / self._key  # until the cache has taken them
        self._failures: dict[str, StageFailedError] = {}

    def build(self, cases: Sequence[Case], timeout: float, wait: bool = True) -> bool:
        """If another run is building the same ones, waits for it or else returns False."""
        if not self._missing(cases):
            return True
        with self._cache.lock(f"references-{self._key[:3]}", wait) as mine:
            missing = self._missing(cases) if mine else []
            for case in missing:
                with contextlib.suppress(StageFailedError):  # kept for the case's own test
                    self._record(case, timeout)
            self._share(missing)
        return mine

    def get(self, case: Case, timeout: float) -> Reference:
        """Raises StageFailedError when the builder or TensorFlow refuses the case."""
        if _name(case) in self._failures:
            raise self._failures[_name(case)]
        for folder in (self._shared, self._private):
            with contextlib.suppress(UsageError, OSError):  # absent, evicted or damaged
                return Reference.load(folder / _name(case))
        reference = Reference.load(self._record(case, timeout))
        self._share([case])
        return reference

    def _missing(self, cases: Sequence[Case]) -> list[Case]:
        self._cache.touch("references", self._key)
        return [
            case for case in cases if not os.access(self._shared / _name(case) / MANIFEST, os.R_OK)
        ]

    def _skip_key(self, case: Case) -> str:
        return keys.digest(self._key, _name(case))

    def _record(self, case: Case, timeout: float) -> Path:
        if case.tflite and (reason := self._cache.read("work", self._skip_key(case), str)):
            self._failures[_name(case)] = CaseSkippedError(reason)
            raise self._failures[_name(case)]
        try:
            made = self._pipeline.tensorflow.record_to_folder(
                self._target.folder, case, self._seed, timeout
            )
        except StageFailedError as failure:
            self._failures[_name(case)] = failure
            if isinstance(failure, CaseSkippedError):
                self._cache.write("work", self._skip_key(case), str(failure))
            raise
        self._private.mkdir(exist_ok=True)
        shutil.rmtree(self._private / _name(case), ignore_errors=True)
        return made.rename(self._private / _name(case))

    def _share(self, cases: Sequence[Case]) -> None:
        if not cases or keys.reference_sources(self._target) != self._sources:
            return
        for case in (case for case in cases if _name(case) not in self._failures):
            folder = self._shared / _name(case)
            draft = Path(f"{folder}.{os.getpid()}.tmp")
            with self._cache.best_effort():
                folder.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self._private / _name(case), draft)
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
            shutil.rmtree(draft, ignore_errors=True)


def _name(case: Case) -> str:
    return "+".join(filter(None, [case.id, case.origin, case.tflite]))
