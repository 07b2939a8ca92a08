"""The verdicts of a whole run. This is the shape of results.json."""

import re

import msgspec

from common.core.environment import Environment
from common.core.errors import Exit
from common.core.files import SCHEMA
from common.core.verdict import Verdict


class Origin(msgspec.Struct, frozen=True):
    """When a run began, and digests of what it was made from."""

    made: str = ""  # in ISO 8601, and UTC
    ops_folder: str = ""
    harness: str | None = None  # None where that is not known
    ops: dict[str, str] = {}  # each selected op's files, with what they import or declare
    files: dict[str, str] = {}  # upstream-style test files, or a model's, by path


class PackageOps(msgspec.Struct, frozen=True):
    """What a package tests."""

    label: str
    ops: tuple[str, ...] = ()  # TensorFlow's names


class Results(msgspec.Struct, frozen=True, kw_only=True):
    """The last run, with the verdicts that are kept from others. Each verdict names its run."""

    schema: int = SCHEMA
    cell: str
    environment: Environment
    id: str = ""
    tier: str | None = None
    seed: int = 0
    shard: str | None = None
    selection: str | None = None  # what made it less than the whole tier of every op
    origin: Origin = Origin()
    families: dict[str, str] = {}  # by op
    subjects: dict[str, PackageOps] = {}  # likewise
    interrupted: bool = False
    seconds: float = 0.0
    other_runs: tuple["Results", ...] = ()  # the newest first, each without its verdicts
    stale: tuple[str, ...] = ()  # what has changed since; this and the next 3 are found on reading
    joined_devices: tuple[str, ...] = ()  # those that its shards ran on
    told_apart_by: tuple[str, ...] = ()  # how it differs from the other results of its cell
    folder: str = ""  # the name of the one that it lies in
    cases: list[Verdict]

    @property
    def runs(self) -> tuple["Results", ...]:
        """This one and the others, each without its verdicts."""
        bare = msgspec.structs.replace(
            self, families={}, subjects={}, other_runs=(), stale=(), cases=[]
        )
        return bare, *self.other_runs

    @property
    def last_run(self) -> "Results":
        own = [case for case in self.cases if case.run == self.id]
        return msgspec.structs.replace(self, other_runs=(), cases=own)

    def run_of(self, case: Verdict) -> "Results":
        return next((run for run in self.other_runs if run.id == case.run), self)

    @property
    def title(self) -> str:
        """The cell, with what tells it from other results of that cell."""
        return " ".join([self.cell, *(f"({mark})" for mark in self.told_apart_by)])

    @property
    def is_whole(self) -> bool:
        """Whether it was to run a whole tier of every op."""
        return self.selection is None and self.shard is None

    @property
    def has_whole_ops(self) -> bool:
        """Whether its selection, if it has one, only left ops out."""
        return self.selection is None or bool(re.fullmatch(r"\d+ of \d+ ops", self.selection))

    @property
    def devices(self) -> tuple[str, ...]:
        return self.joined_devices or (self.environment.device_name,)

    @property
    def lacks_shards(self) -> bool:
        shards = set(re.findall(r"(\d{1,6})/(\d{1,6})", self.shard or ""))
        return any(len(shards) < int(count) for _, count in shards)

    @property
    def exit_code(self) -> Exit:
        red = [case for case in self.cases if not case.green]
        if self.interrupted:
            return Exit.INTERRUPTED
        # An upstream-style test that raises has run and failed. Its id is a node id.
        if any(case.stage in ("build", "reference") and "::" not in case.id for case in red):
            return Exit.BUILD
        if red:
            return Exit.FAILED
        return Exit.PASSED if any(case.checked for case in self.cases) else Exit.NOTHING_SELECTED
