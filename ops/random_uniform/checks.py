from common.core.tensors import Arrays
from common.describe.chance import fairness


def promised(outputs: Arrays, seed: int = 0, seed2: int = 0, **_: object) -> Arrays:
    """With a seed, OpenVINO sets out to give TensorFlow's very draws."""
    return {} if seed or seed2 else {"y": fairness(outputs["y"].ravel())}
