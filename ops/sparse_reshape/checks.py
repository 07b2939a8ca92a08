from common.core.tensors import Array, Arrays


def predictions(indices: Array, sizes: Array, **_: object) -> dict[str, Arrays]:
    return {"unchanged": {"places": indices, "new_sizes": sizes}}
