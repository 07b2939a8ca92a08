"""A cell is one device, precision and frontend."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from common.core.errors import UsageError
from common.core.frontend import FRONTENDS, NEW, Frontend
from common.core.precision import FP32, PRECISIONS, Precision

T = TypeVar("T")

DEVICES = ("CPU", "GPU")
# oneDNN's names. It ignores one that it does not know, and would then use every kernel.
ISAS = (
    "sse41", "avx", "avx2", "avx2_vnni", "avx2_vnni_2", "avx512_core", "avx512_core_vnni",
    "avx512_core_bf16", "avx512_core_fp16", "avx512_core_amx", "avx512_core_amx_fp16",
    "avx10_2_512", "avx10_2_512_amx_2",
)  # fmt: skip
ISA_ALIASES = {
    "avx512": "avx512_core",
    "avx10_1_512": "avx512_core_fp16",
    "avx10_1_512_amx": "avx512_core_amx",
    "avx10_1_512_amx_fp16": "avx512_core_amx_fp16",
    "avx10_2": "avx10_2_512",
    "avx10_2_amx_2": "avx10_2_512_amx_2",
}
ISA_VARIABLES = ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA")


@dataclass(frozen=True)
class Cell:
    device: str = "CPU"
    precision: Precision = FP32
    frontend: Frontend = NEW
    isa: str | None = None  # holds OpenVINO's CPU kernels to this instruction set

    @classmethod
    def parse(
        cls,
        device: str | None,
        precision: str | None,
        frontend: str | None,
        default: "Cell",
        isa: str | None = None,
    ) -> "Cell":
        """Accepts any letter case, and takes what is None from the default."""
        cell = cls(
            default.device if device is None else device.strip().upper(),
            default.precision if precision is None else _named("precision", precision, PRECISIONS),
            default.frontend if frontend is None else _named("frontend", frontend, FRONTENDS),
        )
        if cell.precision not in cell.frontend.precisions:
            offering = [each for each in FRONTENDS.values() if cell.precision in each.precisions]
            if frontend is not None:
                raise UsageError(
                    f"The {cell.frontend} frontend has no {cell.precision} cell. "
                    f"Use --frontend {offering[0]}, or another precision."
                )
            cell = replace(cell, frontend=offering[0])
        if not re.fullmatch(r"CPU|GPU(\.\d+)?", cell.device):
            raise UsageError(f"Unknown device {device!r}. Use CPU, GPU, or GPU.1 for one of many.")
        if cell.device != "CPU":
            if cell.precision.cpu_only:
                others = _either([p.name for p in cell.frontend.precisions if not p.cpu_only])
                raise UsageError(
                    f"{cell.precision} is for the CPU. Use {others} for {cell.device}."
                )
            if isa is not None:
                raise UsageError(f"--isa chooses the CPU's kernels. Drop it for {cell.device}.")
            return cell
        return replace(cell, isa=default.isa if isa is None else _isa(isa, "--isa"))

    @classmethod
    def usual(cls) -> "Cell":
        """The default cell. oneDNN's own variable counts as --isa, so that results show it."""
        name = next(filter(os.environ.get, ISA_VARIABLES), None)
        return cls(isa=_isa(os.environ[name], name) if name else None)

    @property
    def device_kind(self) -> str:
        return self.device.partition(".")[0]

    @property
    def isa_variables(self) -> dict[str, str]:
        """OpenVINO has a limit of its own beside oneDNN's. Where they differ, MVN crashes."""
        names = ("ONEDNN_MAX_CPU_ISA", "OV_CPU_MAX_ISA")
        return dict.fromkeys(names, self.isa.upper()) if self.isa else {}

    @property
    def name(self) -> str:
        return f"{self.device_kind}-{self.precision}-{self.frontend}".lower()

    @property
    def flags(self) -> list[str]:
        build = ["--precision", self.precision.name, "--frontend", self.frontend.name]
        return ["--device", self.device, *build, *(["--isa", self.isa] if self.isa else [])]


def _named(kind: str, typed: str, choices: Mapping[str, T]) -> T:
    for name, choice in choices.items():
        if name.lower() == typed.strip().lower():
            return choice
    raise UsageError(f"Unknown {kind} {typed!r}. Use {_either(list(choices))}.")


def _either(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}"


def _isa(typed: str, source: str) -> str | None:
    name = typed.strip().lower()
    if name in ("default", "all"):
        return None
    if name not in (*ISAS, *ISA_ALIASES):
        raise UsageError(f"{source} names no instruction set: {typed!r}. Use {', '.join(ISAS)}.")
    return ISA_ALIASES.get(name, name)


ALL_CELLS = tuple(
    Cell(device, precision, frontend)
    for device in DEVICES
    for precision in PRECISIONS.values()
    for frontend in FRONTENDS.values()
    if precision in frontend.precisions and (device == "CPU" or not precision.cpu_only)
)


def cell_named(name: str) -> Cell | None:
    """None for a name in results that a newer release wrote."""
    return next((cell for cell in ALL_CELLS if cell.name == name), None)
