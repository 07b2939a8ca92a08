"""What the sessions do, for the `layercheck` command itself: other builds, and several cells."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import replace

from common.core.errors import Exit, UsageError
from common.sessions import bisect, comparing, launch, together
from common.sessions.request import Request, parse_known


def run(name: str, typed: Sequence[str]) -> int:
    """`name` is the command, and `typed` are its arguments."""
    requests = _requests(typed)
    if len(requests) > 1 and name != "test":
        raise UsageError(f"{name} takes one precision and one frontend. Run it once for each.")
    request = requests[0]
    if name == "bisect":
        bisect.run(request)
        return Exit.PASSED
    if name == "compare" and comparing.names_builds(request.rest):
        return comparing.run(request)
    if len(requests) == 1:
        return _in_cell(name, request)
    with contextlib.ExitStack() as ending:
        together.gather(ending.callback)
        for each in requests:
            together.expect(each.cell().name)
        codes = [_in_cell(name, each) for each in requests]
    return next(filter(None, codes), Exit.PASSED)


def _requests(typed: Sequence[str]) -> list[Request]:
    """One for each cell, since --precision and --frontend may be lists."""
    lists, rest = parse_known(typed, ["--precision", "--frontend"], [])
    cells = (
        Request.parse([*precision, *frontend, *rest])
        for frontend in _each("--frontend", lists.frontend)
        for precision in _each("--precision", lists.precision)
    )
    return list({request.cell(): request for request in cells}.values())


def _each(flag: str, listed: str | None) -> list[list[str]]:
    return [[]] if listed is None else [[f"{flag}={word}"] for word in listed.strip(",").split(",")]


def _in_cell(name: str, request: Request) -> int:
    # Unless another build is named, the one to check is the one that is installed here.
    request = replace(request, own_program=None if request.is_installed_apart else sys.argv[0])
    cell, arguments = request.cell(), [name, *request.cell_flags, *request.rest]
    again = ["test", *request.cell_flags] if name == "test" else ["fix"]  # which `model` offers
    return launch.call(request, cell, arguments, ["layercheck", *again])
