"""What a pytest run is asked to do. It travels as one argument, so remote workers get it too."""

import os

import msgspec
import pytest

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.verdict import Environment

OPTION = "--layercheck-settings"


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    cells: tuple[Cell, ...]
    tier: str | None = None  # None runs everything
    seed: int = 0
    case_ids: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    timeout: float | None = None
    cache_dir: str | None = None
    save_known: bool = False
    threads: int | None = None  # of a benchmark
    bench_log: str | None = None  # the file that takes its measurements
    environment: Environment | None = None  # of cells[0], when the command line has already asked

    def argument(self) -> str:
        return f"{OPTION}={msgspec.json.encode(self).decode()}"

    @classmethod
    def of(cls, config: pytest.Config) -> "Settings":
        """From `layercheck test`, or under plain pytest from upstream's variables and flag."""
        if given := config.getoption(OPTION):
            return msgspec.json.decode(given, type=cls)
        frontend = "legacy" if config.getoption("--use_legacy_frontend") else "new"
        try:
            cells = [
                Cell.parse(device, precision, frontend, Cell())
                for device in _listed("TEST_DEVICE", "CPU")
                for precision in _listed("TEST_PRECISION", "FP32")
            ]
        except UsageError as error:
            raise pytest.UsageError(f"TEST_DEVICE or TEST_PRECISION: {error}") from None
        return cls(tuple(dict.fromkeys(cells)))

    def seconds(self, cell: Cell, usual: float) -> float:
        """A case's timeout. A GPU compiles kernels for each model, which takes far longer."""
        return self.timeout or usual * (10 if cell.device_kind == "GPU" else 1)


def _listed(variable: str, default: str) -> list[str]:
    return [item for item in os.environ.get(variable, "").split(";") if item.strip()] or [default]
