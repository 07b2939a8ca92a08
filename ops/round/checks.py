from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    return {"unchanged": {"y": x}}
