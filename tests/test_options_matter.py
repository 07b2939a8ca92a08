"""Precommit has each option in a case where it does something, and a large size."""

import numpy as np
import pytest
from helpers import ROOT, planted

from common.core.data import FLOATS
from common.describe import Axis, Broadcast, Choice, OneOf, Op, Pattern, Tensor, require
from common.describe.windows import window_attrs
from common.targets.package import Package


def precommit(op):
    """The operands and attributes of each case."""
    return [case.arrays(0) | case.attrs for case in op.cases() if case.tier == "precommit"]


def test_both_operands_stretch_in_some_case():
    op = Package.load(ROOT / "ops/add").description
    assert any(
        np.broadcast(case["x"], case["y"]).size > max(case["x"].size, case["y"].size)
        for case in precommit(op)
    )


def test_a_row_and_a_column_are_neither_a_scalar_nor_the_whole_operand():
    op = Op(
        x=Tensor(FLOATS, shapes=[(20,), (2, 3)]), y=Broadcast(options=["same", "row", "column"])
    )
    assert {((2, 3), (3,)), ((2, 3), (2, 1))} <= {
        (c["x"].shape, c["y"].shape) for c in precommit(op)
    }


def test_an_axis_of_a_vector_does_not_count():
    op = Op(x=Tensor(FLOATS, shapes=[(20,), (2, 3)]), axis=Axis(dtypes=(), options=(0, -1)))
    assert {case["axis"] for case in precommit(op) if case["x"].shape == (2, 3)} == {0, -1}


def test_a_window_moves_by_each_stride_and_has_taps_to_dilate():
    op = Op(
        image=Tensor(FLOATS, shapes=[(8, 3, 3, 2), (1, 1, 9, 1), (1, 9, 9, 1)]),
        window=OneOf((1, 1), (3, 3)),
        stride=Choice((1, 1), (4, 4), (5, 5)),
        dilation=Choice((1, 1), (2, 2), (3, 3)),
        derive=lambda image, window, stride, dilation: window_attrs(
            image, window, stride, "SAME", "NHWC", dilation
        ),
    )
    cases = precommit(op)
    assert {c["strides"][1] for c in cases if c["image"].shape[1] == 9} >= {4, 5}
    dilated = (c for c in cases if c["window"] == (3, 3) and c["image"].shape[1] > 1)
    assert {c["dilations"][1] for c in dilated} >= {2, 3}


def test_an_option_that_derive_ignores_does_not_count():
    op = Pattern(
        x=Tensor(FLOATS),
        padded=Choice(False, True),
        fill=Choice(0, 7),
        derive=lambda padded, fill: {"pad_with": fill if padded else None},
    )
    assert {case.get("pad_with") for case in precommit(op)} == {None, 0, 7}


def test_listed_shapes_get_a_wide_one_along_an_axis_that_derive_allows():
    op = Op(x=Tensor(FLOATS, shapes=[(2, 4, 3)]), derive=lambda x: require(x.shape[-1] == 3))
    assert (2, 67, 3) in {case["x"].shape for case in precommit(op)}


@pytest.mark.parametrize(
    ("op", "fault", "cases"),
    [("while_loop", "four_trips", "trips and not witness"), ("add", "both_stretch", "crossed")],
)
def test_a_build_that_is_wrong_under_one_condition_fails(space, op, fault, cases):
    done = space.run("test", op, "-k", cases, env=planted(f"{op}:{fault}"))
    assert done.code == 3, done.text
    assert {"passed", "failed"} <= set(done.statuses().values())
    assert "values differ" in done.text
