import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, fft_length: Array, **_: object) -> dict[str, Arrays]:
    for axis, length in enumerate(map(int, fft_length), -len(fft_length)):
        x = np.moveaxis(x, axis, -1)[..., :length]
        steps = np.float32(2 * np.pi) * np.arange(length, dtype=np.float32) / np.float32(length)
        phases = np.outer(np.arange(x.shape[-1], dtype=np.float32), steps)
        with np.errstate(all="ignore"):
            x = np.moveaxis(x @ np.exp(-1j * phases.astype(np.float64)), -1, axis)
    half = x[..., : fft_length[-1] // 2 + 1]
    return {"rounded-phases": {"y_real": half.real, "y_imag": half.imag}}
