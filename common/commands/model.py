"""`layercheck model`: is this model right on OpenVINO, and if not, which op is wrong?"""

import argparse
import contextlib
import math
import re
import shutil
import time
from pathlib import Path

from common.commands import options
from common.core.errors import Exit, MachineError, UsageError
from common.core.files import write_json
from common.core.tensors import Shape
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.model import blame, result, samples, source, terminal
from common.model.bound import Given
from common.model.check import Request, check
from common.model.engines import Engines
from common.reports.terminal import say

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
    started, cell = time.monotonic(), options.cell(args)
    out = args.out / cell.name
    (out / result.FILE_NAME).unlink(missing_ok=True)  # an old verdict must not outlive an error
    tolerant = args.rtol is not None or args.atol is not None
    request = Request(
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
    out.mkdir(parents=True, exist_ok=True)
    for old in (out / blame.UNDER).glob("*/failure.json"):
        shutil.rmtree(old.parent)
    timeout = args.timeout or SECONDS[cell.device_kind]
    with Pipeline() as pipeline, contextlib.closing(Engines(pipeline, timeout)) as engines:
        try:
            found = check(engines, request)
        except StageFailedError as failure:
            raise MachineError(
                f"TensorFlow stopped while it measured the model: {failure}. "
                "If memory ran out, give smaller inputs."
            ) from None
    found.seconds = round(time.monotonic() - started, 1)
    write_json(out / result.FILE_NAME, found)
    say(*terminal.describe(found).splitlines())
    return result.EXIT_CODES[found.status]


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
