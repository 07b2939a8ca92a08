"""`layercheck model`: is this model right on OpenVINO, and if not, which op is wrong?"""

import argparse
import contextlib
import math
import re
import tempfile
import time
from pathlib import Path

from common.commands import options
from common.core.cell import Cell
from common.core.errors import Exit, LayercheckError, MachineError, UsageError
from common.core.tensors import Shape
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.judge.movement import Given
from common.model import kept, result, samples, source, terminal
from common.model.check import Order, check
from common.model.engines import Engines
from common.reports import origins
from common.reports.terminal import say
from common.targets.workspace import find_ops_folder

SECONDS = {"CPU": 120, "GPU": 1200}  # for each stage of OpenVINO's


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=options.path, metavar="PATH", help=source.ACCEPTED.removeprefix("Give ")[:-1])
    add("--input", type=options.path, metavar="FILE.npz", help="real data, or a folder of samples")
    add("--ir", type=options.path, metavar="FILE.xml", help="check this IR, and convert nothing")
    add("--shape", type=_shape, action="append", default=[], metavar="NAME=1x224x224x3")
    add("--signature", metavar="NAME", help="default: serving_default, or the only one")
    add("--rtol", type=_tolerance, metavar="X", help="with --atol, replaces the measured bound")
    add("--atol", type=_tolerance, metavar="X")
    add("--trust", action="store_true", help="run ops that call Python or touch files")
    add("--seed", type=_seed, default=0, metavar="N", help="for generated inputs (default: 0)")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for each stage of OpenVINO's")
    options.add_cell(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    cell = options.cell(args)
    folder = args.out / cell.name
    kept.require_usable(folder)
    with tempfile.TemporaryDirectory(prefix="layercheck-culprits-") as scratch:
        try:
            found = _check(_request(args, cell, Path(scratch)), args.timeout)
        except LayercheckError:
            kept.withdraw(folder, args.path)
            raise
        kept.store(folder, found)
    say(*terminal.describe(found).splitlines())
    return result.EXIT_CODES[found.status]


def _request(args: argparse.Namespace, cell: Cell, out: Path) -> Order:
    tolerant = args.rtol is not None or args.atol is not None
    return Order(
        source=source.identify(args.path),
        cell=cell,
        out=out,
        data=samples.find(args.input) if args.input else [],
        ir=args.ir and _ir(args.ir),
        shapes=dict(args.shape),
        signature=args.signature,
        given=Given(args.rtol or 0, args.atol or 0) if tolerant else None,
        trust=args.trust,
        seed=args.seed,
    )


def _check(request: Order, timeout: float | None) -> result.Result:
    started = time.monotonic()
    files = kept.files_of(Path(request.source.path), request.ir, request.data)
    origin = origins.now(find_ops_folder(), {}, files)
    timeout = timeout or SECONDS[request.cell.device_kind]
    with Pipeline() as pipeline, contextlib.closing(Engines(pipeline, timeout)) as engines:
        try:
            found = check(engines, request)
        except StageFailedError as failure:
            raise MachineError(
                f"TensorFlow stopped while it measured the model: {failure}. "
                "If memory ran out, give smaller inputs."
            ) from None
    found.seconds, found.origin = round(time.monotonic() - started, 1), origin
    return found


def _ir(path: Path) -> Path:
    xml = path.with_suffix(".xml") if path.suffix.lower() == ".bin" else path
    if not xml.is_file() or xml.suffix.lower() != ".xml":
        raise UsageError(f"{xml} is not an IR. --ir takes the .xml that save_model or ovc wrote.")
    return xml


def _shape(text: str) -> tuple[str, Shape]:
    name, _, sizes = text.rpartition("=")
    words = re.split(r"[xX×,]", sizes.strip("[]() ").rstrip(",")) if sizes.strip("[]() ") else []
    if not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", word) for word in words) or len(words) > 32:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=1x224x224x3, with every size")
    return name.strip(), tuple(map(int, words))


def _tolerance(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(text)) and value >= 0:
            return value
    raise argparse.ArgumentTypeError(f"{text.strip()} is not a number from 0 up, such as 1e-3")


def _seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text.strip()} is not a whole number from 0 up")
    return int(text)
