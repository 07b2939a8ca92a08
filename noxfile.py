"""Each session makes its environment and calls the command line with the arguments after `--`."""

import os
import signal
import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).parent))

from common.core.cell import Cell
from common.core.errors import LayercheckError, MachineError, UsageError
from common.core.frontend import LEGACY
from common.core.text import one_line
from common.sessions import bisect as bisecting
from common.sessions import comparing, environments, launch, together
from common.sessions import gpu as gpus
from common.sessions.request import NoxFlags, Request

nox.needs_version = ">=2026.10.20"
nox.options.default_venv_backend = "none"  # common/sessions/environments.py makes them
nox.options.sessions = ["precommit"]
signal.signal(signal.SIGTERM, signal.default_int_handler)  # Nox stops its children on Ctrl-C only

# Cells that the flags leave out are never declared, because a skipped session would exit 0.
_split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
try:
    TYPED = Request.parse(sys.argv[_split + 1 :])
except LayercheckError as error:
    sys.exit(one_line(f"error: {error}"))
CPU_CELLS, GPU_CELLS = (
    [nox.param(cell.name, id=cell.name) for cell in TYPED.cells(device)]
    for device in ("CPU", "GPU")
)

NOX_FLAGS = NoxFlags.parse(sys.argv[1:_split], default_session="precommit")
_usable_gpu = "gpu" in NOX_FLAGS.sessions and (TYPED.emulate or not gpus.why_absent())
if len(CPU_CELLS) > 1 and (NOX_FLAGS.sessions & {"precommit", "nightly"} or _usable_gpu):
    nox.options.parallel = min(len(CPU_CELLS), os.cpu_count() or 1)
if nox.options.parallel or NOX_FLAGS.parallel:
    together.gather()


@nox.session(allow_parallel=True)
@nox.parametrize("cell", CPU_CELLS)
def precommit(session: nox.Session, cell: str) -> None:
    """Check the quick tier of every op on the CPU."""
    with launch.requested(session) as request:
        launch.test_cell(session, request, cell, "precommit")


@nox.session(allow_parallel=True)
@nox.parametrize("cell", CPU_CELLS)
def nightly(session: nox.Session, cell: str) -> None:
    """Check every case of every op on the CPU."""
    with launch.requested(session) as request:
        launch.test_cell(session, request, cell, "nightly")


@nox.session(allow_parallel=True)
@nox.parametrize("cell", GPU_CELLS)
def gpu(session: nox.Session, cell: str) -> None:
    """Check the GPU plugin. Takes --emulate, --require-gpu and --tier nightly."""
    with launch.requested(session) as request:
        request.cell("GPU")  # a flag that no GPU takes is an error, and not a skip
        if not request.emulate and (absence := gpus.why_absent()):
            told_already = "gpu" in NOX_FLAGS.sessions and cell != TYPED.cells("GPU")[0].name
            reason = "No GPU." if told_already else f"{absence} {gpus.DRIVER_HELP}"
            if request.require_gpu:
                raise MachineError(reason)
            session.skip(reason.removesuffix("."))
        launch.test_cell(session, request, cell, "precommit")


@nox.session
def bench(session: nox.Session) -> None:
    """Time OpenVINO against TensorFlow and NumPy."""
    with launch.requested(session) as request:
        if request.emulate:
            raise UsageError("An emulated GPU's times say nothing of a real one. Drop --emulate.")
        launch.in_one_cell(session, request, "bench")


@nox.session
def upstream(session: nox.Session) -> None:
    """Run OpenVINO's own layer test files: nox -s upstream -- PATH."""
    with launch.requested(session) as request:
        if not request.rest:
            raise UsageError("Name a test file or folder: nox -s upstream -- PATH")
        flags = request.cell_flags  # only those that were typed, since TFLite files need none
        arguments = ["test", *flags, *request.rest]
        launch.layercheck(session, request, request.cell(), arguments, again=["upstream", *flags])


@nox.session
def explore(session: nox.Session) -> None:
    """Search for new disagreements: nox -s explore -- OP --minutes 2, or -- --graphs."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "explore")


@nox.session
def mutate(session: nox.Session) -> None:
    """Plant faults, and list those that an op's cases let through: nox -s mutate -- OP."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "mutate")


@nox.session
def model(session: nox.Session) -> None:
    """Check a model of your own: nox -s model -- PATH."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "model")


@nox.session
def fix(session: nox.Session) -> None:
    """Write an IR of your model that is right: nox -s fix -- PATH --to FILE.xml."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "fix")


@nox.session
def blame(session: nox.Session) -> None:
    """Find the part of OpenVINO at fault: nox -s blame -- CASE_OR_FOLDER."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "blame")


@nox.session
def defects(session: nox.Session) -> None:
    """List what OpenVINO gets wrong, the most harmful first: nox -s defects -- --top 10."""
    with launch.requested(session) as request:
        launch.in_one_cell(session, request, "defects")


@nox.session
def compare(session: nox.Session) -> None:
    """List what changed between two builds: nox -s compare -- OLD NEW."""
    with launch.requested(session) as request:
        if code := comparing.run(request):
            session.error(f"layercheck ended with exit code {code}")


@nox.session
def bisect(session: nox.Session) -> None:
    """Name the release that fixed or broke it: nox -s bisect -- FOLDER_OR_CASE OLD NEW."""
    with launch.requested(session) as request:
        bisecting.run(request)


@nox.session
def accept(session: nox.Session) -> None:
    """Write what the last run did into your own file: nox -s accept -- --expect FILE."""
    with launch.requested(session) as request:
        launch.layercheck(session, request, request.cell(), ["accept", *request.rest])


@nox.session
def report(session: nox.Session) -> None:
    """Turn out/, or the folders given, into out/report.html."""
    with launch.requested(session) as request:
        launch.layercheck(session, request, request.cell(), ["report", *request.rest])


@nox.session
def layercheck(session: nox.Session) -> None:
    """Run any command in a cell's environment: nox -s layercheck -- query --cases."""
    with launch.requested(session) as request:
        launch.layercheck(session, request, request.cell(), [*request.rest, *request.cell_flags])


@nox.session
def tests(session: nox.Session) -> None:
    """Run the harness's own tests."""
    with launch.requested(session) as request:
        if request.openvino:
            raise UsageError("The harness's tests expect the pinned OpenVINO. Drop --openvino.")
        if sys.version_info[:2] <= LEGACY.last_python:
            environments.for_cell(Cell(frontend=LEGACY))  # some tests run in it
        launch.tool(session, "pytest", "--numprocesses=2", *request.rest)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff, mypy and import-linter."""
    with launch.requested(session):
        launch.tool(session, "ruff", "check")
        launch.tool(session, "ruff", "format", "--check")
        launch.tool(session, "mypy")
        launch.tool(session, "lint-imports")
