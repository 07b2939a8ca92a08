"""Which targets a change can affect."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from common.core.errors import MachineError, UsageError
from common.targets import inputs
from common.targets.workspace import HARNESS, Target

# These choose the installed builds, or how every target is run.
SHARED = (
    "requirements",
    "pyproject.toml",
    "noxfile.py",
    "layercheck.py",
    "entry",
    "common",
)


def changed_since(ref: str, root: Path) -> list[Path]:
    """Files that differ from the ref: committed, uncommitted or untracked."""
    top = _git(root, "rev-parse", "--show-toplevel")
    if top is None:
        raise UsageError(f"--changed-since needs a git checkout, and {root} is not in one.")
    commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        raise UsageError(f"git knows no commit {ref!r}. Check its spelling, or fetch it.")
    repository = Path(top.rstrip("\n"))
    tracked = _git(repository, "diff", "--name-only", "--no-renames", "-z", commit.strip(), "--")
    untracked = _git(repository, "ls-files", "--others", "--exclude-standard", "-z")
    if tracked is None or untracked is None:
        raise MachineError(f"git could not list the changes in {repository}. Try `git status`.")
    return [repository / name for name in (tracked + untracked).split("\0") if name]


def affects(paths: Iterable[Path], target: Target) -> bool:
    shared = [*HARNESS, *(target.folder.parents[1] / name for name in SHARED)]
    shared += inputs.others_failures(target)
    own = inputs.of(target)
    return any(
        any(inputs.covers(root, path) for root in shared) or own.include(path) for path in paths
    )


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise MachineError("--changed-since needs git. Install it.") from None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None
