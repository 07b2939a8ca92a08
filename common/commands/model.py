"""`layercheck model`: is this model right on OpenVINO, and if not, which op is wrong?"""

import argparse
import contextlib
import math
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common.commands import options
from common.core.cell import Cell
from common.core.errors import Exit, LayercheckError, MachineError, UsageError
from common.core.frontend import NEW, TFLITE
from common.core.precision import FP32
from common.core.tensors import Shape
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.fix import offer
from common.model import explain, kept, result, sample_files, samples, source, terminal, timing
from common.model.check import check
from common.model.engines import Engines
from common.model.judged import Judged
from common.model.preparation import Preparation
from common.model.request import CheckRequest, Tolerances
from common.reports import origins
from common.reports.terminal import Progress, say
from common.targets.workspace import find_ops_folder

SECONDS = {"CPU": 120, "GPU": 1200}  # for each stage of OpenVINO's


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=options.path, metavar="PATH", help=source.ACCEPTED.removeprefix("Give ")[:-1])
    add("--input", type=options.path, metavar="PATH", help="real data: .npz, .npy, CSV or images")
    add("--image-size", type=_size, metavar="HxW", help="default: the model's, or each image's own")
    add("--swap-rb", action="store_true", help="swap the data's red and blue, before --mean")
    for flag, what, usual in [("--mean", "subtract from", 0.0), ("--scale", "then divide", 1.0)]:
        how = f"{what} the data; one number, or one for each channel"
        add(flag, type=_numbers, default=(usual,), metavar="X,...", help=how)
    add("--raw", action="store_true", help="the IR does those three itself")
    add("--ir", type=options.path, metavar="FILE.xml", help="check this IR, and convert nothing")
    add("--shape", type=_shape, action="append", default=[], metavar="NAME=1x224x224x3")
    add("--signature", metavar="NAME", help="default: serving_default, or the only one")
    for flag, end in [("--inputs", "begins"), ("--outputs", "ends")]:
        where = f"check only the part that {end} at these tensors"
        add(flag, type=_names, action="extend", default=[], metavar="NAME,...", help=where)
    for flag in ("--rtol", "--atol"):
        what = "in place of the measured bound, for one output or for all"
        add(flag, type=_tolerance, action="append", default=[], metavar="[NAME=]X", help=what)
    what = "the least share of top classes that quantising must keep, such as 0.98 or 98%%"
    add("--agreement", type=_share, metavar="X", help=what)
    add("--trust", action="store_true", help="run ops that call Python or touch files")
    add("--seed", type=_seed, default=0, metavar="N", help="for generated inputs (default: 0)")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for each stage of OpenVINO's")
    add(
        "--search-minutes",
        type=options.positive,
        default=2,
        metavar="N",
        help="for the cause (default: %(default)s)",
    )
    add("--time", action="store_true", help="give both engines' latency, and the slowest layers")
    add("--no-search", action="store_true", help="give the verdict alone")
    options.add_cell(parser)
    options.add_out(parser)
    parser.set_defaults(typed=[])  # the command line puts its own words here


def run(args: argparse.Namespace) -> Exit:
    folder = args.out / options.cell(args).name
    kept.require_usable(folder)
    with contextlib.ExitStack() as stack:
        try:
            request = read_request(args, Path(stack.enter_context(tempfile.TemporaryDirectory())))
            judged = timed_check(stack.enter_context(engines_for(args)), request)
        except LayercheckError:
            kept.withdraw(folder, args.path)
            raise
        found = judged.result
        kept.store(folder, found)
        say(*terminal.verdict(found).splitlines())
        if request.timed:
            found.times = timing.measure(judged)
            kept.store(folder, found)
            say("", *terminal.times(found.times).splitlines())
        if not args.no_search:
            _search(judged, args.search_minutes, folder)
    if offer.would_help(found, request.cell.frontend):
        command = offer.command(args.typed, found.model, judged.checking.ir_is_quantised)
        say("", "This tries to repair it, and writes an IR only if that is right:", f"  {command}")
    return result.EXIT_CODES[found.status]


