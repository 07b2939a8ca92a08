"""OpenVINO's outputs against TensorFlow's: dtype, shape, then values."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from common.core.reference import Reference
from common.core.tensors import Array, Arrays, Shape, dtype_name, is_float
from common.core.tolerance import Close, Rounded, close_bound, sum_bound
from common.core.verdict import Arithmetic, Check, Finding

SHOWN = 4  # differing elements for each output

# Given an output's name and an index into it, the input data behind that element, by label.
Explain = Callable[[str, Shape], Arrays]


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    tolerance_used: float | None = None

    def add(self, output: str, check: Check, message: str, detail: str = "") -> None:
        self.findings.append(Finding("compare", check, message, output.removesuffix(":0"), detail))


def compare(
    reference: Reference, outputs: Arrays, used: Arithmetic, explain: Explain | None = None
) -> Comparison:
    """Goes on past a wrong dtype or shape, so that excusing one check hides no other."""
    result = Comparison()
    if not reference.expected:
        result.findings.append(Finding("compare", "missing", "the graph has no output to compare"))
    for name, expected in reference.expected.items():
        actual = outputs.get(name)
        if actual is None:
            result.add(name, "missing", "OpenVINO's model has no such output")
            continue
        if dtype_name(actual) != dtype_name(expected):
            result.add(name, "dtype", f"dtype {dtype_name(actual)}, not {dtype_name(expected)}")
        if actual.shape != expected.shape:
            result.add(name, "shape", f"shape {list(actual.shape)}, not {list(expected.shape)}")
        aligned = _align(actual, expected)
        if aligned is None:
            result.add(name, "values", f"{actual.size} values cannot be matched to {expected.size}")
            continue
        with np.errstate(all="ignore"):
            wrong, bound = _differences(reference, name, aligned, used, result)
        if wrong.any():
            lines = [
                _describe(index, expected, aligned, bound)
                + _inputs(explain(name, index) if explain else _elementwise(reference, name, index))
                for index in _first_indices(wrong)
            ]
            first = _describe(_first_indices(wrong)[0], expected, aligned, None)
            message = f"{np.count_nonzero(wrong)} of {wrong.size} values differ, first {first}"
            result.add(name, "values", message, "\n".join(lines))
    return result


def _align(actual: Array, expected: Array) -> Array | None:
    """The actual value for each expected one: in order, or from the corner of a padded output."""
    if actual.size == expected.size:
        return actual.reshape(expected.shape)
    if actual.ndim == expected.ndim and np.all(np.greater_equal(actual.shape, expected.shape)):
        return actual[tuple(map(slice, expected.shape))]
    return None


def _differences(
    reference: Reference, name: str, actual: Array, used: Arithmetic, result: Comparison
) -> tuple[Array, Array | None]:
    """Where the values are wrong, and the bound they were held to."""
    expected, rule = reference.expected[name], reference.manifest.tolerances[name]
    if not is_float(expected) or actual.dtype.kind == "S":
        if actual.dtype.kind != expected.dtype.kind:  # NumPy would compare these as floats
            return np.asarray(actual.astype(object) != expected.astype(object)), None
        return np.asarray(actual != expected), None

    wide = np.complex128 if "c" in (expected.dtype.kind, actual.dtype.kind) else np.float64
    want, got = expected.astype(wide), actual.astype(wide)
    if isinstance(rule, Rounded):
        bound = sum_bound(rule.terms, reference.magnitudes[name], expected, used)
    elif isinstance(rule, Close):
        bound = np.asarray(close_bound(rule, want, got, used))
    else:
        right = _identical(want, got)
        if used.compressed or used.computed == "f16":
            rounded = want.real.astype(np.float16).astype(wide)
            right |= _identical(rounded, got) & (np.isfinite(got) | (used.computed == "f16"))
        return np.asarray(~right), None

    finite = np.isfinite(want) & np.isfinite(got)
    error = np.abs(got - want)
    measurable = finite & (bound > 0)
    if measurable.any():
        share = float(np.max(np.where(measurable, error / bound, 0)))
        result.tolerance_used = max(result.tolerance_used or 0.0, min(share, 1e30))
    within = error < bound if isinstance(rule, Close) else error <= bound
    same = (want == got) | (np.isnan(want) & np.isnan(got))
    return np.asarray(~(same | (finite & within))), bound


def _identical(want: Array, got: Array) -> Array:
    """NaN matches NaN, and zero keeps its sign."""
    same = (want == got) & (np.signbit(want.real) == np.signbit(got.real))
    return np.asarray(same | (np.isnan(want) & np.isnan(got)))


def _first_indices(wrong: Array) -> list[Shape]:
    flat = np.flatnonzero(wrong)[:SHOWN]
    return [tuple(map(int, np.unravel_index(place, wrong.shape))) for place in flat]


def _describe(index: Shape, expected: Array, actual: Array, bound: Array | None) -> str:
    text = f"{list(index)} is {_show(actual[index])}, not {_show(expected[index])}"
    return text if bound is None else f"{text} ± {bound[index]:.2g}"


def _elementwise(reference: Reference, output: str, index: Shape) -> Arrays:
    """With no op to ask: the same element of inputs shaped like the output, and others whole."""
    shape = reference.expected[output].shape
    return {
        f"{name}{list(index) if value.shape == shape else ''}": (
            value[index] if value.shape == shape else value
        )
        for name, value in reference.inputs.items()
    }


def _inputs(sources: Arrays) -> str:
    return "".join(f"; {label} = {_show(value)}" for label, value in sources.items())


def _show(value: object) -> str:
    array = np.asarray(value)
    if array.ndim == 0:
        return repr(array.item())[:80] if array.dtype.kind == "S" else str(array[()])
    text = np.array2string(array, threshold=8, edgeitems=3, separator=", ", precision=8)
    return " ".join(text.split())[:200]
