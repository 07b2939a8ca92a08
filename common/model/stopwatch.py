"""How long one call takes, once the engine is warm."""

import itertools
import statistics
import time
from collections.abc import Callable

import msgspec

WARM_UP = 2, 0.2  # the fewest calls, and the fewest seconds
TIMED = 5, 0.5
FEWEST_CALLS = WARM_UP[0] + TIMED[0]


class Latency(msgspec.Struct, frozen=True):
    seconds: float  # the median
    spread: float  # between the quartiles, as a share of the median
    calls: int


def latency(call: Callable[[], object]) -> Latency:
    _repeat(call, *WARM_UP)
    times = _repeat(call, *TIMED)
    low, middle, high = statistics.quantiles(times, method="inclusive")
    return Latency(middle, (high - low) / middle, len(times))


def _repeat(call: Callable[[], object], fewest: int, seconds: float) -> list[float]:
    moments = [time.perf_counter()]
    while len(moments) <= fewest or moments[-1] - moments[0] < seconds:
        call()
        moments.append(time.perf_counter())
    return [end - start for start, end in itertools.pairwise(moments)]
