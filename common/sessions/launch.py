"""Running the command line from a session, in the right environment."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from common.core import handover
from common.core.cell import ALL_CELLS, Cell
from common.core.errors import Exit, LayercheckError, UsageError
from common.core.text import one_line
from common.sessions import environments, gpu, own_build, together
from common.sessions.request import Request

if TYPE_CHECKING:  # the `layercheck` command comes here too, and has no Nox
    from nox import Session

# uv writes no bytecode, and without any each import of TensorFlow takes twice as long.
VARIABLES: dict[str, str | None] = {"PYTHONDONTWRITEBYTECODE": None, **handover.NO_TELEMETRY}
GRACE = 15  # seconds, in which an interrupted run writes its partial results


@contextlib.contextmanager
def requested(session: "Session") -> Iterator[Request]:
    """The session's arguments. Paths mean what they did where Nox was typed; errors are a line."""
    os.environ[handover.UNDER_NOX] = "1"
    try:
        moved = Path(session.invoked_from) != Path.cwd()
        with session.chdir(session.invoked_from) if moved else contextlib.nullcontext():
            yield Request.parse(session.posargs)
    except (LayercheckError, OSError) as error:
        session.error(one_line(str(error)))


def layercheck(
    session: "Session",
    request: Request,
    cell: Cell,
    arguments: Sequence[str],
    again: Sequence[str] = (),
) -> None:
    """`again` is the session's name and the flags that choose this cell, for rerun commands."""
    program, variables = prepare(request, cell)
    variables[handover.UNDER_NOX] = "1"
    if again:
        words = ["nox", "-s", again[0], "--", *again[1:], *request.environment_flags]
        variables[handover.COMMAND] = json.dumps(words)
    together.offer(program)
    session.run(program, *arguments, env=variables, log=False, terminate_timeout=GRACE)


def call(
    request: Request, cell: Cell, arguments: Sequence[str], again: Sequence[str] = (),
    **options: Any,
) -> int:  # fmt: skip
    """Likewise without Nox, and returns the exit code. `again` starts a rerun command."""
    program, variables = prepare(request, cell)
    if again:
        variables[handover.COMMAND] = json.dumps([*again, *request.environment_flags])
    together.offer(program)
    with subprocess.Popen([program, *arguments], env=environment(variables), **options) as process:
        try:
            code = process.wait()
        except KeyboardInterrupt:
            process.terminate()
            process.wait(GRACE)
            raise
    if code == Exit.INTERRUPTED:
        raise KeyboardInterrupt
    return code if code >= 0 else Exit.ENVIRONMENT


def environment(variables: Mapping[str, str | None]) -> dict[str, str]:
    """This process's own, with these changes."""
    return {name: value for name, value in {**os.environ, **variables}.items() if value is not None}


def prepare(request: Request, cell: Cell) -> tuple[Path, dict[str, str | None]]:
    """The cell's own `layercheck`, installed, and the variables to change when running it."""
    variables = VARIABLES | ({} if request.own_program else own_build.without_other_builds())
    if request.emulate:
        if cell.device_kind != "GPU":
            raise UsageError("--emulate emulates a GPU. Add --device GPU.")
        variables |= gpu.emulator_variables(
            {**os.environ, **variables}.get("LD_LIBRARY_PATH") or ""
        )
    if request.own_program:
        return Path(request.own_program).absolute(), variables
    folder = environments.for_cell(cell, request.openvino)
    own_build.require(folder, variables)
    return folder / "bin/layercheck", variables


def in_one_cell(session: "Session", request: Request, command: str) -> None:
    cell, again = request.cell(), ["fix"] * (command == "model")  # the command that `model` offers
    # Only the flags that were typed, since without --precision a model is checked as it ships.
    layercheck(session, request, cell, [command, *request.cell_flags, *request.rest], again)


def test_cell(session: "Session", request: Request, cell_name: str, tier: str) -> None:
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


def tool(session: "Session", name: str, *arguments: str) -> None:
    """Runs a program of the development environment."""
    folder = environments.with_layercheck("dev", "dev") / "bin"
    path = os.pathsep.join([str(folder), os.environ.get("PATH", "")])
    session.log(" ".join([name, *arguments]))
    variables = VARIABLES | own_build.without_other_builds() | {"PATH": path}
    variables[handover.UNDER_NOX] = None  # a test that types `layercheck` is not in a session
    session.run(folder / name, *arguments, env=variables, log=False)
