from common.core.tensors import Array, Arrays
from common.describe.chance import fairness, spread


def promised(
    outputs: Arrays, minval: Array, maxval: Array, seed: int = 0, seed2: int = 0, **_: object
) -> Arrays:
    """With a seed, OpenVINO sets out to give TensorFlow's very draws."""
    if seed or seed2:
        return {}
    share = 1 / (float(maxval) - float(minval))
    return {"y": fairness(spread((outputs["y"].ravel() - float(minval)) * share, share))}
