"""`layercheck report`: saved results as one HTML file, and in Markdown and JUnit for CI."""

import argparse
import os

from common.commands import options
from common.core.errors import Exit
from common.core.files import write_atomically
from common.reports import bench, html, markdown, results
from common.reports.junit import junit
from common.reports.terminal import note, say, state


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    folders = args.folders or [folder for folder in [args.out] if folder.exists()]
    patterns = (f"{bench.FOLDER}/*.png", f"*/{bench.FOLDER}/*.png")
    plots = sorted({plot for top in folders for pattern in patterns for plot in top.glob(pattern)})
    runs = results.read(results.find(folders) if plots else options.result_files(folders))
    pages = {
        "report.html": html.render(runs, plots).encode(),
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
