from common.core.tensors import Array, Arrays


def predictions(
    a: Array, b: Array, start: Array, limit: Array, body: str = "shift", **_: object
) -> dict[str, Arrays]:
    """Between trips `a` is written first, so a body that hands on the old one gets the new one."""
    trips = int(limit - start)
    if body == "copy" or (body == "swap" and trips > 1):
        a = b
    elif body == "mirrored" and trips > 1:
        b = (a + b) * 2 ** (trips - 2)
        a = 2 * b
    return {"overwritten": {"last_a": a, "last_b": b}}
