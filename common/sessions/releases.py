"""The builds that `bisect` searches, oldest first: published releases, or a folder's wheels."""

import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from common.core.errors import MachineError, UsageError
from common.sessions.builds import fitting_wheels, require_supported
from common.sessions.environments import uv
from common.sessions.together import announce

Span = tuple[Version, Version]


@dataclass(frozen=True)
class Release:
    name: str
    openvino: str  # as --openvino takes it


def span(old: str, new: str) -> Span:
    """The two ends, in whichever order they were typed."""
    try:
        first, last = sorted([Version(old), Version(new)])
    except InvalidVersion:
        raise UsageError(
            f"{old!r} and {new!r} must both be release numbers, such as 2025.0.0 and 2026.5.1."
        ) from None
    require_supported(str(first))
    return first, last


def published(ends: Span) -> list[Release]:
    """uv cannot list a package's releases, so it is asked again and again for one more."""
    found: list[Version] = []
    while more := _others(ends, found):
        found = sorted([*found, *more], reverse=True)
    for end in (end for end in ends if end not in found):
        between = f"Between the two it has {', '.join(map(str, found[::-1])) or 'none'}."
        raise UsageError(f"The package index has no OpenVINO {end}. {between}")
    return [Release(str(version), str(version)) for version in reversed(found)]


def in_folder(typed: str, ends: Span | None = None) -> list[Release]:
    """The wheels at any depth, by version, then by build number, then by path."""
    folder = Path(os.path.expanduser(typed)).resolve()
    if not folder.is_dir():
        raise UsageError(f"{typed} is no folder of wheels. Give one, or two release numbers.")
    wheels = fitting_wheels(folder.rglob("openvino-*.whl"), "openvino")
    if wheels and not ends:
        oldest, _, path = wheels[0]
        require_supported(str(oldest), f"Remove {path}, or name two releases too.")
    neighbours = Counter(path.parent for *_, path in wheels)
    # A build that has a folder to itself may have its tokenizers there too.
    places = {path: path if neighbours[path.parent] > 1 else path.parent for *_, path in wheels}
    return [
        Release(str(path.relative_to(folder)), str(places[path]))
        for version, _, path in wheels
        if not ends or ends[0] <= version <= ends[1]
    ]


def _others(ends: Span, found: list[Version]) -> set[Version]:
    """Pre-releases count, and so do yanked releases, which uv names only to refuse them."""
    wanted = SpecifierSet(",".join([f">={ends[0]},<={ends[1]}", *(f"!={v}" for v in found)]))
    is_solved, said = _ask(str(wanted))
    if not (is_solved or "yanked" in said):
        return set()
    named = re.findall(r"\bopenvino[<>=!]\S*", said)
    numbers = {Version(text) for each in named for text in re.findall(r"\d[\w.]*\w", each)}
    fitting = wanted.filter(numbers, prereleases=True)
    more = {version for version in fitting if is_solved or _ask(f"=={version}")[0]}
    if not more:
        announce(f"Passing over yanked releases that uv does not name. {said}")
    return more


def _ask(specifier: str) -> tuple[bool, str]:
    """For any platform and Python, so that one which will not install here is still named."""
    command = ["pip", "compile", "-", "--no-deps", "--universal", "--python-version=3.10"]
    flags = ["--prerelease=allow", "--python", sys.executable, "--no-python-downloads"]
    try:
        return True, uv(*command, *flags, stdin=f"openvino{specifier}")
    except MachineError as error:
        if "No solution found" in str(error):
            return False, str(error)
        raise
