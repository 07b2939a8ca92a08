from common.describe import Broadcast, OneOf, Op, Tensor

# The documentation asks for equal shapes, but the kernel broadcasts, as tf.complex(x, 0.0) needs.
OP = Op(
    real=Tensor(["float32", "float64"]),
    imag=Broadcast(),
    followed=OneOf(True, False),
)
