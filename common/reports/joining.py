"""Joining the shards of a run. Any other two runs stay apart, each with a column of its own."""

from collections.abc import Iterable

import msgspec

from common.core.verdict import Results


def join_shards(runs: Iterable[Results]) -> list[Results]:
    joined: dict[object, Results] = {}
    for number, run in enumerate(runs):
        key = _whole(run) if run.shard else number
        joined[key] = _join(joined[key], run) if key in joined else run
    return list(joined.values())


def _whole(run: Results) -> object:
    """Equal for the shards of one run. These may have run on different machines."""
    where, origin = run.environment, run.origin
    return (
        (run.cell, where.openvino, where.tensorflow, where.device, where.emulated, where.isa),
        (run.tier, run.seed, run.selection, (run.shard or "").rpartition("/")[2]),
        origin and (origin.harness, *sorted(origin.ops.items()), *sorted(origin.files.values())),
    )


def _join(first: Results, second: Results) -> Results:
    ordered = sorted([*first.cases, *second.cases], key=lambda case: case.weight)
    devices = {*first.devices, *second.devices}
    return msgspec.structs.replace(
        min(first, second, key=lambda run: run.origin.made if run.origin else ""),
        cases=sorted({case.id: case for case in ordered}.values(), key=lambda case: case.id),
        interrupted=first.interrupted or second.interrupted,
        seconds=first.seconds + second.seconds,
        shard=f"{first.shard} + {second.shard}",
        stale=tuple(dict.fromkeys(first.stale + second.stale)),
        joined_devices=tuple(sorted(devices)),
    )
