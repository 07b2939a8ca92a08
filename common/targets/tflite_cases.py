"""Which TFLite files a cell makes of a package's cases."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from common.core import layout
from common.core import tflite_forms as forms
from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.core.precision import Precision
from common.core.tensors import Arrays
from common.known import builtins
from common.targets.workspace import load_targets

FEWEST_WEIGHTS = 1024  # the converter leaves a smaller constant in float32
FEW_CASES = 3  # of an op that TFLite builds from other builtins, or leaves in float32
MODERATE = 1e4  # beyond this, a tensor's other values would all share one step


def for_precision(cases: Sequence[Case], precision: Precision, folder: Path) -> list[Case]:
    """`cases` are the package's own, without its witnesses."""
    if precision.quantised:
        converted = [case for case in cases if not case.tflite]
        made = list(_quantised(converted, _has_int8_kernel(folder)))
        # An op with nothing to quantise keeps one case, whose skip says so.
        return made or [replace(case, tflite=forms.PER_CHANNEL) for case in converted[:1]]
    return [case if case.tflite else as_float(case, precision, folder) for case in cases]


def witness_for(case: Case, precision: Precision) -> Case | None:
    """One that names a quantised form runs in the INT8 cells alone, and the others never do.

    Its file is float32 unless it says otherwise, since f16 weights would make it another graph.
    """
    if (case.tflite in forms.QUANTISED) != precision.quantised:
        return None
    return replace(case, tflite=case.tflite or forms.FLOAT32)


def as_float(case: Case, precision: Precision, folder: Path) -> Case:
    """A case with no weights has one file for both float cells, which then share their work."""
    is_compressed = precision.compressed and (layout.is_pattern(folder) or _has_weights(case))
    return replace(case, tflite=forms.FLOAT16 if is_compressed else forms.FLOAT32)


def _has_weights(case: Case) -> bool:
    return bool(case.const and _floats(case).keys() & set(case.const))


def _floats(case: Case) -> Arrays:
    """Its float32 operands, which are the only ones that the converter narrows."""
    if case.name.partition("-")[0] in set(EVERY_TYPE) - {"float32"}:  # which spares a draw
        return {}
    return {name: x for name, x in case.arrays(0).items() if x.dtype == np.float32}


def _has_int8_kernel(folder: Path) -> bool:
    twins = set(map(builtins.twin_of, builtins.QUANTISABLE))
    return layout.is_pattern(folder) or bool(twins & set(load_targets(folder)["test"].ops))


def _quantised(cases: Sequence[Case], has_kernel: bool) -> Iterator[Case]:
    """Each case comes in one form. The first of an op with an int8 kernel comes in all."""
    fitting = filter(lambda pair: _can_be_quantised(*pair), ((c, _floats(c)) for c in cases))
    for number, (case, floats) in enumerate(islice(fitting, None if has_kernel else FEW_CASES)):
        chosen = list(forms.ALL_INTEGER) if has_kernel and not number else [_form_in_turn(case)]
        yield from (replace(case, tflite=form) for form in chosen)
        if any(x.size >= FEWEST_WEIGHTS for name, x in floats.items() if name in case.const):
            yield replace(case, tflite=forms.DYNAMIC_RANGE, tier="precommit")  # they are few


def _can_be_quantised(case: Case, floats: Arrays) -> bool:
    is_moderate = all(x.size and np.abs(x).max() < MODERATE for x in floats.values())
    return is_moderate and bool(floats.keys() - set(case.const)) and case.shapes != "unranked"


def _form_in_turn(case: Case) -> str:
    return forms.ALL_INTEGER[zlib.crc32(case.id.encode()) % len(forms.ALL_INTEGER)]
