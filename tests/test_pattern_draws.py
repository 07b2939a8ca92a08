"""What `explore` may draw of a pattern: empty tensors, the largest floats and NaN."""

import contextlib
import warnings

import numpy as np
import pytest
import tensorflow as tf
from helpers import ROOT

from common.core.case import Case
from common.core.loading import load_name
from common.describe.fields import InvalidChoicesError
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_lost_nan import without_nan


@pytest.mark.parametrize(
    ("pattern", "choices"),
    [
        ("channel_order", dict(shape=(1, 3, 3, 0))),
        ("conv_scale", dict(shape=(1, 4, 4, 0))),
        ("conv_strides", dict(shape=(1, 4, 4, 0))),
        ("conv_tail", dict(shape=(1, 8, 8, 0))),
        ("conv_tail", dict(values="extremes")),
        ("dilated_conv", dict(shape=(1, 8, 8, 0))),
        ("expand_gather", dict(shape=(0, 3), axis=0)),
        ("layer_norm", dict(shape=(4, 1, 2), axis=2, keepdims=False)),
        ("pad_conv", dict(shape=(1, 4, 4, 0))),
        ("quantised_layer", dict(shape=(1, 0, 4, 4), layer="conv", padding="VALID")),
        ("quantised_layer", dict(values="extremes")),
        ("quantised_move", dict(shape=(1, 2, 5, 1), then="gather")),
        ("split_concat", dict(shape=(1, 4, 4, 0), convolved=True)),
    ],
)
def test_a_draw_is_ruled_out_or_tensorflow_runs_it(pattern, choices):
    folder = ROOT / "patterns" / pattern
    with contextlib.suppress(InvalidChoicesError), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        case = load_name(folder, "cases", "OP").case(**choices)
        operands = {name: tf.constant(array) for name, array in case.arrays(0).items()}
        assert "y" in load_name(folder, "builder", "build")(**operands, **case.attrs)


def test_a_nan_that_relu_loses_is_predicted_through_the_ops_after_it():
    operands = {
        "x": np.array([np.nan, 3], np.float32).reshape(1, 2, 1, 1),
        "wide": np.ones((1, 1, 1, 1), np.float32),
        "narrow": np.full((1, 1, 1, 1), 2, np.float32),
    }
    case = Case("nan", operands, {"stride": 1})
    ((name, answer),) = without_nan(DrawnCase(ROOT / "patterns/conv_strides", case, [operands]))
    assert (name, answer["y:0"].ravel().tolist()) == ("nan-becomes-zero", [0, 12])
