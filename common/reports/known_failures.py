"""The known failures in Markdown: a short ranked index, and a page for each family of ops."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from common.core import layout
from common.core.cell import ALL_CELLS, Cell
from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.errors import UsageError
from common.core.files import write_atomically
from common.reports import defect_text
from common.reports.defects import Defect, Defects, by_cause
from common.reports.markdown import escaped
from common.reports.recorded import Recorded, symptom
from common.reports.support import OUTCOMES
from common.reports.terminal import printable
from common.targets.workspace import Target

INDEX, FOLDER = "known-failures.md", "known-failures"
TOP = 30
MAX_CAUSES = 45  # on one page
SHARED = {layout.OPS: "Causes that cross ops", layout.PATTERNS: "Causes that cross patterns"}
MARK = "<!-- Made by `layercheck defects --write-docs docs` from the known_failures.toml files. -->"
START = ("nox", "-s", "defects", "--")

INTRODUCTION = """\
# Known failures

What OpenVINO is known to get wrong. [`layercheck defects`](defects.md) ranks and filters the same list for your build,
and explains the order. `layercheck query --known-failures OP` has all that bears on one op.

A *defect* is a wrong answer, a crash, or the refusal of a valid graph by a rule that is meant to take it. A *limitation*
is something that OpenVINO does not set out to do. A *cell* is a device, precision and frontend, so `cpu-*-new` is the CPU
with the new frontend. A *witness* is the tiny case that shows one failure."""  # noqa: E501

Chapters = dict[str, list[list[Defect]]]  # by a page's title, its causes, each with its entries


def pages(targets: Sequence[Target], entries: Sequence[Recorded]) -> dict[str, str]:
    """By their paths in the folder of the docs."""
    ranked = Defects(entries).ranked
    chapters = _chapters(targets, ranked)
    found = {INDEX: _index(chapters, ranked)}
    for title, causes in chapters.items():
        back = f"The most harmful come first. The [index](../{INDEX}) explains the words."
        found[_path(title)] = "\n\n".join([f"# {escaped(title)}", back, *_sections(causes)])
    return {path: f"{MARK}\n{text}\n" for path, text in found.items()}


def one_page(targets: Sequence[Target], entries: Sequence[Recorded]) -> str:
    chapters = _chapters(targets, Defects(entries).ranked)
    parts = [INTRODUCTION, _totals([cause for causes in chapters.values() for cause in causes])]
    for title, causes in chapters.items():
        parts += [f"# {escaped(title)}", *_sections(causes)]
    return "\n\n".join(parts)


def write(folder: Path, made: Mapping[str, str]) -> None:
    """Removes the pages of ours that are no longer made, and replaces no one else's."""
    for path in (folder / name for name in made):
        if os.path.lexists(path) and not _is_ours(path):
            raise UsageError(f"layercheck did not write {path}. Move it, or name another folder.")
    for path in folder.glob(f"{FOLDER}/*.md"):
        if f"{FOLDER}/{path.name}" not in made and _is_ours(path):
            path.unlink()
    for name, text in made.items():
        write_atomically(folder / name, text.encode())


def _is_ours(path: Path) -> bool:
    """Older releases wrote the index with no mark."""
    return path.is_file() and path.read_bytes().startswith(
        (MARK.encode(), b"# Known failures\n\nWhat OpenVINO is")
    )


def _chapters(targets: Sequence[Target], ranked: Sequence[Defect]) -> Chapters:
    """A cause lies with its most harmful entry. Those of a frontend that has ended lie apart."""
    by_name = {target.op: target for target in targets}
    homes = (None, *by_name)
    chapters = defaultdict(list)
    for cause in by_cause(d for d in ranked if d.recorded and d.recorded.package in homes):
        first = _recorded(cause[0])
        title = _family(by_name[first.package]) if first.package else SHARED[first.root]
        named = (c for c in ALL_CELLS for each in cause if _recorded(each).entry.names_cell(c))
        frontends = {cell.frontend for cell in named}
        if len(frontends) == 1 and (only := frontends.pop()) != Cell().frontend:
            in_company = first.root == layout.PATTERNS
            title = f"Only the {only} frontend: {'ops in company' if in_company else 'single ops'}"
        chapters[title].append(cause)
    order = sorted(chapters, key=lambda title: (title not in SHARED.values(), ":" in title, title))
    return dict(part for title in order for part in _parts(title, chapters[title]))


