import numpy as np

from common.core.tensors import Array, Arrays
from common.describe.colours import grey


def predictions(images: Array, scale: Array, **_: object) -> dict[str, Arrays]:
    value = images.max(-1)
    chroma = np.clip((value - images.min(-1)) * scale, 0, value)
    return {"darkest": {"adjusted": grey(value - chroma)}}
