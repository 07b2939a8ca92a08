"""Files in the style of OpenVINO's TFLite layer tests."""

from helpers import BIN, write

CELL = "cpu-fp32-tflite"
LITE = """
import numpy as np
import pytest
import tensorflow as tf
from common.tflite_layer_test_class import TFLiteLayerTest
from common.utils.tflite_utils import activation_helper, additional_test_params, parametrize_tests

def clamped(x, params):
    y = tf.add(x, np.float32([1, 2, 3]), name="sum" if params["activation"] else "y")
    activation_helper(y, params["activation"], "y")

def one_row(x, _):
    tf.gather_nd(x, [[1]], name="y")

TESTS = parametrize_tests([dict(build=clamped, ops=["ADD"])], additional_test_params[1])
TESTS += [
    dict(build=lambda x, _: tf.math.log(x, "y"), ops=(["EXP"], ["LOG"]),
         kwargs_to_prepare_input="positive"),
    dict(build=lambda x, _: tf.unique(tf.reshape(x, [-1]), name="y"), ops=["UNIQUE", "RESHAPE"]),
    dict(build=lambda x, _: tf.sin(tf.abs(x), "y"), ops=["SIN"]),
    dict(build=one_row, ops=["GATHER_ND"]),
    dict(build=lambda x, _: tf.sin(x, "y"), ops=["SIN"], kwargs_to_prepare_input="postive"),
]
NAMES = "plain relu relu6 unit positive wrong other_ops replaced mistyped".split()

class TestLite(TFLiteLayerTest):
    inputs, outputs = ["x"], ["y"]

    def make_model(self, params):
        self.allowed_ops, self.kind = params["ops"], params.get("kwargs_to_prepare_input")
        with tf.Graph().as_default() as graph:
            params["build"](tf.compat.v1.placeholder(tf.float32, (4, 3), "x"), params)
        return graph.as_graph_def()

    def _prepare_input(self, inputs_dict, generator=None):
        given = super()._prepare_input(inputs_dict, generator)
        assert all((x.min() > 0) == (self.kind == "positive") for x in given.values())
        return given

    @pytest.mark.parametrize("params", TESTS, ids=NAMES)
    def test_lite(self, params, ie_device, precision, temp_dir):
        self._test(ie_device, precision, temp_dir, params)
"""
OTHER = """
import tensorflow as tf
from common.tf_layer_test_class import CommonTFLayerTest

class TestOther(CommonTFLayerTest):
    def test_other(self, ie_device, precision):
        with tf.Graph().as_default() as graph:
            tf.abs(tf.compat.v1.placeholder(tf.float32, [2], "x"))
        self._test(graph, None, ie_device, precision)
"""


def test_tflite_files_choose_their_cell_and_only_openvinos_fault_fails_at_compare(space):
    done = space.run("test", write(space.folder / "test_tfl_Lite.py", LITE), "-n", "0")
    cases = {name.rpartition("-")[2][:-1]: case for name, case in done.cases(CELL).items()}
    assert {name: (case["status"], case.get("stage")) for name, case in cases.items()} == {
        **dict.fromkeys(["plain", "relu", "relu6", "unit", "positive"], ("passed", None)),
        "wrong": ("failed", "compare"),  # nothing reads the indices of this Unique
        "other_ops": ("failed", "build"),
        "replaced": ("skipped", None),
        "mistyped": ("failed", "build"),
    }
    assert "makes ['ABS', 'SIN'], but allowed_ops is ['SIN']" in cases["other_ops"]["message"]
    assert "makes SLICE of this GATHER_ND" in cases["replaced"]["message"]
    assert "Use one of positive" in cases["mistyped"]["message"]
    assert (done.out / CELL / cases["wrong"]["folder"] / "graph.tflite").is_file()
    assert not (done.out / "cpu-fp32-new").exists()


def test_a_mix_is_refused_by_the_command_and_sorted_into_cells_by_plain_pytest(space):
    write(space.folder / "mix/test_tfl_Lite.py", LITE)
    write(space.folder / "mix/test_tf_Other.py", OTHER)
    refused = space.run("test", "mix")
    assert refused.code == 2
    assert "TFLite tests and others" in refused.text
    done = space.call(BIN / "pytest", "mix", "-k", "relu6 or test_other")
    assert done.code == 0, done.text
    assert [*done.statuses(CELL).values(), *done.statuses().values()] == ["passed", "passed"]
