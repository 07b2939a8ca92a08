"""The small library that tells which passes changed a graph, and can switch any of them off."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SKIP = "LAYERCHECK_SKIP"  # takes classes, as the compiler spells them
SOURCE = Path(__file__).with_name("switch.c")

_EVENT = re.compile(r"^layercheck (began|ended|changed) (pass|matcher) (\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class Change:
    """A pass that changed the graph itself, and not through the passes that it groups."""

    spelling: str  # of its class, as in N2ov4pass13ConvertDivideE
    step: int  # how many of a manager's passes had ended by then

    @property
    def name(self) -> str:
        return class_name(self.spelling)


def build(folder: Path) -> Path | None:
    """None where it cannot be had: there is no C compiler, or this is not Linux."""
    if sys.platform != "linux":
        return None
    library, compiler = folder / "switch.so", shlex.split(os.environ.get("CC") or "cc")
    flags = ["-shared", "-fPIC", "-fexceptions", "-o", str(library), str(SOURCE), "-ldl"]
    try:
        subprocess.run([*compiler, *flags], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return library


def changes(printed: str, first_step: int) -> Iterator[Change]:
    step, count = first_step, 0
    count_at_start: dict[str, int] = {}
    for event, kind, spelling in _EVENT.findall(printed):
        if event == "began":
            count_at_start[spelling] = count
            continue
        if event == "changed" and count == count_at_start[spelling]:
            count += 1
            yield Change(spelling, step)
        step += kind == "pass"


def unfinished(printed: str) -> str | None:
    """The name of the innermost pass that began and never ended."""
    running: list[str] = []
    for event, _, spelling in _EVENT.findall(printed):
        if event == "began":
            running.append(spelling)
        else:  # and with it those that threw an error which it caught
            while running and running.pop() != spelling:
                pass
    return class_name(running[-1]) if running else None


def class_name(spelling: str) -> str:
    """Each namespace, and then the class, is spelled as its length and its letters."""
    name, rest = spelling, spelling.lstrip("*NZ")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return name
