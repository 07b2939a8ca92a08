from common.core.tensors import Array, Arrays
from common.describe.binary import angle_by_quotient


def predictions(y: Array, x: Array, **_: object) -> dict[str, Arrays]:
    return {"by-quotient": {"z": angle_by_quotient(y, x).astype(x.dtype)}}
