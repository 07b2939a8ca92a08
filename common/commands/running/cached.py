"""Taking what verdicts there are from the cache, and running only the rest."""

import os

from common.commands import pytest_plan
from common.commands.running import choice
from common.commands.running.execute import execute, execute_targets
from common.commands.running.record import RunRecord
from common.core.cell import Cell
from common.core.environment import Machine
from common.targets.cache import Cache
from common.targets.verdicts import VerdictCache


def gather_verdicts(record: RunRecord, cache: Cache) -> None:
    args, targets = record.args, record.choice.targets
    remembered, build_key = None, None
    if not args.tx and (targets or record.choice.paths):  # our keys know no other machine's builds
        request = [args.tier or "precommit", args.seed, args.keyword, args.case, args.shard]
        asked = repr([*request, args.timeout, args.record_answers, args.require_answers])
        remembered = VerdictCache(cache, record.cell, asked, lambda: _describe(record.cell))
        record.environment = remembered.machine.environment
        build_key = None if args.no_cache else remembered.build_key
    if choice.plugins():
        remembered = None
    to_run = []
    for target in targets:
        expected = record.choice.expectations and record.choice.expectations.of_package(target.op)
        cached = remembered.get(target, record.sources[target], expected) if remembered else None
        if cached is None or args.no_cache or args.save_known:
            to_run.append(target)
        else:
            record.verdicts += cached
    if to_run:
        if not args.keyword:  # which pytest may yet refuse, or find to select nothing
            record.begin()
        finished = execute_targets(record, to_run, build_key)
        if remembered:
            remembered.put(finished)
    if record.choice.paths:
        plan = pytest_plan.for_paths(record.choice.paths, args)
        for verdict in execute(record, plan, build_key):
            record.paths[verdict.id] = f"{os.path.relpath(plan.root)}/{verdict.id}"
    if to_run or record.choice.paths:
        cache.trim()


def _describe(cell: Cell) -> Machine:
    from common.engines.pipeline import Pipeline

    with Pipeline() as pipeline:
        return pipeline.machine(cell)
