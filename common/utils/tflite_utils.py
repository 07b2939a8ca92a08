"""Helpers for the parameters of TFLite layer tests, under upstream's names."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import tensorflow as tf

Params = Mapping[str, Any]


def _clip_to_one(x: Any, name: str | None = None) -> Any:
    """In the form that TFLite's converter fuses into the op before."""
    return tf.minimum(tf.maximum(x, -1), 1, name=name)


additional_test_params: list[list[Params]] = [
    [{"axis": axis} for axis in (None, -1)],
    [{"activation": each} for each in (None, tf.nn.relu, tf.nn.relu6, _clip_to_one)],
]


def parametrize_tests(lhs: Iterable[Params], rhs: Iterable[Params]) -> list[Params]:
    return [{**left, **right} for left, right in itertools.product(lhs, rhs)]


def activation_helper(node: Any, activation: Callable[..., Any] | None, name: str) -> Any:
    return activation(node, name=name) if activation else node
