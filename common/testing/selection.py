"""Which collected tests run: by tier, by id and by shard."""

import functools
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest

from common.testing.settings import Settings

PRECOMMIT_MARKERS = ("precommit", "precommit_tf_fe")


def parameters(item: pytest.Item) -> dict[str, Any]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


@functools.cache
def in_op_package(path: Path) -> bool:
    return (path.parent / "BUILD.toml").is_file()


def case_of(item: pytest.Item) -> Any:
    """The item's Case, if it is an op's. An upstream-style test may have any other `case`."""
    ours = in_op_package(item.path) and "layercheck_cell" in parameters(item)
    return parameters(item).get("case") if ours else None


def id_of(item: pytest.Item) -> str:
    return str(case.id) if (case := case_of(item)) else item.nodeid


def worth_collecting(cases: list[Any], settings: Settings) -> list[Any]:
    """Saves making a test of each nightly case. One is kept, or pytest would report a skip."""
    if settings.case_ids:
        return [case for case in cases if case.id in settings.case_ids] or cases[:1]
    return [case for case in cases if settings.tier in (None, "nightly", case.tier)] or cases[:1]


def choose(items: list[pytest.Item], settings: Settings) -> list[pytest.Item]:
    if settings.case_ids:
        items = [item for item in items if id_of(item) in settings.case_ids]
    elif settings.tier:
        items = [item for item in items if _in_tier(item, settings.tier)]
    return _shard(items, *settings.shard) if settings.shard else items


def _in_tier(item: pytest.Item, tier: str) -> bool:
    if in_op_package(item.path) and (tier == "nightly" or not case_of(item)):
        return True  # a test written by hand in an op's folder always runs
    markers = PRECOMMIT_MARKERS if tier == "precommit" else ("nightly", *PRECOMMIT_MARKERS)
    return any(map(item.get_closest_marker, markers))


def _shard(items: list[pytest.Item], number: int, count: int) -> list[pytest.Item]:
    """Deals each file's tests round the shards, so the split is the same whatever is cached."""
    by_file = defaultdict(list)
    for item in items:
        by_file[item.path].append(item)
    mine = {
        item
        for path, tests in by_file.items()
        for place, item in enumerate(sorted(tests, key=id_of), zlib.crc32(path.name.encode()))
        if place % count == number - 1
    }
    return [item for item in items if item in mine]
