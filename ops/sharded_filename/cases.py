import numpy as np

from common.describe import Choice, Op, Tensor

OP = Op(
    basename=Tensor(["string"], rank=(0, 0)),
    count=Choice(3, 123456),  # the numbers are padded to five digits
    derive=lambda count: {"shard": np.int32(count - 1), "num_shards": np.int32(count)},
    bench=[dict(count=123456)],
)
