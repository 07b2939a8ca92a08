"""`bisect`: the first release in which a saved failure or a case comes out differently."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from common.core import handover
from common.core.errors import Exit, InternalError, MachineError, UsageError
from common.core.frontend import NEW, TFLITE
from common.core.text import one_line
from common.sessions import halving, launch, releases
from common.sessions.releases import Release
from common.sessions.request import Request, parse_known


@dataclass(frozen=True)
class ReleaseVerdict:
    """Two are the same when the same checks fail at the same stage, in whatever words."""

    faults: frozenset[tuple[str, str]]
    words: str = field(compare=False)


def run(request: Request) -> None:
    if request.openvino or request.cell().frontend.last_release:
        raise UsageError(
            "bisect installs each release itself, and Model Optimizer ended with 2024.6.0. "
            "Drop --openvino and --frontend."
        )
    args = _parse(request.rest)
    command, row = _command(args), _row(args.builds)
    _say(f"{len(row)} builds, from {row[0].name} to {row[-1].name}.")
    seen: dict[Release, ReleaseVerdict] = {}

    def outcome_of(release: Release) -> ReleaseVerdict | None:
        try:
            seen[release] = _try(replace(request, openvino=release.openvino), command)
        except MachineError as error:
            _say(f"{release.name}: passed over. {error}")
            return None
        _say(f"{release.name}: {seen[release].words}")
        return seen[release]

    found = halving.changes(row, outcome_of, args.every)
    usable = [release.name for release in row if release in seen]
    if len(usable) < 2:
        raise MachineError("Fewer than two of the builds could be used. The reasons are above.")
    if not found and args.every:
        raise UsageError(f"Nothing changes from {usable[0]} to {usable[-1]}. Try a wider range.")
    if not found:
        raise UsageError(
            f"The outcome is the same in {usable[0]} and {usable[-1]}. "
            "Try a wider range, or --every for a change that was undone between them."
        )
    for change in found:
        _say("", *_conclusion(change, seen[change.last], seen[change.first]))


def _parse(typed: list[str]) -> argparse.Namespace:
    args, words = parse_known(typed, ["--seed", "--timeout"], ["--every"])
    for flag in (word for word in words if word.startswith("-")):
        raise UsageError(
            f"bisect has no {flag}. It takes a cell's flags, --every, --seed and --timeout."
        )
    if not 2 <= len(words) <= 4:
        raise UsageError(
            "Name a failure's folder or a case, and then two releases or a folder of wheels: "
            f"{' '.join(handover.command('bisect'))} FOLDER_OR_CASE 2025.0.0 2026.5.1"
        )
    args.subject, *args.builds = words
    return args


def _command(args: argparse.Namespace) -> list[str]:
    """The arguments of `layercheck`. A mistake in them should show before anything is installed."""
    folder = Path(os.path.expanduser(args.subject))
    timeout = [f"--timeout={args.timeout}"] if args.timeout else []
    if (folder / "failure.json").is_file():
        if args.seed:
            raise UsageError("A saved failure has its own data. Drop --seed.")
        # A graph that failed in Model Optimizer can be followed only in the frontend after it.
        frontend = TFLITE if (folder / "graph.tflite").is_file() else NEW
        return ["replay", str(folder.absolute()), f"--frontend={frontend}", *timeout]
    if not (case := re.fullmatch(r"(\w+)-[\w.-]+", args.subject)):
        raise UsageError(
            f"{args.subject} is neither a case's id nor a folder with a failure.json. "
            "`layercheck query --cases` lists the ids, and out/<cell>/failures/ has the folders."
        )
    return ["test", case[1], "--case", case[0], f"--seed={args.seed or 0}", "-n0", *timeout]


def _row(typed: list[str]) -> list[Release]:
    ends = releases.span(*typed[-2:]) if len(typed) > 1 else None
    row = (
        releases.published(ends) if ends and len(typed) == 2 else releases.in_folder(typed[0], ends)
    )
    if len(row) < 2:
        raise UsageError(
            f"A search needs two builds or more, and {' '.join(typed)} has {len(row)} for this "
            "Python and platform."
        )
    return row


def _try(request: Request, command: list[str]) -> ReleaseVerdict:
    """Raises MachineError for a build that cannot give an answer."""
    program, variables = launch.prepare(request, request.cell())
    environment = launch.environment(variables)
    with tempfile.TemporaryDirectory() as out:
        to = f"--json={out}/results.json" if command[0] == "replay" else f"--out={out}"
        words = [str(program), *command, *request.cell_flags, to]
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
        files = [json.loads(path.read_bytes() or "{}") for path in Path(out).rglob("results.json")]
    for verdict in (case for results in files for case in results.get("cases", ())):
        if verdict["status"] == "skipped":
            raise MachineError(f"It was skipped: {verdict['message']}.")
        if InternalError.OPENING in verdict["message"]:
            raise MachineError(verdict["message"])
        if verdict["stage"] in ("build", "reference"):
            raise UsageError(f"The case cannot be built: {verdict['message']}")
        return _outcome(verdict["findings"], saved=command[0] == "replay")
    said = (done.stderr.strip().splitlines() or ["It said nothing."])[-1].removeprefix("error: ")
    ours = done.returncode in (Exit.USAGE, Exit.NOTHING_SELECTED)
    raise UsageError(said) if ours else MachineError(said)


def _outcome(findings: list[dict[str, Any]], saved: bool) -> ReleaseVerdict:
    """Replay marks as known only what was set aside when the failure was saved."""
    faults = [found for found in findings if not (saved and found["known"])]
    words = "; ".join(f"fails at {found['stage']}: {found['message']}" for found in faults)
    return ReleaseVerdict(
        frozenset((f["stage"], f["check"]) for f in faults), words[:200] or "passes"
    )


def _conclusion(
    change: halving.TurningPoint[Release], before: ReleaseVerdict, after: ReleaseVerdict
) -> list[str]:
    kind = "Fails in a new way" if after.faults else "Fixed"
    where = change.first.name
    if change.untried:
        where += f", or in {' or '.join(r.name for r in change.untried)}, which could not be tried"
    return [
        f"{kind if before.faults else 'Broken'} in {where}.",
        f"  {change.last.name}: {before.words}",
        f"  {change.first.name}: {after.words}",
    ]


def _say(*lines: str) -> None:
    print("\n".join(map(one_line, lines)), flush=True)
