import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    queries: Array, keys: Array, entries: Array, default: Array, **_: object
) -> dict[str, Arrays]:
    def first_fit(asked: Array, held: Array, values: Array) -> Arrays:
        fits = asked[..., None] == held
        return {"found": np.where(fits.any(-1), values[fits.argmax(-1)], default)}

    predicted = {"every-key": {"size": np.array(len(keys), np.int64)}}
    if entries.dtype.kind == "S":
        return predicted
    if keys.dtype.kind == "S":
        return predicted | {"first-key": first_fit(queries, keys, entries)}
    rounded = first_fit(queries.astype(np.float32), keys[::-1].astype(np.float32), entries[::-1])
    return predicted | {"integers-as-float32": rounded}
