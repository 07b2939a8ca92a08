"""Repaired graphs, kept in the cache as references are, so that a rerun needs no TensorFlow."""

import functools
from dataclasses import dataclass
from pathlib import Path

import msgspec

from common.core.reference import GRAPH, Reference
from common.core.tensors import split_runs
from common.engines.pipeline import Pipeline
from common.engines.scratch import emptied
from common.repairs.edits import ApplyEdits, Edit, Replace, Rewritten
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import load_targets

KIND = "repaired"


class RepairedGraph(msgspec.Struct):
    case_id: str
    graph: bytes
    rewritten: Rewritten


@dataclass
class RepairedGraphs:
    pipeline: Pipeline
    cache: Cache | None = None

    def get(self, reference: Reference, edits: list[Edit], timeout: float) -> RepairedGraph:
        if not self.cache:
            return self._made(reference, edits, timeout)
        folders = sorted({Path(edit.folder) for edit in edits if isinstance(edit, Replace)})
        sources = list(map(_sources_when_first_used, folders))
        key = keys.digest(self._tools, sources, reference.manifest.id, reference.graph, edits)
        if found := self.cache.read(KIND, key, RepairedGraph):
            return found
        made = self._made(reference, edits, timeout)
        if list(map(_sources, folders)) == sources:  # or the worker may have run either version
            self.cache.write(KIND, key, made)
        return made

    @functools.cached_property
    def _tools(self) -> str:
        assert self.cache
        return keys.digest(keys.harness(), keys.tensorflow_side(self.cache))

    def _made(self, reference: Reference, edits: list[Edit], timeout: float) -> RepairedGraph:
        folder = emptied(self.pipeline.scratch / "repair")
        (folder / GRAPH).write_bytes(reference.graph)
        outputs = list(split_runs(reference.expected)[0])
        job = ApplyEdits(str(folder / GRAPH), outputs, edits, str(folder / "repaired.pb"))
        rewritten = self.pipeline.tensorflow.do(job, timeout)
        return RepairedGraph(reference.manifest.id, Path(job.to).read_bytes(), rewritten)


def _sources(folder: Path) -> keys.SourceDigests:
    return keys.verdict_sources(load_targets(folder)["test"])


_sources_when_first_used = functools.cache(_sources)
