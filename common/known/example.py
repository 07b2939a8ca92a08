"""A witness and both engines' answers to it, as short texts for reports."""

from collections.abc import Mapping

import msgspec

from common.core.case import Case
from common.core.tensors import BFLOAT16, Array, Arrays, dtype_name, join_runs, split_name
from common.core.verdict import Example, Finding, Shown

MAX_TENSORS = 12
MAX_VALUES = 24
MAX_LETTERS = 200  # of one string or attribute, such as the steps of a chain


def asked(entry: str, case: Case) -> Example:
    """The question alone, which takes no engine."""
    settings = [f"{name}={_short(repr(value))}" for name, value in case.attrs.items()]
    marks = {
        f"constant {' and '.join(case.const)}": case.const,
        f"{case.shapes} shapes": case.shapes != "static",
        f"only the output {case.only}": case.only,
        "default attributes stripped": case.stripped,
        "converted with our extension": case.extension,
    }
    settings += [mark for mark, holds in marks.items() if holds]
    return Example(entry, _shown(join_runs(case.runs(0))), ", ".join(settings))


def answered(
    question: Example, expected: Arrays, actual: Arrays, findings: tuple[Finding, ...]
) -> Example:
    """With the outputs that are wrong, or with all where OpenVINO gave none."""
    wrong = {found.output for found in findings}
    names = [name for name in expected if wrong & _spellings(name)] or list(expected)
    return msgspec.structs.replace(
        question,
        tensorflow=_shown({name: expected[name] for name in names}),
        openvino=_shown({name: actual[name] for name in names if name in actual}),
    )


def _spellings(name: str) -> set[str]:
    tensor = split_name(name)[0]
    return {tensor, tensor.removesuffix(":0")}


def _shown(arrays: Mapping[str, Array]) -> tuple[Shown, ...]:
    return tuple(
        Shown(_name(name), f"{dtype_name(array)}{list(array.shape)}", _values(array))
        for name, array in list(arrays.items())[:MAX_TENSORS]
    )


def _name(name: str) -> str:
    tensor, run = split_name(name)
    return tensor.removesuffix(":0") + (f" in run {run}" if run > 1 else "")


def _values(array: Array) -> str:
    if array.dtype.names:  # a quantised type
        array = array[array.dtype.names[0]]
    if not array.size:
        return "empty"
    if array.size > MAX_VALUES:
        return f"[{', '.join(map(_value, array.flat[: MAX_VALUES // 2]))}, ...]"
    if array.ndim:
        return f"[{', '.join(_values(array[row, ...]) for row in range(len(array)))}]"
    return _value(array[()])


def _value(value: Array | bytes) -> str:
    """A float has as many digits as tell it from its neighbours."""
    if isinstance(value, bytes):
        return _short(repr(bytes(value))[1:])
    return str(value.astype("float32") if value.dtype == BFLOAT16 else value)


def _short(text: str) -> str:
    return text if len(text) <= MAX_LETTERS else f"{text[: MAX_LETTERS - 3]}..."
