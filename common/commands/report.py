"""`layercheck report`: saved results as one HTML file, and a Markdown summary for CI."""

import argparse
import os

from common.commands import options
from common.core.errors import Exit
from common.core.files import write_atomically
from common.reports import bench, html, markdown, results
from common.reports.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    folders = args.folders or [folder for folder in [args.out] if folder.exists()]
    patterns = (f"{bench.FOLDER}/*.png", f"*/{bench.FOLDER}/*.png")
    plots = sorted({plot for top in folders for pattern in patterns for plot in top.glob(pattern)})
    runs = results.read(results.find(folders) if plots else options.result_files(folders))
    pages = {"report.html": html.render(runs, plots), "summary.md": markdown.summary(runs)}
    for name, page in pages.items():
        write_atomically(args.out / name, page.encode())
        say(f"Wrote {os.path.relpath(args.out / name)}")
    return Exit.PASSED
