"""Which collected tests run: by tier, by id and by shard."""

import functools
import re
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest

from common.core.layout import ROOTS
from common.testing.collect import ANCHOR, CaseItem
from common.testing.settings import Settings

PRECOMMIT_MARKERS = ("precommit", "precommit_tf_fe")


def parameters(item: pytest.Item) -> dict[str, Any]:
    if isinstance(item, CaseItem):
        return {"case": item.case, "layercheck_cell": item.cell}
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


@functools.cache
def op_folder(path: Path) -> Path | None:
    """Other tools have a BUILD.toml too, and their folders are none of our business."""
    for folder in path.parents:
        beside = folder == path.parent and (folder / "cases.py").is_file()
        if (beside or folder.parent.name in ROOTS) and (folder / ANCHOR).is_file():
            return folder
    return None


def in_op_package(path: Path) -> bool:
    return op_folder(path) is not None


def op_of(path: Path) -> str:
    return folder.name if (folder := op_folder(path)) else re.sub("^test_tfl?_", "", path.stem)


def case_of(item: pytest.Item) -> Any:
    """The item's Case, if it is an op's. An upstream-style test may have any other `case`."""
    ours = in_op_package(item.path) and "layercheck_cell" in parameters(item)
    return parameters(item).get("case") if ours else None


def id_of(item: pytest.Item) -> str:
    return str(case.id) if (case := case_of(item)) else item.nodeid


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
    """Deals each op's or file's ids round the shards, the same way whatever is cached."""
    groups = defaultdict(set)
    for item in items:
        path = item.path
        groups[f"test_{op_of(path)}.py" if in_op_package(path) else path.name].add(id_of(item))
    mine = {
        name
        for group, names in groups.items()
        for place, name in enumerate(sorted(names), zlib.crc32(group.encode()))
        if place % count == number - 1
    }
    return [item for item in items if id_of(item) in mine]
