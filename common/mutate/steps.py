"""Faults in a quantised file, whose tensors are whole steps and not the case's own floats."""

from typing import Any

import numpy as np

from common.core import tflite_forms
from common.core.case import Case
from common.core.reference import Reference
from common.core.tensors import Array, Arrays, is_float, split_name
from common.core.tolerance import Steps

LEVELS = 255


def has_steps(reference: Reference, output: str) -> bool:
    """An index or a count has none, even in a quantised file."""
    value = reference.expected[output]
    is_rounded = is_float(value) or value.itemsize == 1
    return is_rounded and isinstance(reference.manifest.tolerances[output], Steps)


def moved(value: Array, steps: Array | int) -> Array:
    """Towards the middle of the range, so that saturation cannot undo it."""
    if is_float(value):
        step = (value.max(initial=0) - value.min(initial=0)) / LEVELS or 1 / LEVELS
        return np.asarray(value - np.copysign(step * steps, value), value.dtype)
    middle = np.iinfo(value.dtype).max - LEVELS // 2
    return np.asarray(np.where(value < middle, 1, -1) * steps + value).astype(value.dtype)


def real_operands(case: Case, reference: Reference) -> Arrays:
    """For TensorFlow: the floats that the file's inputs stand for, and the case's constants."""
    if case.tflite not in tflite_forms.QUANTISED:
        return reference.operands()
    scales, operands = _scales(reference), case.arrays(0)
    for name, value in reference.operands().items():
        if quantisation := scales.get(f"{name}:0"):
            scale, zero = quantisation
            operands[name] = np.asarray((value.astype(np.float32) - zero) * scale, np.float32)
        elif name in operands:
            operands[name] = value
    return operands


def as_the_file_gives(reference: Reference, right: Arrays, wrong: Arrays) -> Arrays:
    """The file's own answers, changed as TensorFlow's were changed from `right` to `wrong`."""
    scales, changed = _scales(reference), {}
    for name in wrong.keys() & right.keys() & reference.expected.keys():
        own, before, after = reference.expected[name], right[name], wrong[name]
        if not own.shape == before.shape == after.shape:
            changed[name] = own if before.shape == after.shape else after
        elif quantisation := scales.get(split_name(name)[0]):
            steps, limits = np.nan_to_num((after - before) / quantisation[0]), np.iinfo(own.dtype)
            changed[name] = np.clip(own + np.round(steps), limits.min, limits.max).astype(own.dtype)
        else:
            changed[name] = np.where(after == before, own, after)
    return {name: np.asarray(value) for name, value in changed.items()}


def _scales(reference: Reference) -> dict[str, tuple[Any, int]]:
    """The scale and the zero point of each quantised input and output."""
    from common.tflite import file as stored  # the legacy stack has no LiteRT
    from common.tflite.reference import port_names

    file = stored.TfliteFile.read(reference.graph)
    places = [*stored.listed(file.main.inputs), *stored.listed(file.main.outputs)]
    tensors = (file.main.tensors[place] for place in places)
    return {
        name: (stored.scales_of(tensor)[0], stored.zero_points_of(tensor)[0])
        for name, tensor in zip(port_names(file, places), tensors, strict=True)
        if stored.is_quantised(tensor)
    }
