"""The reducer and the bound of the model check, which need no engine."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from common.core.arithmetic import Arithmetic
from common.graph.reducer import reduce
from common.judge import movement

CHAIN = [f"n{number}" for number in range(500)]
SOURCES = {node: [source] for source, node in itertools.pairwise(CHAIN)}


@given(st.sets(st.sampled_from(CHAIN), min_size=1, max_size=4))
def test_the_reducer_keeps_just_the_nodes_that_fail_together(guilty):
    assert set(reduce(CHAIN, SOURCES, lambda piece: guilty <= set(piece))) == guilty


def test_the_reducer_finds_nodes_that_share_no_edge():
    assert reduce(CHAIN, {}, lambda piece: {"n3", "n400"} <= set(piece)) == ("n3", "n400")


def test_one_node_takes_a_bisection_and_one_more_try():
    tried = []
    assert reduce(CHAIN, SOURCES, lambda piece: tried.append(piece) or "n321" in piece) == ("n321",)
    assert len(tried) <= 10
    assert sum(map(len, tried)) <= len(CHAIN)


def judge(expected, actual, runs):
    return movement.judge("y", expected, actual, runs, Arithmetic())


def disturbed(values, count=16):
    noise = np.random.default_rng(0).uniform(-1e-6, 1e-6, (count, *values.shape))
    return list((values * (1 + noise)).astype("float32"))


def test_a_huge_element_does_not_widen_the_bound_of_the_rest():
    logits = np.float32([-1e9, -1e9, -1e9, 0.5])
    assert not judge(logits, disturbed(logits)[0], disturbed(logits)).wrong
    assert judge(logits, logits + np.float32(0.01), disturbed(logits)).wrong


def test_a_flip_is_excused_only_where_and_as_a_run_flipped():
    labels, runs = np.array([3, 5]), [np.array([3, 5]), np.array([9, 5])]
    flipped = judge(labels, np.array([9, 5]), runs)
    assert (flipped.wrong, flipped.flipped) == (False, 1)
    assert judge(labels, np.array([4, 5]), runs).wrong
    assert judge(labels, np.array([3, 9]), runs).wrong


def test_a_length_may_change_only_as_far_as_a_run_changed_it():
    kept, longer = np.array([4, 2]), np.array([4, 2, 7])
    assert not judge(kept, longer, [kept, longer]).wrong
    assert judge(kept, longer, [kept, kept]).wrong
    assert judge(kept, np.array([4, 2, 7, 1]), [kept, longer]).wrong


def test_nan_matches_only_nan():
    values = np.float32([np.nan, 1])
    assert not judge(values, values, disturbed(values)).wrong
    assert judge(values, np.float32([0, 1]), disturbed(values)).wrong
    assert judge(values, np.float32([np.nan, np.nan]), disturbed(values)).wrong
