"""Which TFLite files a cell makes of a package's cases."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.core import layout
from common.core import tflite_forms as forms
from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.core.precision import Precision

FEWEST_WEIGHTS = 1024  # the converter leaves a smaller constant in float32
MODERATE = 1e4  # beyond this, a tensor's other values would all share one step


def for_precision(cases: Sequence[Case], precision: Precision, folder: Path) -> list[Case]:
    """`cases` are the package's own, without its witnesses."""
    if precision.quantised:
        return list(_quantised([case for case in cases if not case.tflite]))
    return [case if case.tflite else as_float(case, precision, folder) for case in cases]


def witness_for(case: Case, precision: Precision, folder: Path) -> Case | None:
    """One that names a quantised form runs in the INT8 cells alone, and the others never do."""
    if (case.tflite in forms.QUANTISED) != precision.quantised:
        return None
    return case if case.tflite else as_float(case, precision, folder)


def as_float(case: Case, precision: Precision, folder: Path) -> Case:
    """A case with no weights has one file for both float cells, which then share their work."""
    has_weights = bool(case.const) or layout.is_pattern(folder)
    return replace(
        case, tflite=forms.FLOAT16 if precision.compressed and has_weights else forms.FLOAT32
    )


def _quantised(cases: Sequence[Case]) -> Iterator[Case]:
    """The first case comes in every form, and each of the others in one."""
    is_first = True
    for case in cases:
        if case.name.partition("-")[0] in set(EVERY_TYPE) - {"float32"}:  # which spares a draw
            continue
        floats = {name: x for name, x in case.arrays(0).items() if x.dtype == np.float32}
        is_moderate = all(x.size and np.abs(x).max() < MODERATE for x in floats.values())
        if not (is_moderate and floats.keys() - set(case.const)):
            continue
        chosen = list(forms.ALL_INTEGER) if is_first else [_form_in_turn(case)]
        if any(x.size >= FEWEST_WEIGHTS for name, x in floats.items() if name in case.const):
            chosen.append(forms.DYNAMIC_RANGE)
        yield from (replace(case, tflite=form) for form in chosen)
        is_first = False


def _form_in_turn(case: Case) -> str:
    return forms.ALL_INTEGER[zlib.crc32(case.id.encode()) % len(forms.ALL_INTEGER)]
