"""ops/not_covered.toml: the ops that OpenVINO translates, and why they have no package."""

from pathlib import Path

import msgspec

from common.core.files import SCHEMA, read_toml

NOT_COVERED = "not_covered.toml"


class Gap(msgspec.Struct, forbid_unknown_fields=True):
    ops: list[str]
    reason: str


class NotCovered(msgspec.Struct, forbid_unknown_fields=True):
    schema: int = SCHEMA
    openvino: str = ""  # a release that translates no op but these and those of the packages
    gap: list[Gap] = []


def read_not_covered(ops_folder: Path) -> NotCovered:
    path = ops_folder / NOT_COVERED
    return read_toml(path, NotCovered) if path.exists() else NotCovered()
