"""What a benchmark run measured. A baseline is the same, under a name. All times are in seconds."""

import statistics
from typing import Annotated, Literal

import msgspec

from common.core.environment import Environment
from common.core.files import SCHEMA

ENGINES = ("openvino", "tensorflow", "numpy")
Unit = Literal["GFLOP/s", "GB/s"]
Samples = Annotated[list[Annotated[float, msgspec.Meta(gt=0)]], msgspec.Meta(min_length=1)]


class Timing(msgspec.Struct, frozen=True):
    samples: Samples  # the median of each block of calls
    spread: float  # the interquartile range of single calls, as a share of their median
    fastest: Samples  # the fastest call of each block
    control: Samples | None = None  # TensorFlow's fastest, from just before each block

    @property
    def median(self) -> float:
        return statistics.median(self.samples)


class Measurement(msgspec.Struct, frozen=True):
    id: str
    op: str
    work: float
    unit: Unit
    series: str = ""
    problem: str | None = None  # why it was not timed
    failed: bool = False  # and no known failure excuses that
    folded: bool = False
    reference: str | None = None  # a digest of the graph and its inputs
    setup: dict[str, float] = {}  # convert, compile and first inference
    timings: dict[str, Timing] = {}  # by engine

    def throughput(self, engine: str) -> float:
        return self.work / self.timings[engine].median / 1e9


class BenchResults(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    cell: str
    environment: Environment
    threads: int
    measurements: list[Measurement]
