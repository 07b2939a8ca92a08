from common.core.data import between
from common.describe import OneOf, Op, Tensor, require


def derive(values: str) -> None:
    # TensorFlow multiplies the squares by a band matrix, whose zeros spread an infinity or a NaN.
    require(values not in ("specials", "infinities", "extremes"))


OP = Op(
    x=Tensor(
        ("float32", "float16"),
        shapes=[(2, 3, 4, 13), (1, 2, 3, 67), (1, 4, 5, 3), (1, 1, 1, 1), (0, 3, 4, 13)],
        families={"activations": between(0, 60)},
    ),
    depth_radius=OneOf(2, 5, 0, 1, 4),  # AlexNet's first, then the default
    bias=OneOf(1.0, 2.0, 0.3),
    alpha=OneOf(1.0, 1e-4, 0.3),
    beta=OneOf(0.5, 0.75, 1.0, -0.3),  # the first three have kernels of their own
    derive=derive,
    rounds=True,
    picked=[
        dict(depth_radius=5, stripped=True),
        dict(values="activations", bias=2.0, alpha=1e-4, beta=0.75),
        dict(bias=2.5),
        dict(depth_radius=4, alpha=0.0001, beta=1.0),
    ],
    nightly=[dict(depth_radius=20), dict(bias=0.0), dict(alpha=0.0), dict(beta=0.0)],
    bench=[dict(shape=(1, 55, 55, 96), bias=2.0, alpha=1e-4, beta=0.75)],
)
