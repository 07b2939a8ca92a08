"""The descriptions of the Fourier transforms, each over the last one, two or three axes."""

from collections.abc import Callable, Sequence

import numpy as np

from common.core.data import COMPLEX
from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe.fields import Choice, OneOf, Tensor, require
from common.describe.op import Op

# Powers of two, other even sizes and primes each have an algorithm of their own.
SHAPES = [(3, 4, 6), (4, 8, 16), (2, 5, 3, 7), (9,), (1, 1, 1), (0, 3, 4, 6)]
LONG = (64, 67, 100, 400, 512, 4096)  # speech models take frames of 400 or 512 samples


def complex_transform(name: str) -> Op:
    """The description of FFT or IFFT."""
    forms = _forms(name)
    return Op(
        x=Tensor(COMPLEX, shapes=SHAPES),
        op=OneOf(*forms),
        derive=lambda x, op: require(x.ndim > forms.index(op)),
        rounds=Rounding(staged=True),
        picked=[dict(op=op, shape=shape) for op in forms for shape in SHAPES[1:3]],
        nightly=[
            *(dict(shape=(2, size)) for size in LONG),
            *(dict(op=op, shapes="dynamic") for op in forms),
            dict(op=forms[1], shape=(32, 64)),
            dict(op=forms[1], shape=(2, 2)),
        ],
        bench=[dict(shape=(300, 512)), dict(op=forms[1], shape=(8, 128, 128))],
    )


def real_transform(name: str, dtypes: Sequence[str], whole_length: Callable[[int], int]) -> Op:
    """Of RFFT or IRFFT. `whole_length` is the longest fft_length that a last axis can fill."""
    forms = _forms(name)

    def derive(x: Array, op: str, excess: int, shapes: str) -> dict[str, object]:
        count = forms.index(op) + 1
        require(x.ndim >= count)
        lengths = np.array([*x.shape[-count:-1], whole_length(x.shape[-1])], np.int32) + excess
        require(lengths.min() > 0)
        # tf.signal does not pad what it knows to be empty, and the kernel then finds it too short.
        require(excess <= 0 or x.size or shapes == "dynamic")
        return {"fft_length": lengths, "pad": excess > 0 or None}

    return Op(
        x=Tensor(dtypes, shapes=SHAPES),
        op=OneOf(*forms),
        excess=Choice(0, -1, -2, 1, 2),  # odd and even lengths, which crop or pad each axis
        derive=derive,
        const=["fft_length"],
        rounds=Rounding(
            staged=True, floor=1e-10, reason="The sine of pi is not quite 0 in floats."
        ),
        picked=[
            *(dict(op=op, excess=excess) for op in forms for excess in (0, -1)),
            dict(excess=-2),
        ],
        nightly=[
            *(dict(shape=(2, size), excess=e) for size in (*LONG[:-1], 201, 257) for e in (0, -1)),
            *(dict(op=op, shape=SHAPES[1], excess=e) for op in forms for e in (0, -1, -3, 1)),
            *(dict(op=op, const="none", excess=-1) for op in forms),
        ],
        bench=[dict(shape=(300, 513), excess=-1)],
    )


def with_rounded_phases(x: Array, op: str) -> dict[str, Arrays]:
    """The `predictions` of FFT and IFFT: but for powers of two, each phase is held in float32."""
    inverse = op.startswith("I")
    for axis in range(-1 - _forms("IFFT" if inverse else "FFT").index(op), 0):
        size = x.shape[axis]
        if size.bit_count() > 1:
            steps = np.arange(size, dtype=np.float32)
            phases = np.float32(2 * np.pi) * np.outer(steps, steps) / np.float32(size)
            turns = np.exp(1j * phases.astype(np.float64))
            turns = turns / size if inverse else turns.conj()
            x = np.moveaxis(np.moveaxis(x, axis, -1) @ turns, -1, axis)
        elif size:
            x = (np.fft.ifft if inverse else np.fft.fft)(x.astype(np.complex128), axis=axis)
    return {"rounded-phases": {"y_real": x.real, "y_imag": x.imag}}


def _forms(name: str) -> list[str]:
    return [name, f"{name}2D", f"{name}3D"]
