"""The wrong answers that OpenVINO's narrower arithmetic leads to, worked out by TensorFlow.

A known failure that names one of these excuses a wrong element only if it is as predicted. Each
comes in several forms, because some kernels narrow a value by wrapping and others by saturating.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from common.core import layout
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.prediction import Prediction
from common.core.reference import SLACK, Reference
from common.core.tensors import Array, Arrays, is_float
from common.core.terms import holds
from common.engines.references import tf_bound, tf_lost_nan
from common.engines.references.tf_case import DrawnCase
from common.judge import checks

LARGEST = 1 << 20  # elements; a larger case gets no prediction, and so no excuse
LARGEST_FLOAT64 = 1 << 24  # but for float64-as-float32, whose forms are few
FLOAT32_MAX = np.finfo(np.float32).max

Convert = Callable[[Array, np.dtype[np.generic]], Array]


def predict(drawn: DrawnCase, reference: Reference) -> Arrays:
    """For a package's case. Of an open answer, it is what is promised that must be foreseen."""
    expected, promised = reference.expected, checks.promised(drawn.folder, reference)

    def as_compared(form: Arrays) -> Arrays:
        whole = all(name in form and form[name].shape == x.shape for name, x in expected.items())
        return form | promised(form) if whole else form

    small = sum(array.size for array in expected.values()) <= LARGEST
    own = checks.predictions(drawn.folder, drawn.runs, drawn.case.attrs) if small else {}
    others = [
        (name, replace(prediction, forms=list(map(as_compared, prediction.forms))))
        for name, prediction in shared(drawn, expected, reference.manifest.facts)
    ]
    return keyed([*own.items(), *others], as_compared(expected) if others else expected)


def shared(
    drawn: DrawnCase, expected: Arrays, facts: Sequence[Facts]
) -> Iterator[tuple[str, Prediction]]:
    """Those that need no package's checks.py. A name may come more than once."""
    size = sum(array.size for array in expected.values())
    tensors = [
        traits for node in facts for traits in (*node.inputs.values(), *node.outputs.values())
    ]

    def some(trait: str, condition: str) -> bool:
        return holds(condition, {value for traits in tensors for value in traits.get(trait, ())})

    forms: list[tuple[str, Arrays]] = []
    integers = size <= LARGEST and (
        some("values", "beyond_2p24") or some("dtype", "int8|int16|uint*")
    )
    doubles = some("dtype", "float64|complex128") and some("values", "inexact_in_f32|inf")
    with np.errstate(all="ignore"):
        if integers:
            forms += _as_32_bits(drawn, expected)
        if doubles and size <= LARGEST_FLOAT64:
            forms += _as_float32(drawn)
    if (drawn.builder or layout.is_pattern(drawn.folder)) and tf_lost_nan.could_lose_one(facts):
        forms += tf_lost_nan.without_nan(drawn)
    yield from ((name, Prediction([form])) for name, form in forms if form)
    if drawn.case.rounding and integers and (slack := _slack(drawn, expected)):
        yield "integers-as-float32", Prediction([], slack)


def keyed(predictions: Sequence[tuple[str, Prediction]], expected: Arrays) -> Arrays:
    """As Reference.predictions has them. A form that gives the right answer is left out."""
    forms = [(name, form) for name, prediction in predictions for form in prediction.forms]
    distinct = {(n, o, x.shape, x.tobytes()): x for n, outs in forms for o, x in outs.items()}
    found = {
        f"{name} {number} {output}": array
        for number, ((name, output, *_), array) in enumerate(distinct.items())
        if output in expected and array.tobytes() != expected[output].tobytes()
    }
    return found | {f"{n} {SLACK} {o}": x for n, each in predictions for o, x in each.slack.items()}


def _slack(drawn: DrawnCase, expected: Arrays) -> Arrays:
    """Past 2**24, a sum of integers in float32 rounds, and its order decides which way."""
    narrowed = drawn.altered(functools.partial(_through_int32, _saturate))
    try:
        floats = _in_float32(narrowed, drawn)
        magnitudes = tf_bound.measure(floats, expected)[1]
    except BuildError:  # the op takes no floats
        return {}
    answer, found = floats.answer() or {}, {}
    for name, size in magnitudes.items():
        if _is_integer(expected[name]) and name in answer:
            slack = np.where(size > 2**24, size * 2.0**-21, 0)
            # What overflows whichever way it rounds has one answer. Its slack could span int32.
            overflows = np.abs(answer[name].astype(np.float64)).reshape(slack.shape) - slack > 2**31
            found[name] = np.where(overflows, 0, slack)
    return found


