"""What is left of earlier runs after one more. This only computes; out_folder.py stores it."""

from collections.abc import Callable

from msgspec.structs import replace

from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.results import Results
from common.core.verdict import Verdict


def updated(kept: Results, run: Results, is_obsolete: Callable[[Verdict], bool]) -> Results:
    """The run, with the kept verdicts on what it did not run. Those are marked if stale."""
    earlier = {case.id: case for case in kept.cases if case.run != run.id}
    cases = {}
    for new in run.cases:
        old = earlier.pop(new.id, None)
        same_data = old is not None and kept.run_of(old).seed == run.seed
        cases[new.id] = old if old and _stays_red(old, new, same_data) else new
    cases |= {case.id: case for case in earlier.values() if not is_obsolete(case)}

    cited, other_runs = {case.run for case in cases.values()}, []
    for other in (other for other in kept.runs if other.id != run.id):
        if _is_repeated(other, run):
            if other.id in cited:
                other_runs.append(replace(other, interrupted=False))
        elif other.id in cited or other.interrupted or other.shard or other.is_whole:
            other_runs.append(other)  # with no verdicts left, it still tells what has been run
    ops = {case.op for case in cases.values()}
    return replace(
        run,
        environment=kept.environment if run.environment == UNKNOWN_ENVIRONMENT else run.environment,
        families={op: kept.families[op] for op in kept.families if op in ops} | run.families,
        subjects={op: kept.subjects[op] for op in kept.subjects if op in ops} | run.subjects,
        other_runs=tuple(other_runs),
        cases=sorted(cases.values(), key=lambda case: (case.op, case.id)),
    )


def _stays_red(old: Verdict, new: Verdict, same_data: bool) -> bool:
    """A skip, or a pass on other data, does not show that a failure is gone."""
    return not old.green and not old.stale and new.green and not (same_data and new.checked)


def _is_repeated(earlier: Results, run: Results) -> bool:
    """Whether the run takes on all that the earlier one set out to do."""

    def request(each: Results) -> object:
        """A selection such as "3 of 390 ops" does not say which. Plain pytest has no tier."""
        ops = sorted(each.origin.ops)
        return each.selection, each.shard, ops if each.selection and each.tier else []

    return request(earlier) == request(run) or (run.is_whole and not run.interrupted)
