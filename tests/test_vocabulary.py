"""Each key and word of a `when` is one that the op can have."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from common.core.traits import traits_of
from common.known.conditions import When
from common.known.signatures import SIGNATURES
from common.known.vocabulary import VALUE_WORDS, check_conditions


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ({"values": "!nna"}, "`values` is never 'nna'"),
        ({"op": "Gather", "param": {"values": "!nan"}}, "Did you mean params.values?"),
        ({"op": "Add", "dtype": "!int33"}, "is never 'int33'"),
        ({"op": "Conv2D", "padding": "!SAM"}, "Did you mean SAME?"),
        ({"op": "Conv2D", "paddings": "!SAME"}, "Did you mean padding?"),
        ({"op": "Conv2D", "strides": "!one"}, "It is a number"),
        ({"op": "Conv2D", "const": "!filters"}, "Did you mean filter?"),
        ({"op": "Sum", "keep_dims": "!yes"}, "is never 'yes'"),
        ({"op": "Add", "x": {"shape": "!2,3"}}, "a shape such as 2x3"),
        ({"op": "!Equl"}, "Did you mean Equal?"),
        ({"graph": {"ops": "!ExpandDim"}}, "Did you mean ExpandDims?"),
        ({"graph": {"run": "!1"}}, "`graph.run` is not a fact"),
        ({"op": "Add", "z": {"from": {"op": "Abs"}}}, "`z.from` is not a fact of Add"),
        ({"op": "Add", "x": {"from": {"op": "Abs", "a": {"rank": "!1"}}}}, "not a fact of Abs"),
        ({"op": "Add", "x": {"from": {"through": "!Relu66"}}}, "`through` names no op"),
        ({"op": "While", "body": "!moves_inputs"}, "Did you mean moves_input?"),
        ({"values": "nan|!inf"}, "is never '!inf'"),
    ],
)
def test_a_slip_is_refused(when, said):
    with pytest.raises(ValueError, match=r"^`") as refusal:
        check_conditions([When.parse(when, Path())])
    assert said in f"{refusal.value}"


@pytest.mark.parametrize(
    "when",
    [
        {"op": "conv2d", "padding": "same", "dtype": "FLOAT*"},
        {"op": "Pad|PadV2", "constant_values": {"values": "!positive"}},
        {"op": "OurOwnKernel", "tiles": {"rank": 2}, "mode": "!fast"},
    ],
)
def test_any_letter_case_one_of_several_ops_and_a_custom_op_are_taken(when):
    assert check_conditions([When.parse(when, Path())]) is None


def test_the_words_are_those_that_data_can_have():
    floats = np.array([-0.0, 0, 0.5, -1e300, 1e-40, 0.1, np.nan, np.inf])
    samples = [floats, np.array([2**40]), np.array([1, 2, 0]), np.array([b"", ".\u00a0".encode()])]
    assert {word for x in samples for word in traits_of(x)["values"]} == set(VALUE_WORDS)


def test_the_signatures_are_those_of_the_pinned_tensorflow():
    command = [sys.executable, "-m", "common.engines.references.tf_signatures"]
    assert (
        subprocess.run(command, capture_output=True, check=True).stdout == SIGNATURES.read_bytes()
    )
