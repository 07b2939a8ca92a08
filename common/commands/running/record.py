"""What a run knows so far, which can be written out at any moment."""

import argparse
import os
import shlex
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from common.commands import pytest_plan
from common.commands.running.choice import Choice
from common.core.cell import Cell
from common.core.handover import RUN_FOLDER
from common.core.layout import label, package_folder
from common.core.verdict import UNKNOWN_ENVIRONMENT, Results, Subject, Verdict, unbuilt
from common.reports import origins, results
from common.targets import keys


class Record:
    def __init__(self, args: argparse.Namespace, cell: Cell, choice: Choice) -> None:
        self.args, self.cell, self.choice = args, cell, choice
        self.folder: Path = args.out / cell.name
        self.environment = UNKNOWN_ENVIRONMENT
        self.verdicts = [
            unbuilt(f"{label(package_folder(choice.ops_folder, op))}:test", op, why)
            for op, why in choice.broken.items()
        ]
        self.paths: dict[str, str] = {}  # upstream-style: id → what reruns it
        self._started = time.monotonic()
        # Read before any case runs, so that an edit meanwhile makes the results stale.
        self.sources = {target: keys.verdict_sources(target) for target in choice.targets}
        self._origin = origins.now(choice.ops_folder, self.sources, choice.test_files())

    def save(self, *, finished: bool, also: Iterable[Verdict] = ()) -> Results:
        cases = sorted([*self.verdicts, *also], key=lambda case: (case.op, case.id))
        run = Results(
            cell=self.cell.name,
            environment=self.environment,
            tier=self.args.tier or (None if self.choice.paths else "precommit"),
            seed=self.args.seed,
            shard=self.args.shard and "{}/{}".format(*self.args.shard),
            selection=", ".join(self.choice.limits) or None,
            origin=self._origin,
            families={target.op: target.family for target in self.choice.targets},
            subjects={t.op: Subject(t.label, t.ops) for t in self.choice.targets},
            interrupted=not finished,
            seconds=round(time.monotonic() - self._started, 2),
            cases=[self._with_rerun(case) for case in cases],
        )
        if shared := os.environ.get(RUN_FOLDER):
            Path(shared, f"{self.cell.name}.results").write_text(str(self.folder))
        results.write(self.args.out, run)
        return run

    def _with_rerun(self, case: Verdict) -> Verdict:
        if case.status in ("passed", "skipped"):
            return case
        what = [case.op] if case.id.startswith("//") else [case.op, "--case", case.id]
        command = pytest_plan.command(self.cell) + (
            [self.paths[case.id]] if case.id in self.paths else what
        )
        if self.args.seed:
            command += ["--seed", str(self.args.seed)]
        if self.args.timeout:
            command += ["--timeout", f"{self.args.timeout:g}"]
        return msgspec.structs.replace(case, rerun=shlex.join(command))
