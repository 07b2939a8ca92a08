"""Files in the style of OpenVINO's Keras layer tests."""

from helpers import ROOT, write

FILE = """
import numpy as np
import tensorflow as tf
from common.tf2_layer_test_class import CommonTF2LayerTest

def through(layer, **inputs):
    given = [tf.keras.Input(shape, name=name) for name, shape in inputs.items()]
    return tf.keras.Model(given, [layer(given if len(given) > 1 else given[0])]), None

class TestDefaults(CommonTF2LayerTest):
    def test_two_inputs(self, ie_device, precision, temp_dir):
        self._test(*through(tf.keras.layers.Subtract(), b=[3], a=[3]), ie_device, precision,
                   temp_dir=temp_dir, input_names=["b", "a"], input_shapes=[[5, 3], [5, 3]], more=1)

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
"""


def test_a_keras_file_is_judged_and_a_failure_replays(space):
    file = write(space.folder / "test_tf2_keras_things.py", FILE)
    fault = {"PYTHONPATH": str(ROOT / "tests/models"), "OV_MODEL_FAULTS": "Tanh"}
    done = space.run("test", file, env=fault)
    cases = {
        name.rpartition("::")[2].partition("[")[0]: case for name, case in done.cases().items()
    }
    assert {name: (case["status"], case["stage"]) for name, case in cases.items()} == {
        "test_two_inputs": ("passed", None),
        "test_spoiled": ("failed", "compare"),
        "test_weights": ("passed", None),
        "test_wrong_data": ("failed", "build"),
    }
    folder = done.out / "cpu-fp32-new" / cases["test_spoiled"]["folder"]
    assert [space.run("replay", folder, env=env).code for env in (fault, None)] == [3, 0]
