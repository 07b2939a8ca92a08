"""A cell is one device, precision and frontend."""

import re
from dataclasses import dataclass

from common.core.errors import UsageError

DEVICES = ("CPU", "GPU")
PRECISIONS = ("FP32", "FP16")
FRONTENDS = ("new", "legacy")


@dataclass(frozen=True)
class Cell:
    device: str = "CPU"
    precision: str = "FP32"
    frontend: str = "new"
    isa: str | None = None  # holds OpenVINO's CPU kernels to this instruction set

    @classmethod
    def parse(
        cls, device: str | None, precision: str | None, frontend: str | None, default: "Cell"
    ) -> "Cell":
        """Accepts any letter case, and takes what is None from the default."""
        cell = cls(
            default.device if device is None else device.strip().upper(),
            default.precision if precision is None else precision.strip().upper(),
            default.frontend if frontend is None else frontend.strip().lower(),
        )
        if not re.fullmatch(r"CPU|GPU(\.\d+)?", cell.device):
            raise UsageError(f"Unknown device {device!r}. Use CPU, GPU, or GPU.1 for one of many.")
        if cell.precision not in PRECISIONS:
            raise UsageError(f"Unknown precision {precision!r}. Use FP32 or FP16.")
        if cell.frontend not in FRONTENDS:
            raise UsageError(f"Unknown frontend {frontend!r}. Use new or legacy.")
        return cell

    @property
    def device_kind(self) -> str:
        return self.device.partition(".")[0]

    @property
    def name(self) -> str:
        return f"{self.device_kind}-{self.precision}-{self.frontend}".lower()

    @property
    def flags(self) -> list[str]:
        return ["--device", self.device, "--precision", self.precision, "--frontend", self.frontend]


ALL_CELLS = tuple(Cell(d, p, f) for d in DEVICES for p in PRECISIONS for f in FRONTENDS)
