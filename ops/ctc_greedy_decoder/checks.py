import numpy as np

from common.core.tensors import Array, Arrays, Shape


def predictions(logits: Array, **_: object) -> dict[str, Arrays]:
    limit = np.finfo(np.float32).max if logits.dtype == np.float64 else np.inf  # OpenVINO clamps
    with np.errstate(all="ignore"):
        total = logits.clip(-limit, limit).max(axis=2).sum(axis=0)
    return {"every-step": {"log_probability": -total.clip(-limit, limit)}}


def sources(output: str, index: Shape, logits: Array, lengths: Array, **_: object) -> Arrays:
    if output == "log_probability":
        return {"best scores": logits[:, index[0]].max(axis=1), "length": lengths[index[0]]}
    rows = index[0] if output in ("labels", "every_step") else slice(None)
    return {"best classes": logits.argmax(axis=2).T[rows], "lengths": lengths[rows]}
