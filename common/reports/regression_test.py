"""A failure as a test in the format of OpenVINO's layer tests, to commit with the fix."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.precision import FP32
from common.core.tensors import Array, Arrays, is_float, split_name, split_runs
from common.core.tolerance import Close, Steps
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.judge.bounds import close_bound
from common.known.literal import TooLongError, array_source, plain
from common.reports.bug_report import builtins_in
from common.reports.short_script import MAX_LETTERS, run_of
from common.reports.tflite_script import bytes_source, name_in_file

FILE_NAME = "regression.py"  # under a test's name, pytest would collect it from out/
EXACT = 1e-12  # upstream's rule has no way to ask for the very same value

_TEMPLATE = """\
# {title}
# Commit this as tests/layer_tests/tensorflow_tests/test_tf_{name}_regression.py.
{notes}
import numpy as np
import pytest
import tensorflow as tf
from common.tf_layer_test_class import CommonTFLayerTest


class Test{name}Regression(CommonTFLayerTest):
    def _prepare_input(self, inputs_info):
        return {{
{inputs}        }}

    def create_net(self):
        with tf.Graph().as_default():
{graph}
            return {graph_def}, None

    @pytest.mark.precommit
    @pytest.mark.nightly
    def test_regression(self, ie_device, precision, ir_version, temp_dir):
        self._test(*self.create_net(), ie_device, precision, ir_version, temp_dir=temp_dir{options})
"""

# It holds the file itself, since another release of the converter may make other operators.
_TFLITE_TEMPLATE = """\
# {title}
# Commit this as tests/layer_tests/tensorflow_lite_tests/test_tfl_{name}_regression.py.
{notes}
import base64
import pathlib
import zlib

import numpy as np
import pytest
from common.tflite_layer_test_class import TFLiteLayerTest

FILE = {file}


class Test{name}Regression(TFLiteLayerTest):
    allowed_ops = {builtins}

    def _prepare_input(self, inputs_dict, generator=None):
        return {{
{inputs}        }}

    def make_model(self, params):
        return None

    def produce_tflite_model(self, framework_model, save_path):
        path = pathlib.Path(save_path, "model.tflite")
        path.write_bytes(FILE)
        return str(path)

    @pytest.mark.precommit
    @pytest.mark.nightly
    def test_regression(self, ie_device, precision, temp_dir):
        self._test(ie_device, precision, temp_dir, dict({options}))
