"""Refuses an op's code a file that is in none of its keys, as Bazel's sandbox would.

It sees what Python opens. What native code or another process reads must be declared unprompted.
"""

import functools
import inspect
import os
import sys
import time
from pathlib import Path
from typing import Any

from common.core.errors import BuildError
from common.core.layout import package_folder
from common.targets import inputs
from common.targets.workspace import HARNESS, intact_test_target, op_names

_HARNESS = tuple(f"{root}/" if root.is_dir() else str(root) for root in HARNESS)
_LIBRARIES = (*inputs.installed_folders(), f"{sys.prefix}/bin/", "<")
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/")
_STARTED = time.time()


@functools.cache
def refuse() -> None:
    """Holds for the rest of this process."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_WRONLY:
        return
    name = _source(_absolute(os.fsdecode(arguments[0])))
    if name.startswith((*_HARNESS, *_LIBRARIES, *_SYSTEM)) or "ops" not in sys.modules:
        return
    if reader := _reader():
        ops_folder = Path(next(iter(getattr(sys.modules["ops"], "__path__", ())), ""))
        _judge(reader, Path(name), ops_folder)


def _reader() -> Path | None:
    """The source file whose code is opening a file, past any library. None for the harness."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    while frame and not frame.f_code.co_filename.startswith(_HARNESS):
        if not frame.f_code.co_filename.startswith(_LIBRARIES):
            return Path(frame.f_code.co_filename)
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename[0] != "<":
            break  # a package reads its own settings as it is imported
        frame = frame.f_back
    return None


def _absolute(name: str) -> str:
    return os.path.abspath(name)  # noqa: PTH100 (links must stay links)


def _source(name: str) -> str:
    """Reading bytecode counts as reading its source, wherever PYTHONPYCACHEPREFIX puts it."""
    if not name.endswith(".pyc"):
        return name
    folder, _, file = name.rpartition("/")
    prefix = _absolute(sys.pycache_prefix).rstrip("/") if sys.pycache_prefix else None
    if prefix is not None and name.startswith(f"{prefix}/"):
        return f"{folder.removeprefix(prefix)}/{file.partition('.')[0]}.py"
    if folder.endswith("/__pycache__"):
        return f"{folder.removesuffix('__pycache__')}{file.partition('.')[0]}.py"
    return name


def _judge(reader: Path, path: Path, ops_folder: Path) -> None:
    root = ops_folder.parent
    if path.is_relative_to(root):
        if not inputs.covers(root, path, docs=True):
            return
        fix = f'Add "//{path.relative_to(root)}" to the deps in its BUILD.toml.'
    elif path.is_file() and path.stat().st_ctime < _STARTED:  # so it is no scratch file
        fix = "Put the file, or a link to it, in the op's folder."
    else:
        return
    for op, declared in _users(reader, ops_folder).items():
        if not declared.include(path):
            raise BuildError(f"{op} reads {path}, which is an undeclared dependency. {fix}")


@functools.cache
def _users(reader: Path, ops_folder: Path) -> dict[str, inputs.Inputs]:
    """A shared module runs once in a process, so it reads for every op that imports it."""
    names, users = op_names(ops_folder), {}
    folders = {op: package_folder(ops_folder, op) for op in names}
    for op in [op for op in names if reader.is_relative_to(folders[op])] or names:
        found = _declared(folders[op])
        is_bench = reader.name == f"bench_{op}.py"  # no timing is cached
        if found and reader in found.files and not is_bench:
            users[op] = found
    return users


@functools.cache  # a library that is not installed, such as a source build, has many readers
def _declared(folder: Path) -> inputs.Inputs | None:
    target = intact_test_target(folder)
    return inputs.of(target) if target else None
