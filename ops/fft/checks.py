from common.core.tensors import Array, Arrays
from common.describe.spectra import with_rounded_phases


def predictions(x: Array, op: str = "FFT", **_: object) -> dict[str, Arrays]:
    return with_rounded_phases(x, op)
