"""How `layercheck test` calls pytest, and the command that a user would type to do it again."""

import argparse
import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from common.core import handover
from common.core.cell import Cell
from common.targets import inputs
from common.targets.keys import usable_cores
from common.targets.workspace import Target


@dataclass(frozen=True)
class Plan:
    root: Path  # pytest runs here, and test ids are relative to it
    arguments: list[str]
    tier: str | None


def for_targets(targets: list[Target], args: argparse.Namespace, cell: Cell) -> Plan:
    # A second worker pays for its start only on a long run. With Model Optimizer, which brings
    # TensorFlow, or with a GPU, it would take the cell over its memory limit.
    long_run = (len(targets) > 1 or args.tier == "nightly") and not 0 < len(args.case) < 30
    light = not cell.frontend.loads_tensorflow and cell.device == "CPU"
    workers = 2 if long_run and light and usable_cores() > 1 else 0
    root = targets[0].folder.parents[1]
    folders = [str(target.folder) for target in targets]
    shipped = _folders_to_ship(targets, root) if args.tx else []
    arguments = [*folders, "--noconftest", *_shared_arguments(args, workers, shipped)]
    return Plan(root, arguments, args.tier or "precommit")


def for_paths(paths: list[str], args: argparse.Namespace) -> Plan:
    files = [file_of(path) for path in paths]
    folders = [file if file.is_dir() else file.parent for file in files]
    root = Path(os.path.commonpath(folders))
    root = Path.cwd() if root.is_relative_to(Path.cwd()) else root
    if args.tx and root in folders:  # a worker gets each folder by name, so it needs one
        root = root.parent
    named = [
        f"{file}{''.join(path.partition('::')[1:])}"
        for file, path in zip(files, paths, strict=True)
    ]
    shipped = sorted({file.relative_to(root).parts[0] for file in files}) if args.tx else []
    # These tests run TensorFlow themselves. In a worker, a crash there costs one test.
    neighbours = shlex.join(sorted({str(folder) for folder in folders}))  # which the files import
    arguments = [
        *named,
        f"--override-ini=pythonpath={neighbours}",
        *_shared_arguments(args, 1, shipped),
    ]
    return Plan(root, arguments, args.tier)


def file_of(path: str) -> Path:
    return Path(os.path.expanduser(path.partition("::")[0])).resolve()


def rerun_command(cell: Cell) -> list[str]:
    given = os.environ.get(handover.COMMAND)
    return list(json.loads(given)) if given else ["layercheck", "test", *cell.flags]


def _folders_to_ship(targets: list[Target], root: Path) -> list[str]:
    """The top-level folders that hold these targets' files, for a remote worker."""
    files = {file for target in targets for file in inputs.of(target).files}
    return sorted({file.relative_to(root).parts[0] for file in files if file.is_relative_to(root)})


def _shared_arguments(args: argparse.Namespace, workers: int, shipped: list[str]) -> list[str]:
    arguments = [f"-k={args.keyword}"] if args.keyword else []
    arguments.append("--max-worker-restart=1000")
    if not args.tx:
        return [*arguments, f"--numprocesses={workers if args.workers is None else args.workers}"]
    local = usable_cores() if args.workers == "auto" else int(args.workers or 0)
    specs = [*args.tx, *["popen"] * local]
    return [
        *arguments,
        "--dist=load",
        *(f"--tx={spec}" for spec in specs),
        *(f"--rsyncdir={folder}" for folder in shipped),
    ]
