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
_USUAL_NAMESPACE = re.compile(
    r"ov|pass|frontend|tensorflow\w*|intel_\w+|snippets|low_precision|transpose_sinking|_GLOBAL_\w+"
)


@dataclass(frozen=True)
class ActivePass:
    """A pass that changed the graph itself, and not through the passes that it groups."""

    spelling: str  # of its class, as in N2ov4pass13ConvertDivideE
    step: int  # how many of a manager's passes had ended by then

    @property
    def name(self) -> str:
        return class_name(self.spelling)

    @property
    def is_a_plugins(self) -> bool:
        return bool(re.search("intel_[cg]pu|snippets", self.spelling))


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


def changes(printed: str, first_step: int) -> Iterator[ActivePass]:
    step, count = first_step, 0
    count_at_start: dict[str, int] = {}
    for event, kind, spelling in _EVENT.findall(printed):
        if event == "began":
            count_at_start[spelling] = count
            continue
        if event == "changed" and count == count_at_start[spelling]:
            count += 1
            yield ActivePass(spelling, step)
        step += kind == "pass"


def unfinished(printed: str) -> ActivePass | None:
    """The pass that began last and never ended, unless it is a group or only validates."""
    event, _, spelling = [("", "", ""), *_EVENT.findall(printed)][-1]
    change = ActivePass(spelling, sys.maxsize)
    return change if event == "began" and change.name != "Validate" else None


def class_name(spelling: str) -> str:
    """Each namespace, and then the class, is spelled as its length and its letters."""
    names, rest = [], spelling.lstrip("*NZ")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        names.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(name for name in names if not _USUAL_NAMESPACE.fullmatch(name)) or spelling
