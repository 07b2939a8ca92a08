"""Running the command line from a session, in the right environment."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nox

from common.core import handover
from common.core.cell import ALL_CELLS, Cell
from common.core.errors import LayercheckError, UsageError
from common.core.text import one_line
from common.sessions import environments, gpu, own_build, together
from common.sessions.request import Request

# uv writes no bytecode, and without any each import of TensorFlow takes twice as long.
VARIABLES: dict[str, str | None] = {"PYTHONDONTWRITEBYTECODE": None, **handover.NO_TELEMETRY}


@contextlib.contextmanager
def requested(session: nox.Session) -> Iterator[Request]:
    """The session's arguments. Paths mean what they did where Nox was typed; errors are a line."""
    try:
        moved = Path(session.invoked_from) != Path.cwd()
        with session.chdir(session.invoked_from) if moved else contextlib.nullcontext():
            yield Request.parse(session.posargs)
    except (LayercheckError, OSError) as error:
        session.error(one_line(str(error)))


def layercheck(
    session: nox.Session,
    request: Request,
    cell: Cell,
    arguments: Sequence[str],
    again: Sequence[str] = (),
    **options: Any,
) -> None:
    """`again` is the session's name and the flags that choose this cell, for rerun commands."""
    program, variables = prepare(request, cell)
    variables[handover.UNDER_NOX] = "1"
    if again:
        words = ["nox", "-s", again[0], "--", *again[1:], *request.environment_flags]
        variables[handover.COMMAND] = json.dumps(words)
    together.offer(program)
    # The long wait lets an interrupted run write its partial results.
    session.run(program, *arguments, env=variables, log=False, terminate_timeout=15, **options)


def prepare(request: Request, cell: Cell) -> tuple[Path, dict[str, str | None]]:
    """The cell's own `layercheck`, installed, and the variables to change when running it."""
    variables = VARIABLES | own_build.without_other_builds()
    if request.emulate:
        if cell.device_kind != "GPU":
            raise UsageError("--emulate emulates a GPU. Use `nox -s gpu`, or add --device GPU.")
        variables |= gpu.emulator_variables(
            {**os.environ, **variables}.get("LD_LIBRARY_PATH") or ""
        )
    folder = environments.for_cell(cell, request.openvino)
    own_build.require(folder, variables)
    return folder / "bin/layercheck", variables


def in_one_cell(session: nox.Session, request: Request, command: str) -> None:
    cell, again = request.cell(), ["fix"] * (command == "model")  # the command that `model` offers
    # Only the flags that were typed, since without --precision a model is checked as it ships.
    layercheck(session, request, cell, [command, *request.cell_flags, *request.rest], again)


def test_cell(session: nox.Session, request: Request, cell_name: str, tier: str) -> None:
    together.expect(cell_name)
    cell = next(cell for cell in ALL_CELLS if cell.name == cell_name)
    name = "gpu" if cell.device_kind == "GPU" else tier
    typed = request.cell(cell.device)
    wanted = typed.device
    if not wanted.startswith(cell.device):
        other = "precommit" if name == "gpu" else "gpu"
        raise UsageError(
            f"`nox -s {name}` runs on the {cell.device}. For {wanted}, use -s {other}."
        )
    cell = Cell(wanted, cell.precision, cell.frontend, typed.isa)
    # Cells that run side by side already use the cores.
    workers = ["-n", "0"] if session.parallel and (os.cpu_count() or 1) < 8 else []
    arguments = ["test", "--tier", tier, *workers, *cell.flags, *request.rest]
    # The session's name implies the device, unless it is one of several, such as GPU.1.
    again = [name, *(cell.flags if "." in wanted else cell.flags[2:])]
    layercheck(session, request, cell, arguments, again)


def tool(session: nox.Session, name: str, *arguments: str) -> None:
    """Runs a program of the development environment."""
    folder = environments.with_layercheck("dev", "dev") / "bin"
    path = os.pathsep.join([str(folder), os.environ.get("PATH", "")])
    session.log(" ".join([name, *arguments]))
    variables = VARIABLES | own_build.without_other_builds() | {"PATH": path}
    session.run(folder / name, *arguments, env=variables, log=False)
