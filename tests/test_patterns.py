"""What the harness derives from a pattern, and how it tells that a rewrite fired."""

import pytest
from helpers import DESCRIBING, write

from common.describe import OneOf, Pattern, Rewrite, Tensor, require


def pattern(**more):
    return Pattern(
        Rewrite("First", shows="A"),
        Rewrite("Alongside", shows="B"),
        Rewrite("Second", shows="C", on=dict(form=1)),
        x=Tensor(["float32"], shapes=[(4, 4), (2, 3)]),
        form=OneOf(0, 1),
        axis=OneOf(0, 1),
        tap=OneOf(0, 1),
        **more,
    )


def choices(cases):
    """Each as the digits of its form, axis and tap."""
    return {"{form}{axis}{tap}".format(**case.attrs) for case in cases}


def test_a_near_miss_differs_in_one_choice_and_at_night_in_two():
    cases = pattern().cases()
    assert choices(c for c in cases if c.tier == "precommit") == {"000", "100", "010", "001"}
    assert choices(c for c in cases if c.tier == "nightly") >= {"110", "101", "011"}
    assert "111" not in choices(cases)


def test_only_its_own_graph_is_expected_to_set_off_a_rewrite():
    due = [(choices([c]), [r.name for r in c.rewrites]) for c in pattern().cases() if c.rewrites]
    assert due == [({"000"}, ["First", "Alongside"]), ({"100"}, ["Second"])]


def test_an_option_that_does_not_fit_the_first_graph_goes_to_another():
    cases = pattern(derive=lambda form, tap: require(form or not tap)).cases()
    assert choices(c for c in cases if c.tier == "precommit") == {"000", "100", "010", "101"}


def test_an_option_that_fits_no_graph_is_refused():
    with pytest.raises(ValueError, match=r"no valid case has .*tap"):
        pattern(derive=lambda tap: require(not tap)).cases()


def test_a_rewrite_that_does_not_fire_is_a_warning_and_no_failure(space):
    space.add_op()
    folder = space.folder / "patterns/gated"
    write(folder / "BUILD.toml", 'ops = ["Sigmoid", "Mul"]')
    builder = "import tensorflow as tf\nbuild = lambda x: {'y': x * tf.sigmoid(x)}"
    write(folder / "builder.py", builder)
    description = """OP = Pattern(
        Rewrite("Fires", shows="ir:Swish=1 !ir:Sigmoid Eltwise|Subgraph"),
        Rewrite("Idle", shows="Softmax"),
        Rewrite("NotDue", shows="Softmax", cells="*-legacy"),
        x=Tensor(["float32"], shapes=[(2, 3)]),
        rounds=True,
    )"""
    write(folder / "cases.py", DESCRIBING + description)
    done = space.run("test", "-n", "0", "//patterns/...")
    assert (done.code, set(done.statuses().values())) == (0, {"passed"}), done.text
    [warning] = done.cases()["gated-float32-2x3"]["warnings"]
    assert warning.startswith("Idle did not fire")
    assert "ir:Swish" in warning
    assert "3 passed, 1 warning" in done.text