def _in_float32(narrowed: DrawnCase, original: DrawnCase) -> DrawnCase:
    """Its data as floats. Operands that only say how, such as axes, stay as they are."""
    types = {name: x.dtype for name, x in original.runs[0].items() if _is_integer(x)}
    alike = [name for name, dtype in types.items() if dtype == next(iter(types.values()))]
    for count in range(len(alike), 0, -1):  # the data comes first
        runs = [
            run | {n: run[n].astype(np.float32) for n in alike[:count]} for run in narrowed.runs
        ]
        with contextlib.suppress(BuildError):
            (floats := replace(narrowed, runs=runs)).build()
            return floats
    return narrowed


def _as_32_bits(drawn: DrawnCase, expected: Arrays) -> Iterator[tuple[str, Arrays]]:
    def rounded(array: Array) -> Array:
        return _saturate(array.astype(np.float32), array.dtype) if _is_integer(array) else array

    def results(answer: Arrays | None, through_float: bool) -> Iterator[Arrays]:
        ways = (_wrap, _saturate, _saturate_as_float, _saturate_in_two_steps, _overflow_to_minimum)
        for convert in ways if answer else ():
            yield {
                name: _integer_result(value, expected[name].dtype, convert, through_float)
                for name, value in (answer or {}).items()
            }

    seen = set()
    for fed, constant in [(_wrap, _wrap), (_wrap, _saturate), (_saturate, _saturate)]:
        runs = [
            {
                n: _through_int32(constant if n in drawn.case.const else fed, x)
                for n, x in run.items()
            }
            for run in drawn.runs
        ]
        narrowed = replace(drawn, runs=runs)
        content = b"".join(array.tobytes() for run in narrowed.runs for array in run.values())
        if content in seen:
            continue
        seen.add(content)
        for form in results(narrowed.answer(), through_float=False):
            yield from (("int64-as-int32", form), ("integers-as-float32", form))
        for altered in (_in_float32(narrowed, drawn), narrowed.altered(rounded)):
            yield from (("integers-as-float32", f) for f in results(altered.answer(), True))


def _as_float32(drawn: DrawnCase) -> Iterator[tuple[str, Arrays]]:
    def narrowed(limit: float, array: Array) -> Array:
        if array.dtype == np.complex128:
            return array.astype(np.complex64)
        return (
            np.clip(array, -limit, limit).astype(np.float32) if array.dtype == np.float64 else array
        )

    for limit in (np.inf, float(FLOAT32_MAX)):
        answer = drawn.altered(functools.partial(narrowed, limit)).answer() or {}
        clamped = {
            n: np.clip(x, -FLOAT32_MAX, FLOAT32_MAX) for n, x in answer.items() if is_float(x)
        }
        yield from (("float64-as-float32", answer), ("float64-as-float32", clamped))


def _integer_result(
    value: Array, dtype: np.dtype[np.generic], convert: Convert, through_float: bool
) -> Array:
    if dtype.kind not in "iu":
        return value
    held = convert(value.astype(np.float32) if through_float else value, np.dtype(np.int32))
    return convert(held, dtype)


def _through_int32(convert: Convert, array: Array) -> Array:
    """An unsigned value that wraps becomes negative, which its own type could not show."""
    if not _is_integer(array) or array.dtype.itemsize < 4:
        return array
    narrow = convert(array, np.dtype(np.int32))
    return narrow.astype(np.int64 if array.dtype.kind == "u" else array.dtype)


def _is_integer(array: Array) -> bool:
    return array.dtype.kind in "iu"


def _wrap(array: Array, dtype: np.dtype[np.generic]) -> Array:
    return (array.astype(np.int64) if is_float(array) else array).astype(dtype)


def _saturate(array: Array, dtype: np.dtype[np.generic]) -> Array:
    limits, wide = np.iinfo(dtype.name), np.nan_to_num(array.astype(np.float64))
    result = np.asarray(_wrap(array, dtype))
    result[wide >= limits.max], result[wide <= limits.min] = limits.max, limits.min
    return result


def _saturate_as_float(array: Array, dtype: np.dtype[np.generic]) -> Array:
    """The largest int32 that float32 holds is 2**31 - 128."""
    return _saturate(np.minimum(array, 2.0**31 - 128) if is_float(array) else array, dtype)


def _saturate_in_two_steps(array: Array, dtype: np.dtype[np.generic]) -> Array:
    """Some kernels pack to uint16, and then read that as signed when they pack it to uint8."""
    if dtype == np.uint8:
        array = _saturate(array, np.dtype(np.uint16)).astype(np.int16)
    return _saturate(array, dtype)


def _overflow_to_minimum(array: Array, dtype: np.dtype[np.generic]) -> Array:
    """What x86 gives for a float that int32 cannot hold."""
    result = _saturate(array, dtype)
    if is_float(array):
        result[~(np.abs(array) < 2.0**31)] = np.iinfo(dtype.name).min
    return result
