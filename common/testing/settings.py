"""What a pytest run is asked to do. It travels as one argument, so remote workers get it too."""

import os
from typing import Any

import msgspec
import pytest

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import UsageError

OPTION = "--layercheck-settings"
_PARSED = pytest.StashKey["Settings"]()


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    cells: tuple[Cell, ...]
    tier: str | None = None  # None runs everything
    seed: int = 0
    case_ids: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    timeout: float | None = None
    cache_dir: str | None = None
    no_cache: bool = False
    build_key: str | None = None  # a digest of the installed engines, when work may be shared by it
    save_known: bool = False
    record_answers: bool = False  # the packages' answers.json are being written, and hold nothing
    require_answers: bool = False
    expectations: dict[str, Any] | None = None  # as in the file that --expect names
    threads: int | None = None  # of a benchmark
    bench_log: str | None = None  # the file that takes its measurements
    environment: Environment | None = None  # of cells[0], when the command line has already asked

    def argument(self) -> str:
        return f"{OPTION}={msgspec.json.encode(self).decode()}"

    @classmethod
    def of(cls, config: pytest.Config) -> "Settings":
        """From `layercheck test`, or under plain pytest from upstream's variables and flag."""
        if _PARSED not in config.stash:
            config.stash[_PARSED] = cls._parse(config)
        return config.stash[_PARSED]

    @classmethod
    def _parse(cls, config: pytest.Config) -> "Settings":
        if given := config.getoption(OPTION):
            return msgspec.json.decode(given, type=cls)
        frontend = "legacy" if config.getoption("--use_legacy_frontend") else "new"
        try:
            cells = [
                Cell.parse(device, precision, frontend, Cell.usual())
                for device in _listed("TEST_DEVICE", "CPU")
                for precision in _listed("TEST_PRECISION", "FP32")
            ]
        except UsageError as error:
            raise pytest.UsageError(f"TEST_DEVICE, TEST_PRECISION or the isa: {error}") from None
        return cls(tuple(dict.fromkeys(cells)))

    @property
    def is_precommit(self) -> bool:
        """Whether no nightly case can be selected."""
        return self.tier == "precommit" and not self.case_ids

    def selects(self, case_id: str, tier: str) -> bool:
        return case_id in self.case_ids if self.case_ids else self.tier in (None, "nightly", tier)

    def seconds(self, cell: Cell, usual: float) -> float:
        """A case's timeout. A GPU compiles kernels for each model, which takes far longer."""
        return self.timeout or usual * (10 if cell.device_kind == "GPU" else 1)


def _listed(variable: str, default: str) -> list[str]:
    return [item for item in os.environ.get(variable, "").split(";") if item.strip()] or [default]
