"""`layercheck mutate`."""

import pytest
from helpers import ROOT

from common.engines.pipeline import Pipeline
from common.targets.package import Package

# Only a nightly case has a negative value, which is where `alpha` matters.
BUILDER = "lambda x, alpha=0.5: {'y': tf.raw_ops.LeakyRelu(features=x, alpha=alpha)}"
COUNTED = ["While", "AddN", "Unpack", "StatefulPartitionedCall", "Tanh"]
POSITIVE = "between(1, 2)"
WEAK = f"""
    x=Tensor(FLOATS[:3], rank=(1, 1), values={POSITIVE}, families={{"ties": {POSITIVE}}}),
    rounds=True,
    nightly=[Case("negative", {{"x": np.float32([-1])}}, {{"alpha": 0.25}})],
    """


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline() as opened:
        yield opened


def test_real_ops_let_nothing_through(space):
    done = space.run("mutate", "AddV2", "tanh", "--all")
    assert (done.code, "SURVIVES" in done.text) == (0, False), done.text
    for line in ("a drift in y: caught", "a wrong last element in z: caught", "a constant answer"):
        assert line in done.text
    assert "y=crossed: caught (add-float32-1x3x1x4x1-y_crossed)" in done.text
    assert "op=Add ignored: changes nothing" in done.text


def test_survivors_are_listed_with_their_cure_and_can_be_exempted(space):
    space.describe_op("leaky", "LeakyRelu", BUILDER, WEAK)
    done = space.run("mutate")
    assert done.code == 3, done.text
    assert "alpha ignored: SURVIVES (add a case like leaky-negative to `picked`)" in done.text
    assert "a fault in bfloat16 alone: SURVIVES" in done.text

    reasons = {"alpha ignored": "Never set.", "a fault in bfloat16 alone": "Never used."}
    space.describe_op("leaky", "LeakyRelu", BUILDER, f"{WEAK} harmless={reasons}")
    done = space.run("mutate")
    assert (done.code, "alpha ignored: exempt (Never set.)" in done.text) == (0, True), done.text


def test_a_drift_survives_a_loose_bound(space):
    loose = 'x=Tensor(["float32"]), rounds=Rounding(units=2000, reason="Lazy.")'
    space.describe_op("tanh", "Tanh", "lambda x: {'y': tf.tanh(x)}", loose)
    assert "a drift in y: SURVIVES (no bound is tight enough" in space.run("mutate").text


def test_faults_that_bite_under_a_condition_survive_cases_that_never_meet_it(space):
    builder = """lambda x, times, top=99.0: {'y': tf.while_loop(
        lambda n, y: n < times, lambda n, y: (n + 1, tf.minimum(y + y, top)), (0, x))[1]}
    """
    weak = f"""
        x=Tensor(["float32"], shapes=[(3,)], values={POSITIVE}, families={{"ties": {POSITIVE}}}),
        top=OneOf(99.0, 2.0, 50.0),
        derive=lambda x, values: require(values not in ("specials", "extremes") and len(x) < 30)
            or {{"times": np.int32(2)}},
        nightly=[dict(shape=(20,)), dict(values="large", top=50.0)],
        """
    space.describe_op("twice", "While StatelessWhile", builder, weak)
    text = space.run("mutate", "--all").text
    assert "a fault with more than 4 trips: SURVIVES (no case has so many" in text
    assert "an axis longer than 16: SURVIVES (add a case like twice-float32-20 to" in text
    assert "top=2.0 ignored: caught" in text
    assert "top=50.0 ignored: SURVIVES (add a case like twice-float32-3-large-top_50.0 to" in text


@pytest.mark.parametrize(
    ("op", "choices", "counts"),
    [
        ("while_loop", dict(trips=7), {"trips": 7, "operands": 6, "outputs": 6}),
        ("frame_loop", dict(limit=0), {"trips": 0}),
        ("tensor_array", dict(fill="loop", shapes="resized"), {"trips": 6}),  # in its second run
        ("add_n", dict(count=9), {"operands": 9}),
        ("unpack", dict(axis=1), {"outputs": 4}),
        ("partitioned_call", dict(body="six_tensors"), {"operands": 6, "outputs": 6}),  # nested
        ("tanh", {}, {}),
    ],
)
def test_trips_and_lists_are_counted_in_the_graph(pipeline, op, choices, counts):
    folder = ROOT / "ops" / op
    package = Package.load(folder)
    reference = pipeline.tensorflow.record(
        folder, package.adopt(package.description.case(**choices)), 0, 60
    )
    assert pipeline.tensorflow.count(reference, COUNTED, 60) == counts
