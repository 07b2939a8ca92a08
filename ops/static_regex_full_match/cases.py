from common.describe import OneOf, Op, Tensor

OP = Op(
    text=Tensor(["string"], rank=(0, 3)),
    pattern=OneOf(prefix="a.*", whole="ab", anything="(?s).*"),
    picked=[
        dict(shape=(), pattern="anything"),
        dict(shape=(67, 4, 5), pattern="anything"),
        dict(shape=(4, 5)),
        dict(values="ties", pattern="whole"),
    ],
    bench=[dict(shape=(1024, 26))],
)
