"""Which targets a change can affect."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Difference:
    """The files that differ from a commit, whether or not the change is committed."""

    repository: Path
    commit: str
    tracked: list[Path]
    untracked: list[Path]

    @classmethod
    def since(cls, ref: str, root: Path) -> "Difference":
        top = _git(root, "rev-parse", "--show-toplevel")
        if top is None:
            raise UsageError(f"--changed-since needs a git checkout, and {root} is not in one.")
        found = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if found is None:
            raise UsageError(f"git knows no commit {ref!r}. Check its spelling, or fetch it.")
        repository, commit = Path(top.rstrip("\n")), found.strip()

        def listed(*arguments: str) -> list[Path]:
            if (names := _git(repository, *arguments)) is None:
                raise MachineError(
                    f"git cannot list the changes in {repository}. Try `git status`."
                )
            return [repository / name for name in names.split("\0") if name]

        tracked = listed("diff", "--name-only", "--no-renames", "-z", commit, "--")
        untracked = listed("ls-files", "--others", "--exclude-standard", "-z")
        return cls(repository, commit, tracked, untracked)

    def before(self, file: Path) -> str | None:
        """Its text at the commit, which is empty for a new file. None if git cannot give it."""
        name = file.relative_to(self.repository).as_posix()
        if _git(self.repository, "ls-tree", self.commit, "--", name) == "":
            return ""
        return _git(self.repository, "cat-file", "blob", f"{self.commit}:{name}")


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
