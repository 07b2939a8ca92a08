"""Files in the style of OpenVINO's layer tests."""

from collections import Counter

import numpy as np
import pytest
from helpers import BIN, ROOT, planted, write

from common.layer_test_class import check_ir_version
from common.utils import tf_utils

SHARED = ROOT.parent / "shared/upstream_tests"
HEADER = """
import os
import numpy as np
import pytest
import tensorflow as tf
from common.tf_layer_test_class import CommonTFLayerTest

def net(build, dtype=tf.float32, shape=(2, 3)):
    with tf.Graph().as_default() as graph:
        build(tf.compat.v1.placeholder(dtype, shape, "x"))
    return graph.as_graph_def(), None
"""
MANY = """
class TestOld(CommonTFLayerTest):
    def _prepare_input(self, inputs_info, options):
        assert "x" in inputs_info and "x:0" in inputs_info
        inputs_info["x"] = np.full(inputs_info["x"], options["value"])
        return inputs_info

    @pytest.mark.precommit_tf_fe
    def test_old(self, ie_device, precision, ir_version, temp_dir, use_new_frontend, api_2):
        self._test(*net(lambda x: (tf.nn.top_k(x), tf.compat.v1.placeholder(tf.int32, [1]))),
                   ie_device, precision, ir_version, temp_dir, use_new_frontend=use_new_frontend,
                   api_2=api_2, kwargs_to_prepare_input={"value": 2}, anything=1)

class TestNew(CommonTFLayerTest):
    value = None

    def _prepare_input(self, inputs_info):
        return {} if self.value is None else {"x:0": self.value}

    def check(self, value, graph, **options):
        self.value = value
        self._test(*graph, "CPU", "FP32", 11, temp_dir="", **options)

    @pytest.mark.nightly
    def test_nan(self):
        self.check([np.nan, np.inf], net(tf.negative, shape=[2]))

    def test_strings(self):
        self.check(np.array(["Ab", "É"]), net(tf.strings.lower, tf.string, [2]))

    def test_loop(self):
        loop = lambda x: tf.while_loop(lambda i: i < 5, lambda i: [i + 2], [x])
        self.check(np.int64(0), net(loop, tf.int32, []))

    def test_input_shapes(self):
        self.check(np.ones(3), net(tf.abs, shape=None), input_shapes=[[3]], input_names=["x"])

    def test_integers_are_exact(self):
        self.check([[4097]], net(lambda x: tf.matmul(x, x), tf.int32, [1, 1]))

    def test_no_output(self):
        self.check(np.ones((2, 3)), net(lambda x: tf.constant(1)))

    def test_only_placeholders(self):
        self.check(None, net(lambda x: x))

    def test_graph_object(self):
        with tf.Graph().as_default() as graph:
            tf.abs(tf.compat.v1.placeholder(tf.float32, [2], "x"))
        self.check(np.ones(2), (graph, None))

    def test_tensorflow_has_its_own_kernels(self):
        from tensorflow.python.util import _pywrap_util_port
        assert not _pywrap_util_port.IsMklEnabled() and "ONEDNN_MAX_CPU_ISA" not in os.environ
        self.check(np.ones((2, 3)), net(tf.abs))

    def test_never_compares(self):
        net(tf.abs)

    @pytest.mark.xfail
    def test_xfail_with_a_typo(self):
        self.chekc()

    def test_left_out(self):
        self.check(None, net(tf.abs))

    def test_wrong_shape(self):
        self.check(np.ones(4), net(tf.abs))

    def test_other_frontend(self):
        self.check(np.ones((2, 3)), net(tf.abs), use_legacy_frontend=True)

    def test_crash(self):
        self.check(np.ones((2, 3)), net(tf.abs))

    @pytest.mark.parametrize("params", [{"a": 1, "b": 2}])
    @pytest.mark.special_xfail(args={"ie_device": "CPU", "params": {"a": 1}}, reason="expected")
    def test_special_xfail(self, params):
        self.test_integers_are_exact()

class TestWithInit(CommonTFLayerTest):
    def __init__(self): ...
    def test_lost(self): ...

class TestHidden(CommonTFLayerTest):
    pass

class TestHidden(CommonTFLayerTest):
    @pytest.mark.parametrize("n", [1, 2])
    def test_skips(self, n):
        pytest.skip("never")
"""
SMALL = """
class TestAbs(CommonTFLayerTest):
    @pytest.mark.precommit
    def test_quick(self, ie_device, precision, ir_version, temp_dir):
        self._test(*net(tf.abs), ie_device, precision, ir_version, temp_dir)

    @pytest.mark.nightly
    def test_slow(self, ie_device, precision, ir_version, temp_dir):
        self._test(*net(tf.abs), ie_device, precision, ir_version, temp_dir)
"""


def by_test(done):
    return {name.partition("[")[0].rpartition("::")[2]: c for name, c in done.cases().items()}


