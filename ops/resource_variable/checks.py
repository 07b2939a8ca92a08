from common.core.tensors import Array, Arrays


def predictions(x: Array, change: Array, use: str = "add", **_: object) -> dict[str, Arrays]:
    if use == "at_once":
        return {"one-update": {"new": x + change}}
    return {"no-update": {"new": x}} if use.startswith(("in_", "second")) else {}
