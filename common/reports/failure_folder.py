"""A failure as a folder: the reference, what OpenVINO gave, a script and a report to paste."""

import re
import shutil
import tempfile
from pathlib import Path

import msgspec
import numpy as np

from common.core.cell import Cell
from common.core.elements import Expectation
from common.core.files import SCHEMA, write_json
from common.core.tensors import Arrays, dtype_name, is_float, save_arrays
from common.core.tolerance import COARSEST, as_held
from common.core.verdict import Arithmetic, Environment, Verdict
from common.engines.outcome import Outcome
from common.engines.protocol import ACTUAL
from common.reports.results import folder_name
from common.reports.terminal import printable

FILE_NAME = "failure.json"
REPRO = Path(__file__).with_name("templates") / "repro.py"


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    cell: Cell
    environment: Environment
    verdict: Verdict


def pack(outcome: Outcome, verdict: Verdict) -> dict[str, bytes]:
    """The folder's files by name, in memory, so that a remote worker can send them home."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        outcome.reference.save(folder)
        save_arrays(folder / ACTUAL, outcome.actual)
        save_arrays(folder / "bounds.npz", _bounds(outcome))
        failure = Failure(cell=outcome.cell, environment=outcome.environment, verdict=verdict)
        write_json(folder / FILE_NAME, failure)
        (folder / "report.md").write_text(_report(outcome, verdict), encoding="utf-8")
        extras = [REPRO]
        if outcome.cell.frontend == "legacy":  # so that repro.py runs without Model Optimizer
            extras += outcome.folder.glob("model.*")
        elif outcome.extension:
            extras.append(outcome.extension)
        return {path.name: path.read_bytes() for path in [*folder.iterdir(), *extras]}


def write(cell_folder: Path, case_id: str, files: dict[str, bytes], under: str = "failures") -> str:
    """Returns the folder's path, relative to the cell's."""
    relative = f"{under}/{folder_name(case_id)}"
    folder = cell_folder / relative
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / Path(name).name).write_bytes(content)
    return relative


def _bounds(outcome: Outcome) -> Arrays:
    """Each float output's tolerance as plain numbers, which is all that repro.py needs of it."""
    reference = outcome.reference
    if_it_ran = {"FP32": Arithmetic(), "FP16": COARSEST, "BF16": Arithmetic("BF16", "bf16")}
    used = outcome.arithmetic or if_it_ran[outcome.cell.precision]
    bounds = {}
    for name, expected in reference.expected.items():
        if not is_float(expected):
            continue
        expectation, wide = (
            Expectation.of(reference, name),
            expected.real.astype(np.float64).ravel(),
        )
        with np.errstate(all="ignore"):
            bound = expectation.bound(slice(None), wide, used)
            if bound is not None and expectation.truths is not None:
                bound = bound + np.nan_to_num(np.abs(expectation.truths - wide), posinf=0)
            if bound is None and used.narrowest != "f32":
                bound = np.abs(as_held(wide, used) - wide)
        if bound is not None:
            bounds[name] = np.nan_to_num(bound, posinf=0).reshape(expected.shape)
    return bounds


def _report(outcome: Outcome, verdict: Verdict) -> str:
    cell, environment, reference = outcome.cell, outcome.environment, outcome.reference
    findings = [found for found in verdict.findings if not found.known] or verdict.findings
    setting = [
        f"OpenVINO    {environment.openvino}",
        f"TensorFlow  {reference.manifest.tensorflow}",
        f"Frontend    {cell.frontend}",
        f"Device      {cell.device}: {environment.device_name}"
        + (f", driver {environment.driver}" if environment.driver else "")
        + (" (emulated on a CPU OpenCL runtime)" if environment.emulated else ""),
        f"Precision   {cell.precision} asked, {environment.precision_used} used",
        f"System      {environment.platform}, Python {environment.python}",
    ]
    tensors = [
        f"{role} {name}: {dtype_name(value)}{list(value.shape)}"
        + (f" = {value.tolist()}" if value.size <= 32 else "")
        for role, arrays in [
            ("input", reference.inputs),
            ("TensorFlow's", reference.expected),
            ("OpenVINO's", outcome.actual),
        ]
        for name, value in arrays.items()
    ]
    what = [f"Case {verdict.id}", *(f"{found}\n{found.detail}".strip() for found in findings)]
    op = re.sub(r"\W", "", verdict.op)
    return (
        f"# [Bug]: TensorFlow `{op}` fails at the {verdict.stage} stage on {cell.device_kind}\n\n"
        f"### Environment\n\n{_code(setting)}\n### Issue description\n\n{_code(what)}\n"
        f"{_code(tensors)}\n### Step-by-step reproduction\n\n"
        "Attach this folder as a zip. Unpack it and run `python repro.py`, which needs OpenVINO "
        "and NumPy, and exits non-zero while the problem stands.\n"
    )


def _code(lines: list[str]) -> str:
    """An indented block: unlike a fenced one, no text can end it early."""
    return "".join(f"    {line}\n" for line in printable("\n".join(lines)).split("\n"))
