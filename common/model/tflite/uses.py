"""What a TFLite file does with its inputs, which tells what data to make for it."""

import re
from collections.abc import Collection

import numpy as np

from common.model.generate import Uses
from common.model.protocol import Scaling
from common.model.tflite.flat import FlatFile, step_of
from common.tflite import file as stored
from common.tflite.file import Operator

_KEEPS_VALUES = re.compile(
    r"CAST|RESHAPE|SQUEEZE|EXPAND_DIMS|TRANSPOSE|.*SLICE|SELECT.*|CONCATENATION|(UN)?PACK|SPLIT.*"
    r"|TILE|PAD.*|REVERSE_V2|BROADCAST_TO|UNIQUE|ABS|MAXIMUM"
)


def uses_of(flat: FlatFile | None) -> Uses:
    limits, calibrated = {}, {}
    for name, place in flat.inputs.items() if flat else ():
        assert flat
        reached, found = {place}, []
        for op in (op for op in flat.wiring.operators if not reached.isdisjoint(op.inputs)):
            if _KEEPS_VALUES.fullmatch(op.builtin):
                reached.update(op.outputs)
            elif op.builtin == "QUANTIZE" and (step := step_of(flat.tensor(op.outputs[0]))):
                calibrated[name] = ends_of(step)
            elif limit := _limit(flat, op, reached):
                found.append(limit)
        if step := step_of(flat.tensor(place)):
            calibrated[name] = ends_of(step)
        elif found:
            limits[name] = min(found)
    return Uses(limits, [], {}, calibrated)


def ends_of(step: Scaling) -> tuple[float, float]:
    whole = np.iinfo(step.dtype)
    return (whole.min - step.zero) * step.scale, (whole.max - step.zero) * step.scale


def holding_ids(flat: FlatFile, bounded: Collection[str]) -> set[int]:
    """The integer inputs that are no indices, and the integers that are computed from them."""

    def is_integer(place: int) -> bool:
        return stored.dtype_of(flat.tensor(place)) in ("int32", "int64")

    found = {x for name, x in flat.inputs.items() if name not in bounded and is_integer(x)}
    for op in flat.wiring.operators:
        if not (found.isdisjoint(op.inputs) or op.builtin in ("SHAPE", "FLOOR_MOD", "MINIMUM")):
            found.update(filter(is_integer, op.outputs))
    return found


def _limit(flat: FlatFile, op: Operator, reached: Collection[int]) -> int | None:
    """How many values the operand that is reached can take, if it is an index."""
    shapes = [stored.declared_shape(flat.tensor(place)) for place in op.inputs]
    if op.builtin == "GATHER" and op.inputs[1] in reached:
        return max(shapes[0][op.options.get("axis", 0)], 0)
    if op.builtin == "EMBEDDING_LOOKUP" and op.inputs[0] in reached:
        return max(shapes[1][0], 0)
    if op.builtin == "ONE_HOT" and op.inputs[1] not in flat.wiring.varying:
        return int(flat.stepper.value(op.inputs[1], {}).item())
    return None
