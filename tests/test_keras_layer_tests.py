"""Files in the style of OpenVINO's Keras layer tests, and what both kinds of file share."""

from types import SimpleNamespace

import pytest
from helpers import ROOT, Workspace, write

FILE = """
import numpy as np
import tensorflow as tf
from common.tf2_layer_test_class import CommonTF2LayerTest
from common.tf_layer_test_class import CommonTFLayerTest

def through(layer, **inputs):
    given = [tf.keras.Input(shape, name=name) for name, shape in inputs.items()]
    return tf.keras.Model(given, [layer(given if len(given) > 1 else given[0])]), None

class TestDefaults(CommonTF2LayerTest):
    def test_two_inputs(self, ie_device, precision, temp_dir):
        self._test(*through(tf.keras.layers.Subtract(), a=[3], b=[3]), ie_device, precision,
                   temp_dir=temp_dir, input_names=["a", "b"], input_shapes=[[5, 3], [5, 3]], more=1)

    def test_spoiled(self, ie_device, precision):
        self._test(*through(tf.keras.layers.Dense(2, "tanh"), x=[3]), ie_device, precision)

class TestOwnData(CommonTF2LayerTest):
    def _prepare_input(self, inputs_info):
        assert inputs_info == {"x": [2, 4, 3]}
        return {"x": np.linspace(-1, 1, 24).reshape(2, 4, 3)}

    def test_weights(self, ie_device, precision):
        self._test(*through(tf.keras.layers.Conv1D(2, 2), x=[4, 3]), ie_device, precision,
                   input_shapes=[[2, 4, 3]])

    def test_wrong_data(self, ie_device, precision):
        self._test(*through(tf.keras.layers.ReLU(), y=[1]), ie_device, precision)

class TestKeras(CommonTF2LayerTest):
    def check(self, first, **names):
        x, w = (tf.keras.Input([3], name=name) for name in (first, "w"))
        ends = [tf.keras.layers.Subtract(name="z")([x, w]), tf.keras.layers.ReLU(name="y")(w)]
        self._test(tf.keras.Model([x, w], ends), None, "CPU", "FP32", **names)

    def test_keras_in_order(self):
        self.check("b", input_names=["b", "w"], output_names=["z", "y"])

    def test_keras_reversed(self):
        self.check("turned", input_names=["turned", "w"], output_names=["output_0", "output_1"])

    def test_keras_dilated(self, activation=None):
        layer = tf.keras.layers.Conv3DTranspose(1, 2, dilation_rate=2, activation=activation)
        self._test(*through(layer, x=[2, 2, 2, 1]), "CPU", "FP32")

    def test_keras_dilated_spoiled(self):
        self.test_keras_dilated("tanh")

    def test_keras_dropped_option(self):
        layer = tf.keras.layers.SimpleRNN(1, None, return_state=True, unroll=True, time_major=False)
        self._test(*through(layer, x=[3, 2]), "CPU", "FP32", input_names=["x"])

    def test_keras_near_ties(self, after=lambda x: x):
        x = tf.keras.Input([3, 8, 6], dtype="int32", name="x")
        y = tf.keras.layers.UpSampling2D((5, 2), interpolation="bilinear")(x)
        self._test(tf.keras.Model(x, after(y)), None, "CPU", "FP32")

    def test_keras_near_ties_spoiled(self):
        ops = tf.keras.ops
        self.test_keras_near_ties(lambda y: y + ops.cast(200 * ops.tanh(y / 7), "int32"))

    def test_keras_typo(self):
        assert tf.keras.version().startswith("3")
        tf.keras.layers.Dence

class TestGraphs(CommonTFLayerTest):
    def check(self, first, **names):
        with tf.Graph().as_default() as graph:
            x, w = (tf.compat.v1.placeholder(tf.float32, [3], name) for name in (first, "w"))
            tf.subtract(x, w, "y"), tf.abs(w, "z")
        self._test(graph, None, "CPU", "FP32", **names)

    def test_graph_in_order(self):
        self.check("b", input_names=["b", "w"], output_names=["y", "z"])

    def test_graph_reversed(self):
        self.check("turned", input_names=["turned", "w"], output_names=["y", "z"])

    def test_graph_without_names(self):
        self.check("turned")

    def test_graph_grouped(self):
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32, [1, 2, 2, 4], "x")
            tf.nn.conv2d_transpose(x, np.ones([2, 2, 2, 4], "f"), [1, 3, 3, 4], 1, "VALID")
        self._test(graph, None, "CPU", "FP32")
"""
# A converter whose Tanh is off, and which reverses the ends of a model with an input `turned`.
FAULTS = """
import sys

if "common.engines.ov_run" in sys.orig_argv:
    import model_faults
    import openvino as ov

    model_faults.plant(["Tanh"])
    convert = ov.convert_model

    def reversing(*given, **options):
        model = convert(*given, **options)
        if any("turned" in name for port in model.inputs for name in port.names):
            return ov.Model(model.get_results()[::-1], model.get_parameters()[::-1])
        return model

    ov.convert_model = reversing
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("keras"), tmp_path_factory.mktemp("cache"))
    file = write(space.folder / "test_tf2_keras_things.py", FILE)
    faults = write(space.folder / "faults/sitecustomize.py", FAULTS).parent
    fault = {"PYTHONPATH": f"{faults}:{ROOT / 'tests/models'}"}
    done = space.run("test", file, env=fault)
    cases = {name.partition("[")[0].rpartition("::test_")[2]: c for name, c in done.cases().items()}
    return SimpleNamespace(space=space, fault=fault, done=done, cases=cases)


def test_a_keras_file_is_judged_and_a_failure_replays(ran):
    expected = {
        "two_inputs": ("passed", None),
        "spoiled": ("failed", "compare"),
        "weights": ("passed", None),
        "wrong_data": ("failed", "build"),
    }
    assert {n: (ran.cases[n]["status"], ran.cases[n]["stage"]) for n in expected} == expected
    folder = ran.done.out / "cpu-fp32-new" / ran.cases["spoiled"]["folder"]
    assert [ran.space.run("replay", folder, env=env).code for env in (ran.fault, None)] == [3, 0]


@pytest.mark.parametrize(("kind", "outputs"), [("keras", "output_1, output_0"), ("graph", "z, y")])
def test_a_converter_that_reverses_inputs_or_outputs_fails(ran, kind, outputs):
    assert ran.cases[f"{kind}_in_order"]["status"] == "passed", ran.done.text
    case = ran.cases[f"{kind}_reversed"]
    assert (case["status"], case["stage"]) == ("failed", "convert")
    assert "inputs stand in the order w, turned, but input_names gives turned, w" in case["message"]
    assert f"outputs stand in the order {outputs}," in case["message"]


def test_a_test_that_gives_no_names_asks_for_no_order(ran):
    assert ran.cases["graph_without_names"]["status"] == "passed"


def test_keras_2_builds_what_keras_3_cannot_and_the_result_says_so(ran):
    noted = {name for name, case in ran.cases.items() if "Keras 2" in str(case["warnings"])}
    assert noted == {"keras_dropped_option"}
    assert ran.cases["keras_dropped_option"]["status"] == "passed"
    typo = ran.cases["keras_typo"]
    assert (typo["status"], "'Dence'" in typo["message"]) == ("failed", True)


def test_an_integer_may_differ_only_at_a_near_tie(ran):
    assert ran.cases["keras_near_ties"]["status"] == "passed"
    assert "differ at near-ties" in ran.cases["keras_near_ties"]["warnings"][0]
    assert ran.cases["keras_near_ties_spoiled"]["stage"] == "compare"


def test_onednn_answers_only_where_tensorflow_has_no_other_kernel_and_the_result_says_so(ran):
    noted = {name for name, case in ran.cases.items() if "ran with oneDNN" in str(case["warnings"])}
    assert noted == {"keras_dilated", "keras_dilated_spoiled", "graph_grouped"}
    (said,) = [line for line in ran.done.text.splitlines() if "ran with oneDNN" in line]
    assert said.count("keras_dilated") + said.count("graph_grouped") == len(noted), said
    assert ran.cases["keras_dilated"]["status"] == "passed"
    assert ran.cases["graph_grouped"]["stage"] not in ("build", "reference")
    spoiled = ran.cases["keras_dilated_spoiled"]
    assert (spoiled["stage"], bool(spoiled["folder"])) == ("compare", True)
