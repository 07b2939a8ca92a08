from common.core.tensors import Array, Arrays
from common.describe.colours import grey


def predictions(images: Array, **_: object) -> dict[str, Arrays]:
    return {"darkest": {"rgb": grey(images[..., 2] * (1 - images[..., 1]))}}
