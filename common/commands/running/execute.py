"""Running tests through pytest, and adding their verdicts to the record."""

import contextlib
from collections import defaultdict

import msgspec

from common.commands import options, pytest_plan
from common.commands.running.record import RunRecord
from common.core.cell import Cell
from common.core.verdict import Verdict, unbuilt
from common.reports.terminal import Progress
from common.targets.workspace import Target


def execute_targets(
    record: RunRecord, targets: list[Target], build_key: str | None
) -> dict[Target, list[Verdict]]:
    """Each target's verdicts. A failure that belongs to no target counts against them all."""
    args, by_op = record.args, defaultdict(list)
    for root in dict.fromkeys(target.folder.parents[1] for target in targets):  # a user's, or ours
        own = [target for target in targets if target.folder.parents[1] == root]
        for verdict in execute(record, pytest_plan.for_targets(own, args, record.cell), build_key):
            by_op[verdict.op].append(verdict)
    for target in targets:
        if not (by_op[target.op] or args.keyword or args.case or args.shard):
            message = f"{target.label} ran no test. Give its cases.py cases of this tier."
            by_op[target.op] = [unbuilt(target.label, target.op, message)]
            record.verdicts += by_op[target.op]
    others = by_op.keys() - {target.op for target in targets}
    strays = [verdict for op in others for verdict in by_op[op] if not verdict.green]
    return {target: by_op[target.op] + strays for target in targets}


def execute(record: RunRecord, plan: pytest_plan.Plan, build_key: str | None) -> list[Verdict]:
    # Imported here, so that a run with everything cached never loads pytest or NumPy.
    from common.testing.recorder import Recorder
    from common.testing.run import run_pytest
    from common.testing.settings import Settings

    args, cell = record.args, record.cell
    settings = Settings(
        cells=(cell,),
        tier=plan.tier,
        seed=args.seed,
        case_ids=tuple(args.case),
        shard=args.shard,
        timeout=args.timeout,
        cache_dir=str(options.path(args.cache_dir)) if args.cache_dir else None,
        no_cache=args.no_cache,
        build_key=build_key,
        save_known=args.save_known,
        record_answers=args.record_answers,
        require_answers=args.require_answers,
        expectations=msgspec.to_builtins(record.choice.expectations),
        environment=None if args.tx else record.environment,
    )
    recorder = Recorder(lambda _: record.scratch, cell, strict=True)

    def save_so_far() -> None:
        record.store(record.results(finished=False, also=recorder.verdicts[cell].values()))

    def begin(_: Cell) -> None:
        record.environment = recorder.environments[cell]
        with contextlib.suppress(OSError):  # the end of the run meets it again, and says so
            record.begin()

    recorder.on_first_answer = begin
    try:
        arguments = [settings.argument(), *plan.arguments]
        run_pytest(arguments, plan.root, recorder, Progress(cell.name), save_so_far)
    finally:
        record.environment = recorder.environments.get(cell, record.environment)
        record.verdicts += recorder.verdicts[cell].values()
    return list(recorder.verdicts[cell].values())
