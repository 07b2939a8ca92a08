"""The arguments after `--` that choose an environment. The rest go to the command line."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.frontend import FRONTENDS
from common.core.precision import PRECISIONS


@dataclass(frozen=True)
class Request:
    device: str | None
    precision: str | None
    frontend: str | None
    isa: str | None
    openvino: str | None
    emulate: bool
    require_gpu: bool
    rest: list[str]

    @classmethod
    def parse(cls, typed: Sequence[str]) -> "Request":
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for option in ("--device", "--precision", "--frontend", "--isa", "--openvino"):
            parser.add_argument(option)
        for option in ("--emulate", "--require-gpu"):
            parser.add_argument(option, action="store_true")
        try:
            ours, rest = parser.parse_known_args(typed)
        except argparse.ArgumentError as error:
            raise UsageError(f"{error}.") from None
        request = cls(**vars(ours), rest=rest)
        frontend = request.cell().frontend
        if frontend.last_release and request.openvino is not None:
            raise UsageError(
                f"--openvino works with the new frontend only: the {frontend} one ended with "
                f"{frontend.last_release}."
            )
        return request

    def cell(self, device: str = "CPU") -> Cell:
        """The one cell of a session that is not parametrised."""
        return Cell.parse(self.device, self.precision, self.frontend, Cell(device), self.isa)

    def cells(self, device: str) -> list[Cell]:
        """Those that the flags leave, slow and quick in turn so that two cores finish together."""
        chosen = self.cell()
        usual = [precision for precision in PRECISIONS.values() if precision.usual]
        slowest_first = list(reversed(FRONTENDS.values()))
        return [
            Cell(device, precision, frontend)
            for precision in ([chosen.precision] if self.precision else usual)
            for frontend in ([chosen.frontend] if self.frontend or self.openvino else slowest_first)
        ]

    @property
    def cell_flags(self) -> list[str]:
        given = {
            "--device": self.device,
            "--precision": self.precision,
            "--frontend": self.frontend,
            "--isa": self.isa,
        }
        return [f"{flag}={value}" for flag, value in given.items() if value]

    @property
    def environment_flags(self) -> list[str]:
        build = ["--openvino", self.openvino] if self.openvino else []
        return [*build, *["--emulate"] * self.emulate]
