from common.core.tensors import Array, Arrays
from common.describe.binary import angle_by_quotient


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    return {"by-quotient": {"y": angle_by_quotient(x.imag, x.real)}}
