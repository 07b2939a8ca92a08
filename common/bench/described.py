"""The workloads of an op that has no bench file, from its description."""

import types
from collections.abc import Mapping
from typing import Any

import pytest

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.errors import BuildError
from common.core.loading import blaming, load_name
from common.core.tensors import Shape
from common.describe import Op
from common.describe.op import Pick

# By rank: a long vector, BERT's feed-forward and attention layers, a ResNet's first block, video.
MODEL_SHAPES: list[Shape] = [
    (), (1 << 20,), (384, 3072), (12, 384, 384), (8, 56, 56, 64), (1, 16, 56, 56, 32),
]  # fmt: skip


def workloads(op: Op) -> list[Workload]:
    """Unless the op names its own: the usual case, and the same at a size that models use."""
    large: Mapping[str, Any] = {"shape": MODEL_SHAPES[len(op.options["shape"][0])]}
    picks: list[Pick] = list(op.bench) or [large]
    return [Workload(op.pick(pick), 0, "GB/s", "", series="by size") for pick in [{}, *picks]]


class DescribedWorkloads(pytest.Module):
    """Stands where bench_<op>.py would, so that its tests get the usual fixtures."""

    def _getobj(self) -> types.ModuleType:
        folder = self.path.parent
        try:
            with blaming(folder / "cases.py"):
                listed = workloads(load_name(folder, "cases", "OP"))
        except BuildError as error:
            raise self.CollectError(f"{error}. Name workloads with `bench=` in its Op.") from None

        def test(workload: Workload, engine: str, measure: Measure) -> None:
            measure(workload, engine)

        module = types.ModuleType(f"bench_{folder.name}")
        setattr(module, f"test_{folder.name}", on_each_engine(listed)(test))
        return module
