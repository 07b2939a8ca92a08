"""What the harness derives from an op's description."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import BIN, ROOT

from common.core.cell import Cell
from common.core.data import FLOATS, INTEGERS
from common.describe import Axis, Broadcast, Choice, OneOf, Op, Tensor, require
from common.targets.package import Package


def with_attributes():
    return Op(
        x=Tensor(FLOATS + INTEGERS, rank=(0, 4)),
        mode=OneOf("a", "b", "c"),
        size=OneOf(1, 2, 3, 4),
        flag=OneOf(False, True),
        derive=lambda mode, size: require((mode, size) != ("c", 4)),
        outputs=["first", "second"],
    )


def tier(op, name):
    return [case for case in op.cases() if name in ("nightly", case.tier)]


def test_precommit_has_each_option_and_nightly_each_valid_pair():
    op = with_attributes()
    options = op.own_options

    def plain(cases):
        kept = (c for c in cases if c.name.startswith("float32") and "specials" not in c.name)
        return [c.attrs for c in kept if c.arrays(0)["x"].size]

    quick, every = plain(tier(op, "precommit")), plain(tier(op, "nightly"))
    assert all({attrs[name] for attrs in quick} == set(options[name]) for name in options)
    for one, other in itertools.combinations(options, 2):
        wanted = set(itertools.product(options[one], options[other])) - {("c", 4)}
        assert {(attrs[one], attrs[other]) for attrs in every} == wanted


def test_the_harness_varies_what_no_op_has_to_say():
    op = with_attributes()
    quick, every = tier(op, "precommit"), tier(op, "nightly")
    data = [case.arrays(0)["x"] for case in quick]
    assert {(), (3, 4, 67), (0, 4, 5)} <= {x.shape for x in data}
    assert any(np.isnan(x).any() and np.isinf(x).any() for x in data)
    assert any(x.size and x.max() == np.finfo("float32").max for x in data)
    assert {case.only for case in quick} == {None, "first", "second"}
    assert any(case.stripped for case in quick)
    assert {case.arrays(0)["x"].dtype.name for case in every} == {*FLOATS, *INTEGERS}
    assert {case.shapes for case in every} == {"static", "resized", "dynamic", "unranked"}
    assert {case.const for case in every} == {(), ("x",)}
    assert (len(quick) < 16, len(every) < 75) == (True, True)


def test_axes_count_from_both_ends_and_are_constant_or_fed():
    quick = tier(Op(x=Tensor(FLOATS, rank=(1, 4)), axis=Axis()), "precommit")
    assert {int(case.arrays(0)["axis"]) for case in quick} == {0, 1, 2, -1, -2}
    assert {case.const for case in quick} == {(), ("axis",)}


def test_later_runs_change_only_the_sizes_that_the_constants_allow():
    op = Op(x=Tensor(FLOATS), y=Broadcast(), rounds=True)
    runs = op.case(y="row", const="rest", shapes="resized").runs(0)
    assert [run["x"].shape for run in runs] == [(3, 4, 5), (6, 8, 5), (3, 12, 5)]
    assert all(np.array_equal(run["y"], runs[0]["y"]) for run in runs)


def test_two_operands_meet_on_every_pair_of_special_values():
    x, y = Op(x=Tensor(FLOATS), y=Broadcast()).case(values="specials").arrays(0).values()
    assert (
        len({(a.tobytes(), b.tobytes()) for a, b in zip(x.flat[:36], y.flat[:36], strict=True)})
        == 36
    )


def test_ids_are_the_same_in_every_process():
    def ids(hash_seed):
        variables = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, ROOT / "layercheck.py", "query", "conv2d", "gather", "--cases"]
        return subprocess.run(command, env=variables, capture_output=True, check=True).stdout

    assert ids("1") == ids("2")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"mode": "same"}, "mode must be a Tensor"),
        ({"y": Tensor(FLOATS)}, "one Tensor"),
        ({"n": Choice(1, 2), "derive": lambda n: require(n == 1)}, "no valid case has {'n': 2}"),
        ({"derive": lambda size: None}, "asks for size"),
        ({"picked": [{"shap": (1,)}]}, "Did you mean shape?"),
        ({"picked": [{"values": "odd"}]}, "no 'odd' values"),
    ],
)
def test_a_faulty_description_says_what_to_mend(fields, said):
    with pytest.raises((TypeError, ValueError)) as refusal:
        Op(x=Tensor(FLOATS), **fields).cases()
    assert said in str(refusal.value)


def test_the_gpu_tier_is_a_small_pick():
    tanh = Package.load(ROOT / "ops/tanh")
    quick = [case for case in tanh.cases_in(Cell("GPU")) if case.tier == "precommit"]
    assert len([case for case in quick if case.id not in tanh.witnesses]) == 2


def test_one_compiled_model_runs_several_shapes_and_a_failure_in_one_replays(space):
    # Model and builder agree on the first shape alone, which the extension takes for every shape.
    extension = """
        import numpy as np, openvino.opset13 as o
        from openvino.frontend import ConversionExtension as Rule
        EXTENSIONS = [Rule("Size", lambda context: [o.constant(np.int32(60)).output(0)])]
        """
    builder = "lambda x: {'y': x + tf.cast(tf.raw_ops.Size(input=x), x.dtype)}"
    space.describe_op(
        "count", "Size", builder, "x=Tensor(FLOATS), extension=True", extension_py=extension
    )
    done = space.run("test", "size", "-k", "resized")
    (case,) = done.cases().values()
    assert [found["message"][-25:] for found in case["findings"]] == [
        "(run 2 of the same model)",
        "(run 3 of the same model)",
    ], done.text
    folder = done.out / "cpu-fp32-new" / case["folder"]
    assert space.run("replay", folder).code == 3
    assert "y:0@2: wrong values" in space.call(BIN / "python", folder / "repro.py").text


def test_a_case_whose_graph_lacks_its_op_fails(space):
    space.describe_op("twice", "Mul", "lambda x: {'y': x + x}", "x=Tensor(FLOATS)")
    done = space.run("test", "--case", "twice-float32-3x4x5")
    assert (
        done.code,
        "has AddV2, Identity, Placeholder, but the case is for Mul" in done.text,
    ) == (1, True)


def test_plain_pytest_runs_a_described_op(space):
    done = space.call(BIN / "pytest", ROOT / "ops/tanh", "-k", "3x4x67", "-p", "no:cacheprovider")
    assert (done.code, " passed" in done.text) == (0, True), done.text


def test_an_open_answer_is_judged_by_what_is_promised(space):
    builder = "lambda x: {'y': tf.raw_ops.RandomUniform(shape=tf.shape(x), dtype=x.dtype) + x}"
    promise = "def promised(outputs, x, **_):\n    return {'y': (0 <= outputs['y'] - x) & (outputs['y'] - x <= LIMIT)}"  # noqa: E501
    for limit, status in [("1", "passed"), ("0.5", "failed")]:
        checks = promise.replace("LIMIT", limit)
        space.describe_op("noise", "RandomUniform", builder, "x=Tensor(FLOATS)", checks_py=checks)
        done = space.run("test", "--case", "noise-float32-3x4x5")
        assert list(done.statuses().values()) == [status], done.text