"""


def source(outcome: Outcome, findings: Sequence[Finding], bounds: Arrays, title: str) -> str | None:
    """None for a fault that such a test cannot show, or a case too large to write out."""
    about = outcome.reference.manifest
    calls = len(split_runs(outcome.reference.expected))
    needs_more_calls = calls > 1 and all(f.stage == "infer" or run_of(f) > 1 for f in findings)
    if about.extension or needs_more_calls or not (rule := _rule(outcome, findings, bounds)):
        return None
    eps = [f"custom_eps={rule.eps} if precision == {_precision(outcome)!r} else None"]
    notes = "".join(f"# {note}\n" for note in _notes(outcome, findings))
    try:
        write = _of_file if about.tflite else _of_graph
        text = write(outcome, eps if rule.eps else [], title=title, notes=notes)
    except TooLongError:
        return None
    return text if len(text) <= MAX_LETTERS else None


def _of_graph(outcome: Outcome, eps: list[str], **heading: str) -> str:
    about, switch = outcome.reference.manifest, outcome.cell.frontend.switch
    if not (about.source and about.source.lines):
        raise TooLongError
    options = {
        **({switch: True} if switch else {}),
        "input_names": about.input_names,
        "input_shapes": about.input_shapes,
    }
    written = [f"{option}={value!r}" for option, value in options.items() if value]
    whole = "tf.compat.v1.get_default_graph().as_graph_def()"
    stripped = "tf.compat.v1.train.export_meta_graph(strip_default_attrs=True).graph_def"
    return _TEMPLATE.format(
        **heading,
        name=_class_name(about.source.ops),
        inputs=_inputs(split_runs(outcome.reference.inputs)[0]),
        graph=textwrap.indent("\n".join(about.source.lines), " " * 12),
        graph_def=stripped if about.source.stripped else whole,
        options="".join(f",\n{' ' * 19}{option}" for option in written + eps),
    )


def _of_file(outcome: Outcome, eps: list[str], **heading: str) -> str:
    reference = outcome.reference
    builtins, fed = builtins_in(reference.manifest.facts), split_runs(reference.inputs)[0]
    return _TFLITE_TEMPLATE.format(
        **heading,
        name=_class_name([name.title().replace("_", "") for name in builtins]),
        file=bytes_source(reference.graph),
        builtins=sorted(builtins),
        inputs=_inputs({name_in_file(name, reference.graph): value for name, value in fed.items()}),
        options="".join(eps),
    )


def _precision(outcome: Outcome) -> str:
    """Upstream has no INT8. There a quantised file runs at FP32."""
    return (FP32 if outcome.cell.precision.quantised else outcome.cell.precision).name


def _class_name(ops: list[str]) -> str:
    return re.sub(r"\W", "", "".join(list(dict.fromkeys(ops))[-3:]), flags=re.ASCII)


def _inputs(fed: Arrays) -> str:
    return "".join(f"{' ' * 12}{name!r}: {array_source(x)},\n" for name, x in fed.items())


def _rule(outcome: Outcome, findings: Sequence[Finding], bounds: Arrays) -> Close | None:
    """One that takes every right answer and refuses this wrong one: upstream's own if it does."""
    expected, used = (
        split_runs(outcome.reference.expected)[0],
        Arithmetic(_precision(outcome)),
    )
    shares = (
        bounds[name] / np.fmax(1, np.abs(_wide(x)))
        for name, x in expected.items()
        if name in bounds and is_float(x)
    )
    needed = max((float(share.max(initial=0)) for share in shares), default=0)
    rules = [Close(float(f"{max(needed * 1.1, EXACT):.2g}"))]
    if needed < close_bound(Close(), np.zeros(()), np.zeros(()), used):
        rules.insert(0, Close())
    if any(found.check != "values" for found in findings):
        return rules[0]
    outputs = {found.output for found in findings}
    wrong = [name for name in expected if split_name(name)[0].removesuffix(":0") in outputs]
    return next((r for r in rules if any(_refuses(r, outcome, name, used) for name in wrong)), None)


def _refuses(rule: Close, outcome: Outcome, name: str, used: Arithmetic) -> bool:
    expected, actual = outcome.reference.expected[name], outcome.actual[name]
    if expected.shape != actual.shape or "S" in (expected.dtype.kind, actual.dtype.kind):
        return True
    want, got = _wide(expected), _wide(actual)
    with np.errstate(all="ignore"):
        near = np.abs(want - got) < close_bound(rule, want, got, used)
    return not np.all(near | (want == got) | (np.isnan(want) & np.isnan(got)))


def _notes(outcome: Outcome, findings: Sequence[Finding]) -> Iterator[str]:
    about, expected = outcome.reference.manifest, outcome.reference.expected.values()
    yield f"It fails on the {outcome.cell.device}, at {_precision(outcome)}."
    if any(x.dtype.kind != "S" and not np.isfinite(_wide(x)).all() for x in expected):
        yield "The right answer has NaN or infinity, which the harness must let match itself."
    if any(isinstance(rule, Steps) for rule in about.tolerances.values()):
        yield "The file is quantised, and a right answer may be a step or so from TFLite's."
    if about.promised_by:
        yield "Where the op leaves a choice, as among ties, another answer may be right too."
    if len(outcome.verdict.findings) > len(findings):
        yield "The graph shows another known fault too, and fails until both are mended."


def _wide(array: Array) -> Array:
    return plain(array).astype(np.complex128 if array.dtype.kind == "c" else np.float64)
