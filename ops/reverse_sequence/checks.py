from common.core.tensors import Array, Arrays, Shape


def sources(
    output: str, index: Shape, data: Array, lengths: Array, seq_dim: int, batch_dim: int
) -> Arrays:
    along = tuple(slice(None) if axis == seq_dim else place for axis, place in enumerate(index))
    return {"sequence": data[along], "length": lengths[index[batch_dim]]}
