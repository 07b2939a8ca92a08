"""Integers that a Keras model makes of floats, where the last bit of the float decides them.

An image that is resized and rounded has many such pixels, and either neighbour is right for them.
"""

from collections.abc import Callable, Collection
from pathlib import Path

from common.core.tensors import is_float, load_arrays
from common.engines.execution import Execution
from common.judge import movement
from common.model.protocol import EXPECTED, Model, Shake, Subject, variant

NOTE = "values differ at near-ties, which TensorFlow's own rounding can flip too."
RUNS = 32  # each flips a tie about every other time, and an image has hundreds of them


def flipped(
    ask: Callable[[Shake], None], model: Model, execution: Execution, names: Collection[str | None]
) -> dict[str, int]:
    """Of these wrong outputs, those that differ only as TensorFlow's disturbed runs do too.

    Each comes with the number of its elements that differ.
    """
    expected, actual = load_arrays(Path(model.samples[0], EXPECTED)), execution.outputs(0)
    whole = [name for name in expected if name in names and not is_float(expected[name])]
    whole = [name for name in whole if actual[name].shape == expected[name].shape]
    used = execution.arithmetic
    if not (whole and used and model.outline):
        return {}
    subject = Subject(model.outline.folder, model.samples[0])
    ask(Shake(subject, used, list(range(RUNS)), str(execution.folder)))
    files = (variant(execution.folder, "run", number) for number in range(RUNS))
    runs = [load_arrays(file) for file in files if file.exists()]
    judged = {
        name: movement.judge(name, expected[name], actual[name], [run[name] for run in runs], used)
        for name in whole
    }
    return {name: found.flipped for name, found in judged.items() if not found.wrong}
