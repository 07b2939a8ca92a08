"""An input or an output of a model."""

import msgspec

from common.core.tensors import Array, dtype_name


class Port(msgspec.Struct, frozen=True):
    name: str  # as its user knows it
    tensor: str  # in TensorFlow's graph
    dtype: str
    shape: tuple[int, ...] | None  # -1 is an unknown size, and None an unknown rank

    @classmethod
    def holding(cls, tensor: str, value: Array) -> "Port":
        return cls(tensor, tensor, dtype_name(value), value.shape)

    def __str__(self) -> str:
        sizes = ", ".join("?" if size < 0 else str(size) for size in self.shape or ())
        return f"{self.name}: {self.dtype}[{'...' if self.shape is None else sizes}]"
