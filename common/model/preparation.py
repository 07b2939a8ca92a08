"""How the user's data becomes what the model takes, as the user states it."""

from collections.abc import Sequence

import msgspec
import numpy as np

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import Array, Shape


class Preparation(msgspec.Struct, frozen=True):
    """The channels are swapped first. Then the model gets `(data - mean) / scale`."""

    swap: bool = False  # of red and blue
    mean: tuple[float, ...] = (0.0,)  # one for all channels, or one for each
    scale: tuple[float, ...] = (1.0,)

    @property
    def shifts(self) -> bool:
        return any(self.mean) or set(self.scale) != {1}

    @property
    def does_anything(self) -> bool:
        return self.swap or self.shifts

    def steps(self) -> list[str]:
        return [step for step, _ in self._parts()]

    def flags(self) -> list[str]:
        return [flag for _, flag in self._parts()]

    def targets(self, ports: Sequence[Port]) -> list[str]:
        """The model's one input, or else its images."""
        if not self.does_anything:
            return []
        chosen = [port for port in ports if len(ports) == 1 or len(port.shape or ()) == 4]
        wanted = ("float", "bfloat") if self.shifts else ("float", "bfloat", "int", "uint")
        if not chosen or not all(port.dtype.startswith(wanted) for port in chosen):
            raise UsageError(
                f"{' '.join(self.flags())} is for a model's one input of floats, or its images, "
                f"but this one takes {'; '.join(map(str, ports)) or 'no input'}. Drop it."
            )
        return [port.name for port in chosen]

    def apply(self, data: Array, port: Port) -> Array:
        axis = channel_axis(port.shape or data.shape)
        values = np.moveaxis(np.atleast_1d(data), axis, -1)
        channels = values.shape[-1]
        if {len(self.mean), len(self.scale)} - {1, channels} or (self.swap and channels != 3):
            raise UsageError(
                f"{' '.join(self.flags())} does not fit the {channels} channels of {port}. Give "
                "one number, or one for each channel. Only three channels can be swapped."
            )
        values = values[..., ::-1] if self.swap else values
        values = (values - np.array(self.mean)) / np.array(self.scale)
        return np.array(np.moveaxis(values, -1, axis).reshape(data.shape), port.dtype, order="C")

    def _parts(self) -> list[tuple[str, str]]:
        mean, scale = (",".join(f"{x:.7g}" for x in each) for each in (self.mean, self.scale))
        parts = [("swaps red and blue", "--swap-rb")] * self.swap
        parts += [(f"subtracts {mean}", f"--mean={mean}")] * any(self.mean)
        return parts + [(f"divides by {scale}", f"--scale={scale}")] * (set(self.scale) != {1})


def channel_axis(shape: Shape) -> int:
    """Counted from the end."""
    first = len(shape) >= 3 and shape[-3] in (1, 3) and shape[-1] not in (1, 3, 4)
    return -3 if first and (len(shape) == 4 or shape[-3] == 3) else -1