def read_request(args: argparse.Namespace, out: Path) -> CheckRequest:
    if 0 in args.scale:
        raise UsageError("--scale is what the data is divided by, so it cannot be 0.")
    if len({len(args.mean), len(args.scale)} - {1}) > 1:
        raise UsageError("--mean and --scale each take one number, or one for each channel.")
    if args.raw and not args.ir:
        raise UsageError("--raw is for an IR that prepares its own data. Give that with --ir.")
    data = samples.find(args.input) if args.input else []
    if args.image_size and not any(map(sample_files.is_image, data)):
        raise UsageError("--image-size is for the images of --input. --shape sizes other data.")
    model = source.identify(args.path)
    return CheckRequest(
        source=model,
        cell=_cell(args, model),
        precision_named=args.precision is not None,
        out=out,
        data=data,
        unread=samples.unread(args.input) if args.input else [],
        image_size=args.image_size,
        preparation=Preparation(args.swap_rb, args.mean, args.scale),
        raw=args.raw,
        ir=args.ir and _ir(args.ir),
        shapes=dict(args.shape),
        signature=args.signature,
        inputs=tuple(dict.fromkeys(args.inputs)),
        outputs=tuple(dict.fromkeys(args.outputs)),
        tolerances=Tolerances(dict(args.rtol), dict(args.atol)),
        agreement=args.agreement,
        trust=args.trust,
        seed=args.seed,
        timed=args.time,
    )


@contextlib.contextmanager
def engines_for(args: argparse.Namespace) -> Iterator[Engines]:
    timeout = args.timeout or SECONDS[options.cell(args).device_kind]
    with Pipeline() as pipeline, contextlib.closing(Engines(pipeline, timeout)) as engines:
        try:
            yield engines
        except StageFailedError as failure:
            raise MachineError(
                f"An engine stopped while it measured the model: {failure}. "
                "If memory ran out, give smaller inputs."
            ) from None


def timed_check(engines: Engines, request: CheckRequest) -> Judged:
    started = time.monotonic()
    engines.start_for(request.source)
    files = kept.files_of(Path(request.source.path), request.ir, request.data)
    origin = origins.now(find_ops_folder(), {}, files)
    with Progress(request.cell.name, "both engines run the model"):
        judged = check(engines, request)
    judged.result.seconds, judged.result.origin = round(time.monotonic() - started, 1), origin
    return judged


def _search(judged: Judged, minutes: float, folder: Path) -> None:
    found, started = judged.result, time.monotonic()
    notes_said = len(found.notes)
    with Progress(
        f"{found.cell}, pieces tried", "searching; Ctrl-C keeps what is found"
    ) as progress:
        explain.search(judged, minutes, progress.advance)
    found.seconds = round(found.seconds + time.monotonic() - started, 1)
    kept.store(folder, found)
    if text := terminal.search(found, notes_said):
        say("", *text.splitlines())


def _cell(args: argparse.Namespace, model: source.ModelFile) -> Cell:
    """The model chooses the frontend. Its results stay in the folder of the cell that is named."""
    cell = options.cell(args)
    if cell.frontend.reads_tflite == model.is_tflite:
        return cell
    if args.frontend is not None:
        raise UsageError(
            f"The {cell.frontend} frontend does not read a {model.kind}. Drop --frontend."
        )
    if model.is_tflite:
        return Cell.parse(None, None, TFLITE.name, cell)
    if not args.ir:
        raise UsageError(
            f"{cell.precision} is for a quantised .tflite, or a quantised IR. Give that with --ir."
        )
    return replace(cell, frontend=NEW, precision=FP32)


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


def _size(text: str) -> Shape:
    found = re.fullmatch(r"\s*([1-9][0-9]{0,3})\s*(?:[xX×,]\s*([1-9][0-9]{0,3})\s*)?", text)
    if not found:
        raise argparse.ArgumentTypeError(f"write {text!r} as 224x224, with sizes up to 9999")
    return int(found[1]), int(found[2] or found[1])


def _numbers(text: str) -> tuple[float, ...]:
    with contextlib.suppress(ValueError):
        numbers = tuple(map(float, re.split(r"\s*[,;]\s*|\s+", text.strip("[]() "))))
        if all(map(math.isfinite, numbers)):
            return numbers
    raise argparse.ArgumentTypeError(f"write {text!r} as one number, or as 123.7,116.3,103.5")


def _names(text: str) -> list[str]:
    names = [name for name in re.split(r"\s*[,;]\s*", text.strip()) if name]
    if not names:
        raise argparse.ArgumentTypeError("name one or more tensors, with commas between them")
    return names


def _tolerance(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(number)) and value >= 0:
            return name.strip(), value
    raise argparse.ArgumentTypeError(f"{number.strip()} is not a number from 0 up, such as 1e-3")


def _share(text: str) -> float:
    number, percent, _ = text.strip().partition("%")
    with contextlib.suppress(ValueError):
        if 0 < (share := float(number) / (100 if percent else 1)) <= 1:
            return share
    raise argparse.ArgumentTypeError(f"write {text!r} as a share up to 1, such as 0.98, or as 98%")


def _seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text.strip()} is not a whole number from 0 up")
    return int(text)
