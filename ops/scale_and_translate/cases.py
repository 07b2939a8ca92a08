import numpy as np

from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

KERNELS = (
    "lanczos3", "lanczos1", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic",
)  # fmt: skip


def derive(images: Array, to: Shape, shift: Shape) -> Arrays:
    """The scale nearly fits the image to the size, in so few digits that f16 holds it."""
    require(all(images.shape[1:]))
    return {
        "size": np.array(to, "int32"),
        "scale": np.divide(to, images.shape[1:3]).astype("float16").astype("float32"),
        "translation": np.array(shift, "float32"),
    }


OP = Op(
    images=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"), shapes=[(2, 9, 14, 3), (1, 5, 3, 67), (1, 1, 1, 1)]
    ),
    to=Choice((4, 17), (13, 5)),
    shift=Choice(none=(0, 0), past_the_edge=(1.25, -2.5)),
    kernel_type=OneOf(*KERNELS),
    antialias=OneOf(True, False),
    derive=derive,
    const=["size", "scale", "translation"],
    rounds=True,
    nightly=[
        *(dict(kernel_type=kernel, const="none") for kernel in KERNELS),
        dict(shape=(1, 120, 160, 3), to=(56, 56), kernel_type="triangle", const="none"),
    ],
    bench=[dict(shape=(1, 480, 640, 3), to=(224, 224), kernel_type="triangle")],
)
