"""What came of running one program on OpenVINO, and the files that hold it."""

from dataclasses import dataclass
from pathlib import Path

from common.core.arithmetic import Arithmetic
from common.core.tensors import Arrays, load_arrays
from common.core.verdict import Finding

IR = "model.xml"
COMPILED = "compiled.xml"  # the layers that the device runs, if they were asked for


def answer_file(folder: Path, call: int) -> Path:
    return folder / f"answer-{call}.npz"


@dataclass(frozen=True)
class Execution:
    folder: Path
    failure: Finding | None = None  # what stopped it
    arithmetic: Arithmetic | None = None  # known once every call has been made
    layers: tuple[str, ...] = ()  # of the compiled model, if they were asked for

    @property
    def ir(self) -> Path:
        return self.folder / IR

    @property
    def calls_answered(self) -> int:
        return len(list(self.folder.glob("answer-*.npz")))

    def outputs(self, call: int) -> Arrays:
        """By the names of the program's outputs. One that OpenVINO's model lacks is absent."""
        return load_arrays(answer_file(self.folder, call), mapping=True)
