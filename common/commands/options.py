"""Options that several commands share."""

import argparse
import math
import os
from collections.abc import Sequence
from pathlib import Path

from common.commands import affected
from common.core import handover
from common.core.cell import Cell
from common.core.errors import NothingSelectedError, UsageError
from common.core.frontend import NEW
from common.reports import results
from common.reports.terminal import note
from common.targets import labels
from common.targets.workspace import Kind, Target, find_ops_folder


def add_cell(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="CPU (the default), GPU, or GPU.1 for one of several")
    parser.add_argument(
        "--precision",
        help="FP32, FP16, or BF16 on the CPU. Default: FP32, or for a model all that ships",
    )
    parser.add_argument("--frontend", help="new (the default) or legacy")
    parser.add_argument("--isa", help="hold OpenVINO's CPU kernels to sse41, avx2, avx512 or so on")


def cell(args: argparse.Namespace, default: Cell | None = None) -> Cell:
    return Cell.parse(args.device, args.precision, args.frontend, default or Cell.usual(), args.isa)


def add_targets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "patterns",
        nargs="*",
        type=str.strip,
        metavar="PATTERN",
        help="an op (matmul), a label (//ops/matmul:test, //ops/...), or one to leave out (-eye)",
    )
    parser.add_argument(
        "--tags", "--test_tag_filters", default="", help="keep any of a,b and drop -c"
    )
    parser.add_argument("--changed-since", metavar="REF", help="only what differs from a git ref")
    parser.add_argument(
        "--checkout", type=path, metavar="DIR", help="OpenVINO's, for --changed-since"
    )
    parser.add_argument(
        "--with-shipped", action="store_true", help="layercheck's packages beside your own ops/"
    )


def select(args: argparse.Namespace, kinds: Sequence[Kind]) -> labels.Selection:
    if args.checkout and args.changed_since is None:
        raise UsageError("--checkout says where --changed-since looks. Add that too.")
    selection = labels.select(find_ops_folder(), args.patterns, kinds, args.tags, args.with_shipped)
    if not selection.targets and not selection.broken:
        raise NothingSelectedError("No target matches. `layercheck query --long` lists them.")
    if args.changed_since is not None:
        frontend = cell(args).frontend if "frontend" in args else NEW
        selection.targets = affected.since(args, selection.targets, frontend)
    return selection


def healthy_targets(args: argparse.Namespace, kinds: Sequence[Kind]) -> tuple[list[Target], bool]:
    """The selected targets, and whether a broken package was reported and left out."""
    selection = select(args, kinds)
    for problem in selection.broken.values():
        note(f"error: {problem}")
    return selection.targets, bool(selection.broken)


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=path, default=path("out"), metavar="DIR", help="default: out")


def out_flag(out: Path) -> list[str]:
    """What a printed command needs in order to use the same folder."""
    return [] if out == path("out") else ["--out", typed_path(out)]


def typed_path(place: Path) -> str:
    """As a printed command gives it."""
    inside = str(place.relative_to(Path.cwd())) if place.is_relative_to(Path.cwd()) else str(place)
    return f"./{inside}" if inside.startswith(("-", "~", " ")) else inside


def add_result_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", type=path, metavar="DIR", help="default: out")


def if_present(folder: Path) -> list[Path]:
    return [folder] if folder.exists() else []


def result_files(folders: Sequence[Path]) -> list[Path]:
    """Raises if there are none."""
    if found := results.find(folders):
        return found
    raise NothingSelectedError(
        f"There are no results in {', '.join(map(str, folders)) or 'out/'}. "
        f"Make them with `{' '.join(handover.command('test'))}`."
    )


def path(text: str) -> Path:
    return Path(os.path.expanduser(text)).absolute()


def positive(text: str) -> float:
    value = float(text)
    if not (math.isfinite(value) and 0 < value <= 1e6):
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0 and up to a million")
    return value
