"""What a run knows so far, which can be stored at any moment."""

import argparse
import os
import secrets
import shlex
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from common.commands import options, pytest_plan
from common.commands.running import obsolete
from common.commands.running.choice import Chosen
from common.core.cell import Cell
from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.files import write_json
from common.core.handover import RUN_FOLDER
from common.core.layout import label, package_folder
from common.core.results import PackageOps, Results
from common.core.verdict import Verdict, unbuilt
from common.reports import origins, out_folder, results
from common.targets import keys


class RunRecord:
    def __init__(self, args: argparse.Namespace, cell: Cell, choice: Chosen, scratch: Path) -> None:
        self.args, self.cell, self.choice = args, cell, choice
        self.folder: Path = args.out / cell.name
        self.scratch = scratch  # holds the folders of its failures until they are stored
        self.kept: list[Verdict] = []  # those of other runs that its folder also holds
        self.environment = UNKNOWN_ENVIRONMENT
        self.verdicts = [
            unbuilt(f"{label(package_folder(choice.ops_folder, op))}:test", op, why)
            for op, why in choice.broken.items()
        ]
        self.paths: dict[str, str] = {}  # upstream-style: id → what reruns it
        self._id, self._begun = secrets.token_hex(4), False
        self._started = time.monotonic()
        # Read before any case runs, so that an edit meanwhile makes the results stale.
        self.sources = {target: keys.verdict_sources(target) for target in choice.targets}
        self._origin = origins.now(choice.ops_folder, self.sources, choice.test_files())

    def begin(self) -> None:
        """Stores the run as interrupted, which is what stands if this process is killed.

        Call it only when the run can no longer be refused. A run of named cases knows that only
        at its end, since any of the ids may be mistyped.
        """
        if not (self._begun or self.args.case or self.environment == UNKNOWN_ENVIRONMENT):
            self._begun = True
            self.store(self.results(finished=False))

    def store_if_begun(self) -> None:
        if self._begun or any(case.checked and not case.cached for case in self.verdicts):
            self.store(self.results(finished=False))

    def store(self, run: Results) -> Results:
        """Returns the run, with the folders of its failures where they now are."""
        if run.interrupted and not (run.cases or self._begun):
            return run  # it may have been stopped because it was mistyped
        is_obsolete = obsolete.predicate(run, self.choice)
        stored = out_folder.store(self.folder, run, self.scratch, is_obsolete)
        self.kept = [case for case in stored.cases if case.run != run.id]
        own = {case.id: case for case in stored.last_run.cases}
        run = msgspec.structs.replace(run, cases=[own.get(case.id, case) for case in run.cases])
        if shared := os.environ.get(RUN_FOLDER):  # for the one table that Nox prints
            write_json(Path(shared, self.cell.name, results.FILE_NAME), run)
        return run

    def results(self, *, finished: bool, also: Iterable[Verdict] = ()) -> Results:
        cases = sorted([*self.verdicts, *also], key=lambda case: (case.op, case.id))
        return Results(
            cell=self.cell.name,
            environment=self.environment,
            id=self._id,
            tier=self.args.tier or (None if self.choice.paths else "precommit"),
            seed=self.args.seed,
            shard=self.args.shard and "{}/{}".format(*self.args.shard),
            selection=", ".join(self.choice.limits) or None,
            origin=self._origin,
            families={target.op: target.family for target in self.choice.targets},
            subjects={t.op: PackageOps(t.label, t.ops) for t in self.choice.targets},
            interrupted=not finished,
            seconds=round(time.monotonic() - self._started, 2),
            cases=[self._with_rerun(case) for case in cases],
        )

    def _with_rerun(self, case: Verdict) -> Verdict:
        if case.status in ("passed", "skipped"):
            return case
        what = [case.op] if case.id.startswith("//") else [case.op, "--case", case.id]
        command = pytest_plan.rerun_command(self.cell) + (
            [self.paths[case.id]] if case.id in self.paths else what
        )
        if self.args.seed:
            command += ["--seed", str(self.args.seed)]
        if self.args.timeout:
            command += ["--timeout", f"{self.args.timeout:g}"]
        if self.args.expect:
            command += ["--expect", options.typed_path(self.args.expect)]
        command += options.out_flag(self.args.out)
        return msgspec.structs.replace(case, rerun=shlex.join(command))
