"""`compare OLD NEW`: the same cases on two builds, and what changed between them."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from common.core import handover
from common.core.errors import Exit, UsageError
from common.sessions import environments, launch
from common.sessions.builds import RELEASE, Build
from common.sessions.request import Request, parse_known
from common.sessions.together import announce


def names_builds(typed: Sequence[str]) -> bool:
    """Whether these arguments start with a build, and not with a folder of results."""
    first = typed[0] if typed else "."
    path = Path(os.path.expanduser(first))
    if not path.exists():
        return bool(RELEASE.fullmatch(first))
    return path.suffix == ".whl" or any(path.glob("openvino-*.whl"))


def run(request: Request) -> int:
    builds, cell = request.rest[:2], request.cell()
    if len(builds) < 2 or any(build.startswith("-") for build in builds):
        usage = " ".join(handover.command("compare"))
        raise UsageError(f"Name two releases or wheels first: {usage} OLD NEW")
    ours, for_tests = parse_known(request.rest[2:], ["--out"], ["--all"])
    for build in builds:  # so that a wrong second one is found before any case runs
        environments.for_cell(cell, build)
    folders = [f"{ours.out or 'out'}/compare/{Build.parse(build).name}" for build in builds]
    again = [*handover.command("test", on_gpu=cell.device_kind == "GPU"), *cell.flags]
    for build, folder in zip(builds, folders, strict=True):
        announce(f"Running OpenVINO {build}")
        arguments = ["test", *cell.flags, *for_tests, "--out", folder]
        side = replace(request, openvino=build)
        code = launch.call(side, cell, arguments, again, stdout=subprocess.DEVNULL)
        if code not in (Exit.PASSED, Exit.FAILED):
            return code
    sides = (f"{folder}/{cell.name}" for folder in folders)
    return launch.call(side, cell, ["compare", "--last-run", *["--all"] * ours.all, *sides])
