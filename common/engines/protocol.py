"""What the harness and a worker say to each other, as lines of JSON. Arrays travel in files."""

from typing import Any

import msgspec

from common.core.cell import Cell
from common.core.verdict import Stage

OPERANDS = "operands.npz"
ACTUAL = "actual.npz"
IR = "model.xml"


class Record(msgspec.Struct, tag=True):
    """Build a case's graph from `folder/OPERANDS`, run TensorFlow, and save a reference there."""

    folder: str
    op_folder: str
    case: dict[str, Any]  # its fields, but for the operands


class Run(msgspec.Struct, tag=True):
    """Take the reference in `folder` through OpenVINO, and save `folder/ACTUAL`."""

    folder: str
    cell: Cell
    ops_folder: str | None  # where extensions come from
    foreign: bool = False  # the reference came from someone else


class Describe(msgspec.Struct, tag=True):
    """Check the cell's device on a known answer, and say what it is."""

    cell: Cell


Request = Record | Run | Describe


class Reply(msgspec.Struct, omit_defaults=True):
    """A stage that has begun, an error, or else the result."""

    stage: Stage | None = None
    error: str | None = None
    result: Any = None
