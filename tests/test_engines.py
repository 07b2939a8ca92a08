"""What each engine is given, and what is read back from it."""

import pytest
from helpers import NEGATE, planted, write

STRINGS = "lambda x: {'y': tf.raw_ops.StringLower(input=x)}"
RAGGED = """lambda x: {'y': tf.RaggedTensor.from_row_splits(x, [0, 1, 3], validate=False)
    .to_tensor(shape=[2, 2])}"""


def only(name, x):
    return f'x=Tensor(["{x.partition("(")[0]}"]), picked=[Case("{name}", {{"x": np.{x}}})]'


def test_graphs_that_upstreams_files_once_failed_on(space):
    space.describe_op(
        "same", "Identity", "lambda x: {'y': tf.identity(x)}", only("it", "float32([1, 2])")
    )
    space.describe_op("ragged", "RaggedTensorToTensor", RAGGED, only("it", "float32([1, 2, 3])"))
    empty = 'x=Tensor(["string"]), picked=[Case("it", {"x": np.array([""] * 60)})]'
    space.describe_op("lower", "StringLower", STRINGS, empty)
    done = space.run("test", "-n", "0", *(f"--case={op}-it" for op in ("same", "ragged", "lower")))
    assert list(done.statuses().values()) == ["passed"] * 3, done.text


def test_references_are_made_without_onednn_and_the_isa_holds_openvino_alone(space):
    builder = """
        import os
        from tensorflow.python.util import _pywrap_util_port as port

        def build(x):
            assert not port.IsMklEnabled() and "ONEDNN_MAX_CPU_ISA" not in os.environ
            return {"y": -x}
        """
    space.add_op(builder_py=builder)
    variables = {"TF_ENABLE_ONEDNN_OPTS": "1", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    done = space.run("test", "--isa", "sse41", env=variables)
    where = done.results()["environment"]
    assert (done.code, where["isa"], where["kernels"]) == (0, "sse41", "sse41"), done.text


def test_the_isa_holds_openvinos_own_choice_of_kernels_too(space):
    """Under oneDNN's limit alone, this MVN crashes on a processor with AVX-512."""
    case = "layer_norm-float32-4x4x4-const_axis-const_epsilon"
    done = space.run("test", "layer_norm", "--case", case, "--isa", "avx2", "-n0")
    assert done.code == 0, done.text


def test_tokenizers_that_match_but_do_not_import_are_an_environment_error(space):
    write(space.folder / "openvino_tokenizers.py", "raise ImportError('no libicu')")
    done = space.run("test", "equal", "-k", "utf8", env={"PYTHONPATH": str(space.folder)})
    assert (done.code, "fails to import (ImportError: no libicu)" in done.text) == (36, True)


def test_tokenizers_of_another_release_skip_the_string_cases(space):
    fake = "__version__, is_openvino_tokenizers_compatible = '2025.0.0.0', False"
    write(space.folder / "openvino_tokenizers.py", fake)
    cases = ["--case=equal-string-utf8", "--case=equal-float32-specials"]
    done = space.run("test", "equal", *cases, env={"PYTHONPATH": str(space.folder)})
    assert (done.code, sorted(done.statuses().values())) == (0, ["passed", "skipped"]), done.text


def test_an_op_that_hangs_or_exits_fails_alone(space):
    forever = "__import__('time').sleep(999)"
    second_hangs = f'lambda rng: name == "second" and {forever} or '
    space.add_op("drawing", cases_py=NEGATE["cases.py"].replace("lambda rng: ", second_hangs))
    space.add_op("exiting", cases_py="import sys\nsys.exit(0)")
    space.add_op("building", builder_py=f"def build(x):\n    {forever}")
    cases = ["--case=drawing-first", "--case=drawing-second", "--case=building-first"]
    done = space.run("test", "--timeout", "10", "-n", "0", *cases)
    assert (done.code, done.statuses()["drawing-first"]) == (1, "passed"), done.text
    for name in ("drawing-second", "building-first"):
        assert "no answer within 10 s" in done.cases()[name]["message"]
    assert "cases.py:2: SystemExit: 0" in done.text
    assert "--tx" not in done.text


@pytest.mark.parametrize(("flags", "work"), [([], "crrr"), (["--no-cache"], "cr" * 6)])
def test_cases_and_precisions_share_their_work_unless_the_cache_is_off(space, flags, work):
    """The three cases have one graph with no constants, and AVX2 computes FP16 in f32."""
    space.add_op(builder_py="def build(x):\n    return {'y': abs(x)}\n")
    for precision in ("FP32", "FP16"):
        arguments = ["test", "-n0", "--isa=avx2", f"--precision={precision}", *flags]
        assert space.run(*arguments, env=planted(f"count:{space.folder}/tally")).code == 0
    assert (space.folder / "tally").read_text() == work


def test_an_ir_with_f16_weights_is_run_for_itself(space):
    space.add_op(builder_py="def build(x):\n    return {'y': x + 0.5}\n")
    for precision in ("FP32", "FP16"):
        arguments = ["test", "-n0", "--isa=avx2", f"--precision={precision}", "-k", "first"]
        assert space.run(*arguments, env=planted(f"count:{space.folder}/tally")).code == 0
    assert (space.folder / "tally").read_text() == "crr"
