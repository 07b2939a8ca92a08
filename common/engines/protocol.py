"""What the harness and a worker say to each other, as lines of JSON. Arrays travel in files."""

from typing import Any, BinaryIO

import msgspec

from common.core.cell import Cell
from common.core.frontend import Frontend
from common.core.verdict import Stage

OPERANDS = "operands.npz"
ACTUAL = "actual.npz"
ANSWERED = "answered.npz"  # TensorFlow's outputs, when no reference is wanted
USED = "used.json"  # the Arithmetic that the model got
LAYERS = "layers.json"  # what the compiled model is made of
IR = "model.xml"

FORK = b"fork\n"  # asks a worker for a new process to take the calls


class Record(msgspec.Struct):
    """Build a case's graph from `folder/OPERANDS`, run TensorFlow, and save a reference there."""

    folder: str
    op_folder: str
    case: dict[str, Any]  # its fields, but for the operands


class Count(msgspec.Struct):
    """Count the loop trips of the graph in `folder`, and the tensors in the lists of these ops."""

    folder: str
    ops: list[str]
    outputs: list[str]


class Convert(msgspec.Struct):
    """Convert the graph in `folder`, and save its IR there."""

    folder: str
    frontend: Frontend
    irs: dict[str, str]  # the file's name for each precision
    ops_folder: str | None  # where extensions come from
    foreign: bool = False  # the graph came from someone else


class Infer(msgspec.Struct):
    """Compile `folder/IR`, run it on the inputs in that folder, and save ACTUAL and USED there."""

    folder: str
    cell: Cell
    outputs: list[str]
    inspect: bool = False  # save LAYERS too


class Call(msgspec.Struct):
    function: str  # as "module:name"; its one parameter's annotation gives the request's type
    request: Any


class Reply(msgspec.Struct, omit_defaults=True):
    """A stage that has begun, an error, a process's exit code, or else the result."""

    stage: Stage | None = None
    error: str | None = None
    own_error: str | None = None  # where in layercheck's code the error arose, if it did
    ended: int | None = None
    result: Any = None


replies: BinaryIO | None = None  # open only inside a worker


def send(reply: Reply) -> None:
    if replies:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()


def announce(stage: Stage) -> None:
    """From here on a failure belongs to this stage, which has a timeout of its own."""
    send(Reply(stage=stage))
