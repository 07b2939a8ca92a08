"""The precisions that a cell may ask for."""

from dataclasses import dataclass
from typing import Literal

Computed = Literal["f32", "f16", "bf16"]


@dataclass(frozen=True)
class Precision:
    name: str
    hint: Computed  # what the device is asked to compute in
    compressed: bool = False  # the IR is saved with its constants in f16
    in_floats: bool = False  # a quantised IR is computed so, and not on int8 kernels
    usual: bool = True  # its cells run without being named
    needs: str | None = None  # what a processor must have; without it the cell is refused
    cpu_only: bool = False
    quantised: bool = False  # the program itself holds its tensors in whole numbers

    def __str__(self) -> str:
        return self.name


FP32 = Precision("FP32", "f32")
FP16 = Precision("FP16", "f16", compressed=True)
BF16 = Precision("BF16", "bf16", usual=False, needs="AVX-512", cpu_only=True)
INT8 = Precision("INT8", "f32", quantised=True)

PRECISIONS = {precision.name: precision for precision in (FP32, FP16, BF16, INT8)}
