"""Random graphs, of ops that are new to the search and with a fault that takes two of them."""

import random
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from helpers import ROOT, planted, write

from common.core.arithmetic import Arithmetic
from common.core.case import Case
from common.core.cell import Cell
from common.core.reference import Reference
from common.core.tolerance import Rounding
from common.core.verdict import Finding
from common.describe import Axis, Op, Tensor
from common.describe.recipe import Drawn
from common.engines.references import tf_graph
from common.explore.graphs import tf_calls, tf_grow, tf_source
from common.explore.graphs.failure import FailingGraph
from common.explore.graphs.graph import Graph, Step
from common.explore.graphs.options import BOUNDS, Options
from common.explore.graphs.protocol import Alone, Makeup, Member, Part, Setting
from common.judge.compare import compare_reference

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
    witness = { package = "pasted", case = "pasted-found" }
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
    assert (done.code, "Known: folded-flip" in done.text) == (0, True), done.text


def shipped(*names):
    members = (Member(str(ROOT / "ops" / name), (name,), ()) for name in names)
    return Setting(tuple(members), Cell())


def test_no_graph_takes_an_op_outside_its_domain():
    graphs = filter(None, (tf_grow.grow(shipped("hsv_to_rgb", "neg"), seed) for seed in range(20)))
    colours = [g.values[s.reads["images"]] for g in graphs for s in g.steps if "images" in s.reads]
    assert colours
    assert all(images.min() >= 0 and images.max() <= 1 for images in colours)


def test_a_result_of_zeros_is_allowed_the_absolute_error_of_its_op(tmp_path, monkeypatch):
    values = {"x": np.ones(3, np.float32), "out": np.zeros(3, np.float32)}
    rounding = Rounding(floor=3e-6, reason="Stated.")
    step = Step(
        "step", "Relu", lambda x: {"y": tf.nn.relu(-x)}, {"x": "x"}, {}, {"y": "out"}, rounding
    )
    monkeypatch.setattr(tf_calls, "_grow", lambda *_: Graph([step], values))
    assert tf_calls.alone(Alone(shipped(), Part(0, "static"), Arithmetic(), str(tmp_path)))
    reference = Reference.load(tmp_path)
    wrong = [
        bool(compare_reference(reference, {"out:0": values["out"] + error}, Arithmetic()).findings)
        for error in (2e-6, 4e-6)
    ]
    assert wrong == [False, True]


def test_a_printed_builder_keeps_an_attribute_that_python_renames():
    case = Case("found", {"x": np.ones((1, 2, 1), np.float32)})
    graph, _, outputs = tf_graph.build_graph(
        lambda x: {"y": tf.squeeze(x, [2])}, case.arrays(0), {}, (), "static"
    )
    printed = {}
    exec(tf_source.package(graph, outputs, case)["builder.py"], printed)
    with tf.Graph().as_default():
        assert printed["build"](tf.ones((1, 2, 1)))["y"].shape == (1, 2)


def failure(ops, stage, check, message=""):
    outline = Makeup(dict(enumerate(ops.split())), {}, [])
    verdict = SimpleNamespace(findings=[Finding(stage, check, message)])
    return FailingGraph(Part(0, "static"), outline, SimpleNamespace(verdict=verdict))


WRONG = failure("Transpose Tile", "compare", "shape")
REFUSED = failure("Transpose Tile", "convert", "error", "No rank for op/step1 f32[2,3]")


@pytest.mark.parametrize(
    ("earlier", "later", "same"),
    [
        (WRONG, failure("Transpose Relu Tile", "compare", "values"), True),
        (WRONG, failure("Transpose Pad", "compare", "shape"), False),
        (WRONG, REFUSED, True),
        (REFUSED, WRONG, False),
        (REFUSED, failure("Pad", "convert", "error", "No rank for op/step4 i32[7]"), True),
        (REFUSED, failure("Pad", "convert", "error", "Out of range"), False),
        (failure("AddN Div", "compare", "missing"), WRONG, False),
        (failure("Tile", "compare", "shape"), WRONG, False),
    ],
)
def test_finds_are_grouped_by_their_error_or_their_ops(earlier, later, same):
    assert earlier.shares_cause_with(later) == same


def test_most_ops_take_the_axis_of_their_graph_counted_from_either_end():
    op, options = Op(x=Tensor(["float32"]), axis=Axis()), Options(random.Random(0), axis=1)
    axes = [options.choose(op, rank=3)["axis"] for _ in range(100)]
    assert min(axes.count(1), axes.count(-2)) > 30


def test_a_plainer_slice_cuts_one_axis_and_is_never_empty():
    options, drawn = Options(random.Random(0), axis=1), Drawn(dict.fromkeys(BOUNDS, np.ones(3)), {})
    plain = [d for d in (options.plainer(drawn, (2, 4, 3)) for _ in range(100)) if d.attrs]
    assert plain
    for each in plain:
        assert each.attrs == {"begin_mask": 1, "end_mask": 1}
        assert range(4)[slice(*(int(each.operands[name][1]) for name in BOUNDS))]
