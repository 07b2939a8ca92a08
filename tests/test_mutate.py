"""`layercheck mutate`."""

# Only a nightly case has a negative value, which is where `alpha` matters.
BUILDER = "lambda x, alpha=0.5: {'y': tf.raw_ops.LeakyRelu(features=x, alpha=alpha)}"
POSITIVE = "between(1, 2)"
WEAK = f"""
    x=Tensor(FLOATS[:3], rank=(1, 1), values={POSITIVE}, families={{"ties": {POSITIVE}}}),
    rounds=True,
    nightly=[Case("negative", {{"x": np.float32([-1])}}, {{"alpha": 0.25}})],
    """


def test_real_ops_let_nothing_through(space):
    done = space.run("mutate", "AddV2", "tanh", "--all")
    assert (done.code, "SURVIVES" in done.text) == (0, False), done.text
    for line in ("a drift in y: caught", "a wrong last element in z: caught", "a constant answer"):
        assert line in done.text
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
