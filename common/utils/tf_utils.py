"""Data and layout helpers, under upstream's names."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from common.core.frontend import LEGACY
from common.core.tensors import Array
from common.upstream.layer_test import RUNNING


def run_in_jenkins() -> bool:
    return "JENKINS_URL" in os.environ


def mix_array_with_value(input_array: Any, value: Any) -> Array:
    replaced = np.random.default_rng().random(np.shape(input_array)) < 0.5
    return np.asarray(np.where(replaced, value, input_array))


def mix_array_with_several_values(array: Any, values: Sequence[Any], rng: Any) -> Array:
    return mix_two_arrays_with_several_values(array, array, [(v, v) for v in values], rng)[0]


def mix_two_arrays_with_several_values(
    a: Any, b: Any, pairs: Sequence[Sequence[Any]], rng: Any
) -> tuple[Array, Array]:
    a, b = np.asarray(a), np.asarray(b)
    picks = rng.choice(len(pairs) + 1, a.shape)  # the last pick keeps the element
    for pick, (for_a, for_b) in enumerate(pairs):
        a, b = np.where(picks == pick, for_a, a), np.where(picks == pick, for_b, b)
    return a, b


def permute_nchw_to_nhwc(shape: Sequence[int], *flag: bool, **named_flag: bool) -> Any:
    return _move_channels(shape, 1, -1, bool(flag or named_flag))


def permute_nhwc_to_nchw(shape: Sequence[int], *flag: bool, **named_flag: bool) -> Any:
    return _move_channels(shape, -1, 1, bool(flag or named_flag))


def permute_axis(axis: int, permutation_inv: Sequence[int]) -> int:
    return permutation_inv[axis]


def _move_channels(shape: Sequence[int], source: int, target: int, flagged: bool) -> Any:
    """Older files pass "is new" and newer ones "is legacy". Both mean: move for legacy only."""
    running = RUNNING.get(None)
    if flagged and not (running and running[1].frontend == LEGACY):
        return shape
    sizes = list(shape)
    if len(sizes) > 3:  # Model Optimizer leaves lower ranks as they are
        sizes.insert(target % len(shape), sizes.pop(source))
    return np.array(sizes)
