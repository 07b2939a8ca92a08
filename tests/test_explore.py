"""Finding, grouping and shrinking."""

import contextlib
import functools
import itertools

import numpy as np
import pytest
from helpers import OPS, ROOT, planted
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from common.core.case import Case
from common.core.data import FLOATS, SIGNED
from common.core.loading import load_name
from common.core.tensors import dtype_name
from common.describe.fields import InvalidChoicesError
from common.describe.windows import below_zero
from common.explore import drawing, snippet

# The id of a stormy case has that word, on which a crash can be planted.
PRODUCTS = """
    x=Tensor(["int32"], rank=(2, 2), values=between(4097, 5000)),
    sky=Choice("calm", "stormy"),
    derive=lambda x, values, shapes: require(
        0 < x.size < 26 and (values, shapes) == ("ordinary", "static")
    )"""
NEGATED = "lambda x: {'y': -x}"
KNOWN_CRASH = """
    [[failure]]
    name = "smallest"
    kind = "defect"
    cause = "Planted."
    cases = ["1x1"]
    cells = ["*"]
    openvino = ">=2024"
    stage = "convert"
    checks = ["crash"]
    error = "SIGSEGV"
    """


def pasted(text):
    (case,) = eval(text, {"Case": Case, "np": np})
    return case


def test_two_causes_are_found_shrunk_and_repeated_from_the_seed(space):
    builder = "lambda x: {'y': tf.matmul(x, x, transpose_b=True)}"
    space.describe_op("product", "MatMul", builder, PRODUCTS)
    # A shipped entry knows that large integer products round.
    arguments = ["explore", "--cases", "150", "--seed", "3", "--ignore-known"]
    found = []
    for out in ("a", "b"):
        done = space.run(*arguments, "--out", out, env=planted("crash:stormy"))
        assert done.code == 3, done.text
        folders = (space.folder / out).glob("cpu-fp32-new/explore/*")
        found.append({folder.name: (folder / "case.txt").read_text() for folder in folders})
    assert found[0] == found[1]
    wrong, crash = (pasted(text) for _, text in sorted(found[0].items()))
    assert crash.name == "int32-1x1-sky_stormy-found"
    assert wrong.operands["x"].size <= 4
    assert space.run("replay", f"a/cpu-fp32-new/explore/product-{wrong.name}").code == 3


def test_known_failures_are_passed_over(space):
    space.describe_op("negate", "Neg", NEGATED, PRODUCTS, known_failures_toml=KNOWN_CRASH)
    arguments, fault = ["explore", "--cases", "12", "--seed", "0"], planted("crash:1x1")
    done = space.run(*arguments, env=fault)
    assert (done.code, "0 found in 12 cases" in done.text) == (0, True), done.text
    done = space.run(*arguments, "--ignore-known", env=fault)
    assert (done.code, "Rediscovered 1 of 1" in done.text) == (3, True), done.text


@functools.cache
def strategy(op):
    folder = ROOT / "ops" / op
    return drawing.cases(load_name(folder, "cases", "OP"), folder / "cases.py")


def test_a_description_is_enough_to_find_and_shrink_a_fault(space):
    space.describe_op("square", "MatMul", "lambda x: {'y': x @ x}", """
        x=Tensor(["int32"], shapes=[(3, 3)], values=between(3000, 5000)),
        derive=lambda x: require(x.size and x.shape[0] == x.shape[1])""")  # fmt: skip
    done = space.run("explore", "matmul", "--cases", "12", "--seed", "0", "--ignore-known")
    assert (done.code, "OpenVINO" in done.text, "Case(" in done.text) == (3, True, True), done.text


@pytest.mark.parametrize("op", ["equal", "eye", "matmul", "gather", "conv2d", "while_loop"])
@settings(max_examples=30, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
@given(st.data())
def test_a_drawn_case_pastes_back_as_itself(op, data):
    case = data.draw(strategy(op))
    again = pasted(snippet.source(case))
    assert (again.id, again.content()) == (case.id, case.content())


def test_errors_in_drawing_are_explained_and_a_later_intermittent_fault_is_still_saved(space):
    space.describe_op("a_fill", "Neg", NEGATED, """
        x=Tensor(["float32"], shapes=[(3,)]),
        derive=lambda x: {"x": x + 1 // (x.size in (0, 3, 6, 9) or x.size >= 67)}""")  # fmt: skip
    space.describe_op("b_exit", "Neg", NEGATED, """
        x=Tensor(["float32"], shapes=[(3,)]),
        derive=lambda x: exit(0) if 0 < x.size < 67 and x.size % 3 else None""")  # fmt: skip
    space.add_op("c_listed")
    space.add_op("d_retired", strategy_py="")
    space.describe_op("e_flaky", "Neg", NEGATED, 'x=Tensor(["float32"], rank=(0, 0))')
    fault = planted("crash:scalar-dynamic")  # which misses the second run, of scalar-found-dynamic
    done = space.run("explore", "--cases", "40", "--seed", "0", env=fault)
    assert done.code == 1, done.text
    for words in (
        "a_fill/cases.py:8: ZeroDivisionError",
        "while drawing {'dtype': 'float32', 'shape': (",
        "b_exit/cases.py:8: SystemExit",
        "c_listed/cases.py: `explore` draws from a description",
        "d_retired/strategy.py: `explore` now draws from the op's description, so delete",
        "FAILED e_flaky-float32-scalar-dynamic",
        "INTERMITTENT",
    ):
        assert words in done.text, done.text
    saved = done.out / "cpu-fp32-new/explore/e_flaky-float32-scalar-dynamic"
    assert "SIGSEGV" in (saved / "report.md").read_text()


def test_each_family_of_data_is_drawn_in_each_type_that_it_does_not_rule_out():
    for op in OPS:
        tensor = load_name(ROOT / "ops" / op, "cases", "OP").recipe.tensor
        for dtype, (family, fill) in itertools.product(tensor.dtypes, tensor.families.items()):
            with contextlib.suppress(InvalidChoicesError):
                drawn = fill(np.random.default_rng(0), dtype, tensor.all_shapes()[0])
                assert dtype_name(drawn) == dtype, (op, family)


@pytest.mark.parametrize("dtype", FLOATS + SIGNED)
def test_data_below_zero_is_so_in_every_type(dtype):
    values = below_zero(np.random.default_rng(0), dtype, (3000,))
    assert (values.dtype.name, (values < 0).all()) == (dtype, True)


def test_a_later_run_keeps_no_constant_that_was_derived_from_other_fed_data():
    description = load_name(ROOT / "ops/range", "cases", "OP")
    case = description.case(count=1, const="rest", shapes="resized")
    runs = [run for seed in range(20) for run in case.runs(seed)]
    assert all(run["start"] + run["delta"] == run["limit"] for run in runs)
