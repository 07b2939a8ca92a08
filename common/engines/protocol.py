"""What the harness and a worker say to each other, as lines of JSON. Arrays travel in files."""

from pathlib import Path
from typing import Any, BinaryIO, Protocol, TypeVar

import msgspec

from common.core.verdict import Stage

FORK = b"fork\n"  # asks a worker for a new process to take the calls
PRINTED = "printed.txt"  # in the folder of a watched job


T_co = TypeVar("T_co", covariant=True)


class Job(Protocol[T_co]):
    """A struct that says what to do. A worker calls its `run`, which imports the engine."""

    def run(self) -> T_co: ...


class Watch(msgspec.Struct, frozen=True):
    """Has a job run with these variables set, in a folder that takes its files and its output."""

    folder: str
    variables: dict[str, str]

    def folder_of(self, job: type) -> Path:
        return Path(self.folder, job.__name__)


class Call(msgspec.Struct):
    kind: str  # the job's class, as "module:name"
    job: Any
    watch: Watch | None = None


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
