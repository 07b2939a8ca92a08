"""A witness's data, as the texts that results keep of it."""

import numpy as np
import pytest

from common.core.case import Case
from common.core.tensors import BFLOAT16
from common.core.verdict import Finding, Shown
from common.known import example


@pytest.mark.parametrize(
    ("array", "kind", "values"),
    [
        (np.array([[0.1, -0.0, np.nan]], "float32"), "float32[1, 3]", "[[0.1, -0.0, nan]]"),
        (np.array(2**63 + 1, "uint64"), "uint64[]", "9223372036854775809"),
        (np.array([1.5], BFLOAT16), "bfloat16[1]", "[1.5]"),
        (np.array([(7,)], [("qint8", "int8")]), "qint8[1]", "[7]"),
        (np.array([b"a", b"\xff"]), "string[2]", r"['a', '\xff']"),
        (np.zeros((2, 0), "bool"), "bool[2, 0]", "empty"),
        (np.ones((1000, 1000), "int8"), "int8[1000, 1000]", f"[{'1, ' * 12}...]"),
    ],
)
def test_a_tensor_is_shown_exactly_or_cut_short(array, kind, values):
    assert example.asked("entry", Case("c", {"x": array})).inputs == (Shown("x", kind, values),)


def test_only_the_wrong_outputs_are_kept_of_every_run():
    one = np.array(1)
    outputs = {"y:0": one, "other:0": one, "y:0@2": one}
    wrong = (Finding("compare", "values", "differs", "y"),)
    shown = example.answered(example.asked("entry", Case("c", {})), outputs, outputs, wrong)
    assert [tensor.name for tensor in shown.openvino] == ["y", "y in run 2"]