def test_every_generation_and_every_fault_in_one_run(space):
    write(space.folder / "layers/test_tf_Many.py", HEADER + MANY)
    write(space.folder / "layers/test_tf_Broken.py", "import unit_tests")
    variables = {**planted("crash:test_crash"), "ONEDNN_MAX_CPU_ISA": "AVX2"}
    done = space.run("test", "layers/", "absent.py", env=variables)
    cases = by_test(done)
    for name in ("test_old", "test_nan", "test_strings", "test_loop", "test_input_shapes"):
        assert cases[name]["status"] == "passed", done.text
    for name in ("test_graph_object", "test_tensorflow_has_its_own_kernels"):
        assert cases[name]["status"] == "passed", done.text
    assert "nothing but placeholders" in cases["test_only_placeholders"]["message"]
    assert cases["test_only_placeholders"]["status"] == "skipped"
    assert "--isa avx2" in cases["test_crash"]["rerun"]
    for name, stage, said in [
        ("test_integers_are_exact", "compare", "is 16785408, not 16785409"),
        ("test_no_output", "reference", "test_tf_Many.py: the graph has no output"),
        ("test_left_out", "build", "test_tf_Many.py: _prepare_input gives no value for x:0"),
        ("test_wrong_shape", "build", "gives x:0 the shape [4], but the graph takes [2, 3]"),
        ("test_other_frontend", "convert", "test_tf_Many.py: the test asks for the legacy"),
        ("test_crash", "convert", "SIGSEGV"),
        ("test_never_compares", "build", "compared nothing"),
        ("test_xfail_with_a_typo", "build", "AttributeError"),
        ("uncollected", "build", "cannot collect class TestWithInit"),
        ("layers/test_tf_Broken.py", "build", "No module named 'unit_tests'"),
    ]:
        case = cases[name]
        assert (case["status"], case["stage"], said in case["message"]) == ("failed", stage, True)
    assert cases["test_special_xfail"]["status"] == "known"
    for warning in ("class TestHidden hides", "every case skipped (2)", "absent.py does not exist"):
        assert warning in done.text
    saved = done.out / "cpu-fp32-new" / cases["test_integers_are_exact"]["folder"]
    assert space.run("replay", saved).code == 3


@pytest.fixture
def checkout(space):
    """As in OpenVINO's tree, with a harness and conftests of its own that must not be used."""
    top = space.folder / "tests/layer_tests"
    theirs = ["common/__init__", "common/layer_test_class", "conftest", "tensorflow_tests/conftest"]
    for name in theirs:
        write(top / f"{name}.py", "raise RuntimeError('upstream harness')")
    return write(top / "tensorflow_tests/test_tf_Abs.py", HEADER + SMALL)


def test_plain_pytest_inside_a_checkout(space, checkout):
    variables = {"TEST_PRECISION": "FP32;fp16", "PYTHONPATH": str(checkout.parents[1])}
    done = space.call(BIN / "pytest", checkout, "-m", "precommit", env=variables)
    assert "2 passed, 2 deselected" in done.text, done.text
    assert list(done.statuses("cpu-fp16-new").values()) == ["passed"]


def test_plain_pytest_blames_the_file_for_a_graph_that_tensorflow_refuses(space):
    refused = SMALL.replace("net(tf.abs)", "net(lambda x: tf.raw_ops.LogicalNot(x=x))")
    path = write(space.folder / "test_tf_Refused.py", HEADER + refused)
    done = space.call(BIN / "pytest", path, "-m", "precommit")
    assert "- stage build -" in done.text
    assert "does not match expected type of bool" in done.text
    assert "gen_math_ops" not in done.text


def test_a_tier_selects_by_markers(space, checkout):
    done = space.run("test", checkout.parent, "--tier", "precommit")
    assert (done.code, list(by_test(done))) == (0, ["test_quick"])


def test_plain_pytest_on_the_legacy_frontend(space, checkout, legacy_bin):
    done = space.call(legacy_bin / "pytest", checkout, "--use_legacy_frontend")
    assert list(done.statuses("cpu-fp32-legacy").values()) == ["passed", "passed"], done.text


@pytest.mark.skipif(not SHARED.is_dir(), reason="OpenVINO's own files are not beside the checkout")
def test_openvinos_own_five_files(space):
    done = space.run("test", SHARED)
    assert Counter(done.statuses().values()) == {"passed": 75, "failed": 13, "skipped": 20}
    assert done.code == 3


def test_helpers():
    assert [check_ir_version(10, limit, 11) for limit in (None, 11, 12)] == [True, False, True]
    assert list(tf_utils.permute_nchw_to_nhwc([1, 2, 3, 4])) == [1, 3, 4, 2]
    assert list(tf_utils.permute_nhwc_to_nchw([1, 3, 4, 2])) == [1, 2, 3, 4]
    assert tf_utils.permute_nchw_to_nhwc([1, 2, 3, 4], True) == [1, 2, 3, 4]
    zeros, rng = np.zeros(200), np.random.default_rng(0)
    assert set(tf_utils.mix_array_with_value(zeros, 1)) == {0, 1}
    assert tf_utils.mix_array_with_several_values(np.float32(3), [], rng) == 3
    a, b = tf_utils.mix_two_arrays_with_several_values(zeros, zeros, [(1, 2), (3, 4)], rng)
    assert set(zip(a, b, strict=True)) == {(0, 0), (1, 2), (3, 4)}
