from common.core.tensors import Array, Arrays
from common.describe.colours import grey


def predictions(images: Array, **_: object) -> dict[str, Arrays]:
    return {
        "darkest": {"adjusted": grey(images.min(-1))},
        "brightest": {"adjusted": grey(images.max(-1))},
    }
