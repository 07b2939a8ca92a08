"""An input or an output of a model."""

import msgspec


class Port(msgspec.Struct, frozen=True):
    name: str
    tensor: str
    dtype: str
    shape: tuple[int, ...] | None  # -1 is an unknown size, and None an unknown rank

    def __str__(self) -> str:
        sizes = ", ".join("?" if size < 0 else str(size) for size in self.shape or ())
        return f"{self.name}: {self.dtype}[{'...' if self.shape is None else sizes}]"
