"""Timing calls with pytest-benchmark, in blocks, with a control between them."""

import itertools
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.measurement import Timing

Call = Callable[[], object]

BLOCK_SECONDS = 0.04
MAX_CALLS = 400  # in a block, which keeps pytest-benchmark's JSON small


def time_blocks(
    benchmark: Any, new_call: Callable[[], Call], blocks: int, control: Call | None = None
) -> Timing | None:
    """None when pytest-benchmark is disabled, and so only called it once."""
    call, controls, rounds = new_call(), [], itertools.count()
    calls = _warm_up(call) if benchmark.enabled else 1

    def between_calls() -> None:
        nonlocal call
        if benchmark.enabled and next(rounds) % calls == 0:
            if control:
                controls.append(min(timeit.repeat(control, number=1, repeat=_warm_up(control))))
            call = new_call()
            _warm_up(call)

    benchmark.pedantic(lambda: call(), setup=between_calls, rounds=blocks * calls)
    if not benchmark.enabled:
        return None
    times = np.array(benchmark.stats.stats.data)
    low, middle, high = np.percentile(times, [25, 50, 75])
    by_block = times.reshape(blocks, calls)
    return Timing(
        samples=np.median(by_block, axis=1).tolist(),
        spread=float((high - low) / middle),
        fastest=by_block.min(axis=1).tolist(),
        control=controls or None,
    )


def _warm_up(call: Call) -> int:
    """Lets another engine's threads fall asleep and wakes this one's. Returns a block's calls."""
    _wait_for_quiet()
    started, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < BLOCK_SECONDS / 4:
        call()
        calls += 1
    return min(MAX_CALLS, max(1, round(BLOCK_SECONDS * calls / elapsed)))


def _wait_for_quiet() -> None:
    """Thread pools spin for a while after their last job, on cores that the next engine needs."""
    for _ in range(100):
        used = time.process_time()
        time.sleep(0.01)
        if time.process_time() - used < 0.002:
            return
