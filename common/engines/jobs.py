"""What is asked of OpenVINO's workers."""

import importlib
from pathlib import Path

import msgspec

from common.core.cell import Cell
from common.core.environment import Machine
from common.core.frontend import Frontend
from common.core.precision import Computed
from common.core.program import Program


def converter_module(frontend: Frontend) -> str:
    return f"common.engines.frontends.{frontend.name}"


class Describe(msgspec.Struct):
    """Checks that the cell can work on this machine, and says what it runs on."""

    cell: Cell

    def run(self) -> Machine:
        from common.engines import ov_describe

        return ov_describe.describe(self.cell)


class Convert(msgspec.Struct):
    """Saves the IR that users would deploy: with its constants as they are, in f16, or both."""

    program: Program
    frontend: Frontend
    folder: str
    plain: str | None  # these two are names of files in the folder
    compressed: str | None

    def run(self) -> None:
        from common.engines import ov_run

        converter = importlib.import_module(converter_module(self.frontend))
        model = converter.convert(self.program, Path(self.folder))
        for name in filter(None, (self.plain, self.compressed)):  # compression changes the model
            ov_run.save(model, Path(self.folder, name), compress=name == self.compressed)


class Inferred(msgspec.Struct, frozen=True):
    computed: Computed
    layers: tuple[str, ...] = ()


class Infer(msgspec.Struct):
    """Compiles the IR once, calls it on each file of inputs, and saves the answers in `folder`."""

    program: Program
    ir: str
    cell: Cell
    calls: list[str]
    folder: str
    inspect: bool = False  # list the compiled model's layers too; with no calls, save them

    def run(self) -> Inferred:
        from common.engines import ov_run

        return ov_run.infer(self)
