"""What `blame` asks of OpenVINO's worker."""

from typing import Literal

import msgspec

from common.core.program import Program
from common.core.verdict import Stage

Obstacle = Literal["unreadable", "invalid", "reference", "plugin"]

# A crash leaves only the stage that the worker had announced, so each obstacle borrows one.
STAGE_OF: dict[Obstacle, Stage] = {
    "unreadable": "build",  # or it is not the whole graph, or has state
    "invalid": "convert",  # an op's own definition refuses its operands, or both its kernels do
    "reference": "infer",  # a reference kernel, or shape inference, crashes
    "plugin": "compile",  # the plugin stops at a valid op
}


class Stepped(msgspec.Struct):
    ops: int = 0  # that compute something
    unchecked: list[str] = []  # the types of those that have only one kernel
    sizes_checked: bool = True  # the definitions of those ops gave their outputs' shapes


class RunOpByOp(msgspec.Struct):
    """Runs an IR one op at a time, so that no pass or fusion sees two. Saves answers as Infer does.

    An op runs on its reference kernel if it has one, and otherwise on the CPU plugin.
    """

    program: Program
    ir: str
    calls: list[str]
    folder: str
    on_plugin: bool  # every op does

    def run(self) -> Stepped:
        from common.blame import ov_steps

        return ov_steps.run(self)
