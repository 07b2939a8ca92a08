"""Virtual environments, in .nox/ or the user's cache. Nox would reuse one unchecked."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from common.core.cell import Cell
from common.core.errors import MachineError
from common.core.layout import FROM_WHEEL, INSTALL_ROOT
from common.sessions import mirror
from common.sessions.builds import Build
from common.sessions.together import announce

ROOT = INSTALL_ROOT
REQUIREMENTS = ROOT / "requirements"
NEWEST_PYTHON = (3, 14)


def for_cell(cell: Cell, openvino: str | None = None) -> Path:
    if sys.version_info[:2] > cell.frontend.last_python:
        raise MachineError(
            f"The {cell.frontend} frontend needs Python 3.10 to 3.{cell.frontend.last_python[1]}, "
            f"not 3.{sys.version_info.minor}. "
            "Use an older Python, or add `--frontend new`."
        )
    build = None if openvino is None else Build.parse(openvino)
    name = f"{cell.name}-openvino-{build.name}" if build else cell.name
    return with_layercheck(name, cell.frontend.stack, build)


def with_layercheck(name: str, stack: str, build: Build | None = None) -> Path:
    if sys.version_info[:2] > NEWEST_PYTHON:
        raise MachineError(
            f"The pinned TensorFlow has no build for Python 3.{sys.version_info.minor}. "
            f"Use Python 3.10 to 3.{NEWEST_PYTHON[1]}."
        )
    pins = (REQUIREMENTS / f"{stack}.txt").read_text().splitlines()
    if sys.version_info >= (3, 14):  # TensorFlow's wheel for it asks for another h5py than the rest
        pins = ["h5py==3.15.1" if pin.startswith("h5py==") else pin for pin in pins]
    if build:
        pins = [pin for pin in pins if not pin.startswith("openvino")]

    def install(folder: Path) -> None:
        if build:  # first, so that a wrong number costs a second
            _install_build(folder, build)
        uv("pip", "install", "--python", folder, "--requirements=-", stdin="\n".join(pins))
        if build:  # again, in case the pins moved NumPy out of its range
            uv("pip", "install", "--python", folder, build.openvino)
        if FROM_WHEEL:
            _link_to_this_installation(folder)
        else:
            uv("pip", "install", "--python", folder, "--no-deps", "--editable", ROOT)

    project = "" if FROM_WHEEL else (ROOT / "pyproject.toml").read_text()
    return refreshed(name, [pins, project, build], install)


def _link_to_this_installation(folder: Path) -> None:
    """A wheel cannot be installed again from its unpacked files."""
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "layercheck").symlink_to(ROOT.with_name("layercheck"))
    start = shlex.join([str(folder / "bin/python"), str(ROOT / "layercheck.py")])
    (folder / "bin/layercheck").write_text(f'#!/bin/sh\nexec {start} "$@"\n')
    (folder / "bin/layercheck").chmod(0o755)


def _home() -> Path:
    """Each installation has its own, since an environment links to one."""
    if not FROM_WHEEL:
        return ROOT / ".nox"
    from platformdirs import user_cache_path

    own = hashlib.sha256(bytes(ROOT)).hexdigest()[:8]
    return user_cache_path("layercheck") / "environments" / own


def refreshed(name: str, recipe: object, install: Callable[[Path], None]) -> Path:
    """The environment's folder, made anew whenever its recipe differs from the last one."""
    folder = _home() / name
    stamp = folder / "layercheck-recipe"
    wanted = hashlib.sha256(
        ascii([recipe, sys.version, sys.base_prefix, ROOT]).encode()
    ).hexdigest()
    with FileLock(_home() / f"{name}.lock"):
        if not (stamp.is_file() and stamp.read_text() == wanted + _openvino_in(folder)):
            announce(f"Installing {folder if FROM_WHEEL else folder.relative_to(ROOT)}")
            shutil.rmtree(folder, ignore_errors=True)
            try:
                uv("venv", "--no-project", "--python", sys.executable, folder)
                install(folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            stamp.write_text(wanted + _openvino_in(folder))
    return folder


def _openvino_in(folder: Path) -> str:
    """Changes if someone installs another build into the environment."""
    records = sorted(folder.glob("lib/*/site-packages/openvino-*.dist-info/RECORD"))
    return hashlib.sha256(b"".join(record.read_bytes() for record in records)).hexdigest()


def uv(*arguments: str | Path, stdin: str = "") -> str:
    pips = mirror.from_pip()
    flags = ["--no-index"] if pips.no_index and arguments[0] == "pip" else []
    done = subprocess.run(
        [_find_uv(), "--quiet", *arguments, *flags],
        env=os.environ | pips.variables,
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise MachineError(f"uv says: {pips.hide_credentials(' '.join(done.stderr.split()))}")
    return done.stdout


def _find_uv() -> str:
    if found := shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv"):
        return found
    raise MachineError("Other builds are installed with uv. Run: pip install uv")


def _install_build(folder: Path, build: Build) -> None:
    # uv would take a rebuilt wheel of the same name from its cache.
    install = ["pip", "install", "--python", str(folder), *["--no-cache"] * bool(build.digest)]
    try:
        uv(*install, build.openvino)
    except MachineError as error:
        raise MachineError(
            f"Cannot install {build.openvino}. Check that it is built for this Python. {error}"
        ) from None
    try:
        uv(*install, "--no-deps", build.tokenizers)
    except MachineError as error:
        if "No solution found" not in str(error):  # a fault of the network must not last as a skip
            raise
        announce(f"No openvino-tokenizers goes with {build.name}, so string cases will be skipped.")
