"""What was typed: Nox's own flags, and those after `--` that choose an environment."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.frontend import FRONTENDS


@dataclass(frozen=True)
class NoxFlags:
    """Nox does not tell a noxfile these, so they are read again, as its manual spells them."""

    sessions: set[str]  # those that are named, and not those that -k or -t finds
    parallel: bool  # whether a number of jobs is given

    @classmethod
    def parse(cls, typed: Sequence[str], default_session: str) -> "NoxFlags":
        parser = argparse.ArgumentParser(add_help=False)
        parser.add_argument("-s", "-e", "--sessions", "--session", nargs="*")
        parser.add_argument("-k", "--keywords", "-t", "--tags", nargs="*")
        parser.add_argument("-j", "--parallel", default=os.environ.get("NOX_PARALLEL"))
        parser.add_argument("-r", "-R", "-v", "-x", action="store_true")  # as in `-vs lint`
        flags, _ = parser.parse_known_args(typed)
        named = flags.sessions or list(filter(None, os.environ.get("NOXSESSION", "").split(",")))
        return cls(
            set(named or ([] if flags.keywords else [default_session])), bool(flags.parallel)
        )


def parse_known(
    typed: Sequence[str], options: Sequence[str], switches: Sequence[str]
) -> tuple[argparse.Namespace, list[str]]:
    """These flags, of which an option takes a value, and the words that are left."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for option in options:
        parser.add_argument(option)
    for switch in switches:
        parser.add_argument(switch, action="store_true")
    try:
        return parser.parse_known_args(typed)
    except argparse.ArgumentError as error:
        raise UsageError(f"{error}.") from None


@dataclass(frozen=True)
class Request:
    device: str | None
    precision: str | None
    frontend: str | None
    isa: str | None
    openvino: str | None
    emulate: bool
    pinned: bool  # as a session's environment always is
    require_gpu: bool
    rest: list[str]  # for the command line
    own_program: str | None = None  # the `layercheck` to run, in place of an environment's

    @classmethod
    def parse(cls, typed: Sequence[str]) -> "Request":
        options = ["--device", "--precision", "--frontend", "--isa", "--openvino"]
        ours, rest = parse_known(typed, options, ["--emulate", "--pinned", "--require-gpu"])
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
        usual = [precision for precision in chosen.frontend.precisions if precision.usual]
        slowest_first = [frontend for frontend in reversed(FRONTENDS.values()) if frontend.usual]
        is_named = self.frontend or self.openvino or not chosen.frontend.usual
        return [
            Cell(device, precision, frontend)
            for precision in ([chosen.precision] if self.precision else usual)
            for frontend in ([chosen.frontend] if is_named else slowest_first)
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
        return [*build, *["--emulate"] * self.emulate, *["--pinned"] * self.pinned]

    @property
    def is_installed_apart(self) -> bool:
        """Whether it names a build that needs an environment of its own."""
        return self.pinned or self.openvino is not None
