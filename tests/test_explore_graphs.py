"""Random graphs, of ops that are new to the search and with a fault that takes two of them."""

import re
import shutil

from helpers import planted, write

SQUARE = 'x=Tensor(["float32"], shapes=[(3, 3)]), derive=lambda x: require(len(x) == len(x.T))'
# The planted fault drops MatMul's transposes, and OpenVINO first folds a Transpose into them.
FAULT = planted("matmul:flips_ignored_when_square")
KNOWN = """
    [[failure]]
    name = "folded-flip"
    kind = "defect"
    cause = "Planted."
    cells = ["*"]
    when = { op = "BatchMatMulV2", any_input.from.op = "Transpose" }
    stage = "compare"
    witness = { package = "pasted", case = "found" }
    """


def test_a_fault_of_two_ops_is_found_once_then_pasted_recorded_and_passed_over(space):
    space.describe_op("flip", "Transpose", "lambda x: {'y': tf.transpose(x)}", SQUARE)
    product = "lambda x: {'y': tf.raw_ops.BatchMatMulV2(x=x, y=x)}"
    space.describe_op("product", "BatchMatMulV2", product, SQUARE)
    space.describe_op("running", "Cumsum", "lambda x: {'y': tf.cumsum(x)}", SQUARE)
    space.describe_op("noise", "RandomUniform", "lambda x: {'y': tf.random.uniform([2])}", SQUARE)
    arguments = ["explore", "--graphs", "--cases", "16", "--seed", "1"]

    done = space.run(*arguments, env=FAULT)
    assert done.code == 3, done.text
    assert "Left out for state or random numbers: noise" in done.text
    assert re.search(r"1 found in 16 graphs.*\n.* repeated a find", done.text)
    (saved,) = done.out.glob("cpu-fp32-new/explore/graph-Transpose-BatchMatMulV2-[0-9]*")
    assert "tf.raw_ops.Transpose(" in done.text
    assert [space.run("replay", saved, env=env).code for env in (FAULT, None)] == [3, 0]

    pasted = space.folder / "patterns/pasted"
    write(pasted.with_name("known_failures.toml"), KNOWN)
    pasted.mkdir()
    for name in ("BUILD.toml", "builder.py", "cases.py"):
        shutil.copy(saved / name, pasted)
    done = space.run("test", "pasted", env=FAULT)
    assert done.statuses()["pasted-found"] == "known", done.text

    done = space.run(*arguments, env=FAULT)
    assert (done.code, "failed as is known" in done.text) == (0, True), done.text
