"""`layercheck report`: saved results as one HTML file, and in Markdown and JUnit for CI."""

import argparse
import os

from common.commands import model_checks, options
from common.core.errors import Exit
from common.core.files import write_atomically
from common.reports import html, markdown, own_files, recorded, results, timings
from common.reports.junit import junit
from common.reports.terminal import model_lines, note, say, state
from common.targets.workspace import find_ops_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    folders = args.folders or options.if_present(args.out)
    timed, models = timings.find(folders), model_checks.find(folders)
    files = results.find(folders) if timed or models else options.result_files(folders)
    runs = results.read(files)
    entries = recorded.load(find_ops_folder(), lambda error: note(f"warning: {error}"))
    pages = {
        "report.html": html.render(runs, entries, timed, models, find_ops_folder()).encode(),
        "summary.md": markdown.summary(runs, models).encode(),
        results.JUNIT: junit(runs, models, all_shards=True),
    }
    if own_files.is_ours(args.out / results.FILE_NAME):  # a cell's folder has its own junit.xml
        del pages[results.JUNIT]
    placed = {own_files.place_for(args.out / name): page for name, page in pages.items()}
    for path, page in placed.items():
        write_atomically(path, page)
        say(f"Wrote {os.path.relpath(path)}")
    say(*model_lines(models), f"layercheck: {state(runs, models)}")
    lacking = [run for run in runs if run.lacks_shards]
    for run in lacking:
        note(
            f"error: a shard of {run.cell} is missing: there is only {run.shard}. Name every "
            "shard's folder. Shards join only if their build, files, seed and selection agree."
        )
    return Exit.INTERRUPTED if lacking else Exit.PASSED