def _parts(title: str, causes: list[list[Defect]]) -> Iterator[tuple[str, list[list[Defect]]]]:
    size = math.ceil(len(causes) / math.ceil(len(causes) / MAX_CAUSES))
    for start in range(0, len(causes), size):
        yield title + f", part {start // size + 1}" * bool(start), causes[start : start + size]


def _family(target: Target) -> str:
    family = target.family.replace("_", " ").replace("-", " ")
    return (
        f"In company: {family}"
        if layout.is_pattern(target.folder)
        else f"{family.capitalize()} ops"
    )


def _path(title: str) -> str:
    return f"{FOLDER}/{_anchor(title)}.md"


def _anchor(heading: str) -> str:
    """As GitHub makes it."""
    kept = (letter for letter in heading.lower() if letter.isalnum() or letter in "-_ ")
    return "".join(kept).replace(" ", "-")


def _index(chapters: Chapters, ranked: Sequence[Defect]) -> str:
    places = {
        defect: f"{_path(title)}#{_anchor(cause[0].key)}"
        for title, causes in chapters.items()
        for cause in causes
        for defect in cause
    }
    live = (d for d in ranked if d in places and _recorded(d).is_live(Cell(), UNKNOWN_ENVIRONMENT))
    top = [
        f"| {place} | [{escaped(first.key)}]({places[first]}) | {OUTCOMES[first.outcome]} "
        f"| {escaped(str(_recorded(first).entry.blame))} | {escaped(first.cause.cause)} |"
        for place, (first, *_) in enumerate(by_cause(live)[:TOP], 1)
    ]
    listing = [
        f"| [{escaped(title)}]({_path(title)}) | {' | '.join(map(str, _counts(causes)))} |"
        for title, causes in chapters.items()
    ]
    return "\n\n".join(
        [
            INTRODUCTION,
            _totals([cause for causes in chapters.values() for cause in causes]),
            "## Where to start",
            f"The {len(top)} most harmful in `{Cell().name}` that no release has fixed.",
            "\n".join(["| | Defect | It is | At fault | Cause |", "|---|---|---|---|---|", *top]),
            "## All of them",
            "\n".join(
                ["| Page | Silently wrong | Crashes | Refusals |", "|---|---|---|---|", *listing]
            ),
        ]
    )


def _counts(causes: Sequence[list[Defect]]) -> tuple[int, int, int]:
    counts = Counter(first.outcome for first, *_ in causes)
    return counts["wrong"], counts["crash"], counts["refused"]


def _totals(causes: Sequence[list[Defect]]) -> str:
    wrong, crashes, refusals = _counts(causes)
    return (
        f"Of {len(causes)} causes, {wrong} give a **silently wrong** answer, "
        f"{crashes} a crash and {refusals} a refusal."
    )


def _sections(causes: Sequence[list[Defect]]) -> Iterator[str]:
    for first, *others in causes:
        cause, recorded = first.cause, _recorded(first)
        yield f"## {escaped(first.key)}"
        advice = f" To avoid it: {escaped(cause.workaround)}" if cause.workaround else ""
        heading = f"{cause.kind.capitalize()}: {symptom(first.checks)}"
        yield f"**{heading}.** {escaped(cause.cause)}{advice} {escaped(cause.link or '')}".rstrip()
        if witness := defect_text.as_recorded(recorded):
            command = defect_text.script_command(recorded, Cell(), START)
            shown = [*defect_text.witness_lines(witness), f"    Script:     {command}"]
            yield printable("\n".join(shown))  # the indent makes it a code block
        facts = [f"{name}: {text}" for name, text in defect_text.facts(first)]
        facts += [f"The same cause: {', '.join(each.key for each in others)}"] * bool(others)
        yield f"<sub>{' · '.join(map(escaped, facts))}</sub>"


def _recorded(defect: Defect) -> Recorded:
    assert defect.recorded is not None  # no run is read here
    return defect.recorded
