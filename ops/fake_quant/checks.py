from typing import Any

import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    x: Array, min: Any = -6, max: Any = 6, num_bits: int = 8, narrow_range: bool = False,
    **_: object,
) -> dict[str, Arrays]:  # fmt: skip
    """TensorFlow rounds halves up, both for zero's level and for each value's."""
    steps = 2**num_bits - 1 - narrow_range

    def up(level: Any) -> Any:
        return np.floor(level + 0.5)

    def down(level: Any) -> Any:
        return np.ceil(level - 0.5)

    def quantised(round_zero: Any, round_value: Any) -> Arrays:
        with np.errstate(all="ignore"):
            width = np.subtract(max, min, dtype=float)
            step, zero = (
                width / steps,
                round_zero(np.clip(-steps * np.asarray(min, float) / width, 0, steps)),
            )
            level = round_value(np.clip(x / step + zero, 0, steps))
            return {"y": np.asarray((level - zero) * step, np.float32)}

    return {
        "halves-to-even": quantised(up, np.rint),
        "zero-point-to-even": quantised(np.rint, up),
        "zero-point-down": quantised(down, up),
    }
