"""From files to the columns of a table. Only the shards of one run share a column."""

from collections.abc import Iterable

from msgspec.structs import replace

from common.core.results import Results
from common.core.text import counted
from common.core.verdict import Verdict


def columns(files: Iterable[Results]) -> list[Results]:
    joined: dict[object, Results] = {}
    for number, run in enumerate(map(_as_column, files)):
        key = _request(run) if run.shard else number
        joined[key] = _join(joined[key], run) if key in joined else run
    return [_without_needless_marks(run) for run in joined.values()]


def _as_column(stored: Results) -> Results:
    """The file as a column, headed by its widest run. On disk, its last run heads it."""
    runs = stored.runs
    main = next((run for run in runs if run.shard or run.is_whole), runs[0])
    shards = {run.shard for run in runs if run.shard and _request(run) == _request(main)}
    selection = main.selection
    if selection and not shards and len(runs) > 1:
        ops = len({case.op for case in stored.cases})
        selection = f"{counted(ops, 'op')}, from {len(runs)} runs"
    return replace(
        stored,
        **{name: getattr(main, name) for name in ("id", "origin", "tier", "seed", "seconds")},
        selection=selection,
        shard=" + ".join(sorted(shards)) or None,
        interrupted=any(run.interrupted for run in runs),
        other_runs=tuple(run for run in runs if run is not main),
    )


def _request(run: Results) -> object:
    """Equal for the shards of one run. These may have run on different machines."""
    where, origin = run.environment, run.origin
    return (
        (run.cell, where.openvino, where.tensorflow, where.device, where.emulated, where.isa),
        (where.build, run.tier, run.seed, run.selection, (run.shard or "").rpartition("/")[2]),
        (origin.harness, *sorted(origin.ops.items()), *sorted(origin.files.values())),
    )


def _join(one: Results, other: Results) -> Results:
    first, second = sorted([one, other], key=lambda run: run.origin.made)
    ordered = sorted([*first.cases, *second.cases], key=_weight)
    cases = sorted({case.id: case for case in ordered}.values(), key=lambda case: case.id)
    return replace(
        first,
        cases=cases,
        interrupted=first.interrupted or second.interrupted,
        seconds=first.seconds + second.seconds,
        shard=f"{one.shard} + {other.shard}",
        families=first.families | second.families,
        subjects=first.subjects | second.subjects,
        other_runs=(*first.other_runs, *second.runs),
        stale=tuple(dict.fromkeys(first.stale + second.stale)),
        joined_devices=tuple(sorted({*first.devices, *second.devices})),
    )


def _weight(case: Verdict) -> tuple[bool, ...]:
    return not case.stale, *case.weight


def _without_needless_marks(run: Results) -> Results:
    """A column that also holds a run of everything is not partial, and lacks no shard."""
    if any(other.is_whole for other in run.other_runs):
        return replace(run, selection=None, shard=None if run.lacks_shards else run.shard)
    return run
