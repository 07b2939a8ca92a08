"""The TFLite cells: what each form holds, the bound in steps, and what is skipped."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT

from common.core import tflite_forms as forms
from common.core.arithmetic import Arithmetic
from common.core.case import Case
from common.core.cell import Cell
from common.core.frontend import TFLITE
from common.core.precision import INT8
from common.engines.pipeline import Pipeline
from common.engines.references.writer import CaseSkippedError
from common.judge.compare import compare_reference
from common.known.answers import Answers
from common.targets.package import Package

CELL = Cell(precision=INT8, frontend=TFLITE)


@pytest.fixture(scope="module")
def record():
    with Pipeline() as pipeline:

        def reference(op, form, pick=None):
            package = Package.load(ROOT / "ops" / op)
            case = pick if isinstance(pick, Case) else package.description.pick(pick or {})
            case = replace(package.adopt(case), tflite=form)
            return pipeline.tensorflow.record(package.folder, case, 0, 60)

        yield reference


def findings(reference, change):
    outputs = {name: change(value) for name, value in reference.expected.items()}
    return compare_reference(reference, outputs, Arithmetic()).findings


def checks(reference, change):
    return [found.check for found in findings(reference, change)]


def off_by(steps):
    """Every element, towards the middle of its type so that none wraps round."""
    return lambda y: np.where(y > 0, y - steps, y + steps).astype(y.dtype)


def one_off_by(steps):
    return lambda y: np.where(np.arange(y.size).reshape(y.shape) == 0, off_by(steps)(y), y)


def node(reference, builtin):
    return next(each for each in reference.manifest.facts if each.attrs["builtin"] == [builtin])


@pytest.mark.parametrize("op", ["add", "conv2d", "tanh"])
@pytest.mark.parametrize("form", [forms.PER_CHANNEL, forms.UNLIKE_SCALES])
def test_an_op_that_rounds_may_be_one_step_off_and_not_two(record, op, form):
    reference = record(op, form)
    assert checks(reference, off_by(1)) == []
    assert checks(reference, one_off_by(2)) == ["values"]


@pytest.mark.parametrize("form", [forms.PER_TENSOR, forms.UINT8_EDGES])
def test_an_op_that_moves_values_must_be_exact(record, form):
    reference = record("max_pool", form)
    assert checks(reference, lambda y: y) == []
    assert checks(reference, one_off_by(1)) == ["values"]


@pytest.mark.parametrize(("form", "zero"), [(forms.LOWEST_ZERO, -128), (forms.HIGHEST_ZERO, 127)])
def test_padding_with_the_wrong_zero_point_fails(record, form, zero):
    reference = record("pad", form, dict(op="Pad"))
    assert node(reference, "PAD").trait("output", "zero_point") == [str(zero)]
    assert checks(reference, lambda y: np.where(y == zero, 0, y).astype(y.dtype)) == ["values"]


def test_each_form_has_the_scales_that_it_is_named_for(record):
    def scales(form):
        return node(record("conv2d", form), "CONV_2D").trait("filter", "scales")

    assert (scales(forms.PER_CHANNEL), scales(forms.PER_TENSOR)) == (["3"], ["1"])
    edges = record("add", forms.UINT8_EDGES)
    assert {x.dtype.name for x in (*edges.inputs.values(), *edges.expected.values())} == {"uint8"}
    saturated = record("max_pool", forms.SATURATED)
    (fed,), (answer,) = saturated.inputs.values(), saturated.expected.values()
    assert answer.max() < 0.6 * fed.max()


def test_dynamic_range_weights_are_held_to_the_steps_of_their_input(record):
    reference = record("conv2d", forms.DYNAMIC_RANGE, dict(shape=(1, 4, 5, 67)))
    convolution = node(reference, "CONV_2D")
    assert [convolution.trait(x, "dtype") for x in ("input", "filter")] == [["float32"], ["qint8"]]
    assert checks(reference, lambda y: y * 1.001) == []
    assert checks(reference, lambda y: y * 1.1) == ["values"]


def test_precommit_has_every_form_of_the_layers_with_weights():
    for op in ("conv2d", "depthwise_conv2d_native", "conv2d_backprop_input", "matmul"):
        cases = Package.load(ROOT / "ops" / op).cases_in(CELL)
        assert {case.tflite for case in cases if case.tier == "precommit"} == set(forms.QUANTISED)


@pytest.mark.parametrize(
    ("op", "form", "pick", "reason"),
    [
        ("acos", forms.FLOAT32, {}, "converter refuses it: no builtin op does this Acos"),
        ("identity", forms.FLOAT32, {}, "folds it to nothing"),
        ("sin", forms.PER_CHANNEL, {}, "leaves it in float32"),
        ("log", forms.HIGHEST_ZERO, {}, "not all finite"),
        ("relu", forms.HIGHEST_ZERO, {}, "zero throughout"),
        ("logical_not", forms.PER_CHANNEL, {}, "no float32 input"),
        ("non_max_suppression", forms.FLOAT32, dict(most=2**31 - 1), "outputs take over"),
        ("gather", forms.FLOAT32, dict(dtype="bfloat16"), "converter refuses it"),
    ],
)
def test_a_case_with_no_file_is_skipped_with_the_reason(record, op, form, pick, reason):
    with pytest.raises(CaseSkippedError, match=reason):
        record(op, form, pick)


def test_an_empty_output_is_no_reason_to_skip(record):
    reference = record(
        "tanh", forms.FLOAT32, Case("empty", {"x": np.zeros((0, 3), np.float32)}, shapes="dynamic")
    )
    assert [y.shape for y in reference.expected.values()] == [(0, 3)]


def test_inputs_that_change_shape_together_are_no_reason_to_skip(record):
    reference = record("mul", forms.PER_TENSOR, dict(shapes="resized"))
    assert len({y.shape for y in reference.expected.values()}) > 1


def test_only_tensorflows_own_answer_is_put_down_to_tflite(record):
    operands = {"x": np.float32([np.inf, 1]), "y": np.float32([1, 1])}
    reference = record("add", forms.FLOAT32, Case("infinite", operands))
    assert "TFLite differs from TensorFlow" in reference.manifest.note
    for answer, predicted in [([np.inf, 2], True), ([np.inf, 2.01], False), ([0, 2], False)]:
        (found,) = findings(reference, lambda _, answer=answer: np.float32(answer))
        assert ("as-tensorflow" in found.predicted_by) == predicted


def test_the_files_own_arithmetic_passes_where_tflites_kernel_strays_from_it(record):
    """SCATTER_ND fills the other places with level 0, which does not stand for zero."""
    operands = {
        "updates": np.float32([1, 2]),
        "indices": np.int32([[0], [1]]),
        "sizes": np.int32([3]),
    }
    reference = record("scatter_nd", forms.LOWEST_ZERO, Case("few", operands, const=("sizes",)))
    assert "differ from the file's own arithmetic" in reference.manifest.note
    for blank, expected in [(0, []), (-128, []), (-64, ["values"])]:
        assert checks(reference, lambda y, blank=blank: np.int8([*y[:2], blank])) == expected


def test_floats_at_the_edges_do_not_buy_an_exact_op_a_step(record):
    reference = record("transpose", forms.SATURATED)
    (answer,) = reference.expected.values()
    step = np.ptp(answer) / 255
    assert checks(reference, lambda y: y + np.float32(step / 1000)) == []
    assert checks(reference, lambda y: y + np.float32(step / 2)) == ["values"]


def test_an_operator_has_its_twins_attributes_and_order_of_axes(record):
    reference = record("conv2d", forms.FLOAT32, dict(kernel=(2, 4), stride=(1, 3)))
    convolution = node(reference, "CONV_2D")
    assert "1,1,3,1" in convolution.attrs["strides"]
    assert convolution.trait("filter", "shape") == ["2x4x4x3"]


def test_recording_in_another_cell_keeps_the_answers_of_quantised_cases():
    package, answers = Package.load(ROOT / "ops/matmul"), Answers.load(ROOT / "ops/matmul")
    quantised = {key for key in answers.seen if key[0] == CELL.name}
    answers.keep_only(package.ids, {entry.name for entry in package.known_failures})
    assert quantised
    assert quantised <= answers.seen.keys()
