"""Several cells as one run: progress while Nox holds their output back, then one table."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from common.core.handover import RUN_FOLDER
from common.core.text import one_line


def gather(at_the_end: Callable[[Callable[[], object]], object] = atexit.register) -> None:
    """Call before any cell runs. The Nox processes of the cells inherit the first one's folder."""
    if RUN_FOLDER in os.environ:
        return
    folder = Path(tempfile.mkdtemp(prefix="layercheck-run-"))
    os.environ[RUN_FOLDER] = str(folder)
    at_the_end(lambda: _finish(folder))
    if not sys.stdout.isatty():  # on a terminal, Nox shows each session's last line itself
        (folder / "progress").touch()
        progress = (folder / "progress").open("rb", buffering=0)
        threading.Thread(target=_relay, args=[progress], daemon=True).start()
        at_the_end(lambda: os.write(2, progress.read()))  # what came after its last look


def announce(text: str) -> None:
    """Says something that should be seen before the session ends."""
    progress = Path(os.environ.get(RUN_FOLDER, os.devnull), "progress")
    if progress.exists():
        with progress.open("a") as file:
            print(one_line(text), file=file)
    else:
        print(one_line(text), file=sys.stderr, flush=True)


def offer(program: Path) -> None:
    """Names a `layercheck` that can print the table, which Nox's own environment cannot."""
    if folder := os.environ.get(RUN_FOLDER):
        Path(folder, f"{os.getpid()}.program").write_text(str(program))


def expect(cell_name: str) -> None:
    """Until the cell leaves its results here, an empty file has the table call it interrupted."""
    if folder := os.environ.get(RUN_FOLDER):
        Path(folder, cell_name).mkdir(exist_ok=True)
        Path(folder, cell_name, "results.json").touch()


def _relay(progress: BinaryIO) -> None:
    while True:
        os.write(2, progress.read())
        time.sleep(0.2)


def _finish(folder: Path) -> None:
    programs = [path.read_text() for path in folder.glob("*.program")]
    if programs and any(path.stat().st_size for path in folder.glob("*/results.json")):
        subprocess.run([programs[0], "table", folder], check=False)
    shutil.rmtree(folder, ignore_errors=True)
