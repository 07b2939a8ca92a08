"""`layercheck report`: saved results as one HTML file, and in Markdown and JUnit for CI."""

import argparse
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from common.commands import options
from common.core.errors import Exit
from common.core.files import read_json, write_atomically
from common.model import result as model
from common.reports import html, markdown, recorded, results, timings
from common.reports.junit import junit
from common.reports.terminal import note, say, state
from common.targets.workspace import find_ops_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    folders = args.folders or [folder for folder in [args.out] if folder.exists()]
    timed, models = timings.find(folders), _models(folders)
    files = results.find(folders) if timed or models else options.result_files(folders)
    runs = results.read(files)
    entries = recorded.load(find_ops_folder(), lambda error: note(f"warning: {error}"))
    pages = {
        "report.html": html.render(html.Sources(runs, entries, timed, models)).encode(),
        "summary.md": markdown.summary(runs).encode(),
        results.JUNIT: junit(runs, all_shards=True),
    }
    if (args.out / results.FILE_NAME).exists():  # a cell's own folder, with a junit.xml of its own
        del pages[results.JUNIT]
    for name, page in pages.items():
        write_atomically(args.out / name, page)
        say(f"Wrote {os.path.relpath(args.out / name)}")
    say(f"layercheck: {state(runs)}")
    lacking = [run for run in runs if run.lacks_shards]
    for run in lacking:
        note(
            f"error: a shard of {run.cell} is missing: there is only {run.shard}. Name every "
            "shard's folder. Shards join only if their build, files, seed and selection agree."
        )
    return Exit.INTERRUPTED if lacking else Exit.PASSED


def _models(places: Sequence[Path]) -> list[dict[str, Any]]:
    """What `layercheck model` left, with a command for each culprit."""
    patterns = (model.FILE_NAME, f"*/{model.FILE_NAME}")
    paths = {path.resolve() for place in places for each in patterns for path in place.glob(each)}
    found = []
    for path in sorted(paths):
        checked = read_json(path, model.Result)
        replays = [_replay(checked, Path(culprit.folder), path) for culprit in checked.culprits]
        found.append(msgspec.to_builtins(checked) | {"replays": replays})
    return found


def _replay(checked: model.Result, folder: Path, beside: Path) -> str:
    """Only Nox can supply the legacy frontend or the emulator, and it puts nothing on PATH."""
    moved = beside.parent.joinpath(*folder.parts[-2:])
    command = ["replay", str(moved if moved.is_dir() else folder)]
    needs = ["--frontend", "legacy"] * checked.cell.endswith("legacy")
    needs += ["--device", "GPU", "--emulate"] * checked.environment.emulated
    if shutil.which("layercheck") and not needs:
        return shlex.join(["layercheck", *command])
    return shlex.join(["nox", "-s", "layercheck", "--", *command, *needs])
