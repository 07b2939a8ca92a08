"""OpenVINO's outputs against TensorFlow's: dtype, shape, then values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import msgspec
import numpy as np
import xxhash

from common.core.arithmetic import Arithmetic
from common.core.huge import pieces
from common.core.reference import SLACK, Reference
from common.core.tensors import Array, Arrays, Shape, dtype_name, is_float, split_name
from common.core.text import one_line
from common.core.tolerance import Exact
from common.core.verdict import Check, Finding, Verdict
from common.judge.bounds import same_answer
from common.judge.elements import Expectation
from common.judge.sketch import sketch_of

SHOWN = 4  # differing elements for each output
NEARLY_RIGHT, NEARLY = "nearly-right", 100  # a prediction, and how many times its bound it allows
AS_TENSORFLOW = "as-tensorflow"  # the prediction that a TFLite file gives TensorFlow's answer

# Given an output's name and an index into it, the input data behind that element, by label.
Explain = Callable[[str, Shape], Arrays]
# Where TensorFlow leaves part of an output open, this keeps only what it promises.
Promised = Callable[[Arrays], Arrays]


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    tolerance_used: float | None = None

    def verdict(self, blank: Verdict, used: Arithmetic) -> Verdict:
        return msgspec.structs.replace(
            blank.with_findings(self.findings),
            precision_used=used.computed,
            compressed=bool(used.compressed),
            tolerance_used=self.tolerance_used,
        )


def compare(
    expectations: Mapping[str, Expectation],
    outputs: Arrays,
    used: Arithmetic,
    explain: Explain | None = None,
    promised: Promised | None = None,
) -> Comparison:
    """Goes on past a wrong dtype or shape, so that excusing one check hides no other."""
    result, answers = Comparison(), {name: each.answer for name, each in expectations.items()}
    if not answers:
        result.findings.append(Finding("compare", "missing", "the graph has no output to compare"))
    whole = all(name in outputs and outputs[name].shape == x.shape for name, x in answers.items())
    want, got = (promised(answers), promised(outputs)) if promised and whole else ({}, {})
    for name, expectation in expectations.items():
        output = _Output(name, expectation, used, explain, result)
        actual = outputs.get(name)
        if actual is None:
            output.add("missing", "OpenVINO's model has no such output")
            continue
        output.check_form(actual, expectation.answer)
        if name in want:
            output.check_values(
                got[name], Expectation(expectation.output, want[name], engine=expectation.engine)
            )
        else:
            output.check_values(actual, expectation)
    return result


def compare_reference(
    reference: Reference,
    outputs: Arrays,
    used: Arithmetic,
    explain: Explain | None = None,
    promised: Promised | None = None,
) -> Comparison:
    """A wrong element is shown with the operands behind it, whether or not its op says which."""

    def sources(name: str, index: Shape) -> Arrays:
        return (explain and explain(name, index)) or _behind(reference, name, index)

    expectations = {name: Expectation.of(reference, name) for name in reference.expected}
    return compare(expectations, outputs, used, sources, promised)


@dataclass
class _Output:
    """The checks of one output, which add what they find to `result`."""

    name: str
    expectation: Expectation
    used: Arithmetic
    explain: Explain | None
    result: Comparison

    def add(
        self, check: Check, message: str, detail: str = "", answer: str | None = None,
        predicted_by: tuple[str, ...] = (), sketch: str | None = None, places: str | None = None,
    ) -> None:  # fmt: skip
        run = self.expectation.run
        message += f" (run {run} of the same model)" * (run > 1)
        self.result.findings.append(
            Finding("compare", check, message, self.expectation.output, detail,
                    answer=answer, sketch=sketch, predicted_by=predicted_by, places=places)
        )  # fmt: skip

    def check_form(self, actual: Array, expected: Array) -> None:
        forms: list[tuple[Check, object, object]] = [
            ("dtype", dtype_name(actual), dtype_name(expected)),
            ("shape", list(actual.shape), list(expected.shape)),
        ]
        for check, got, want in forms:
            if got != want:
                detail = f"OpenVINO {got}, {self.expectation.engine} {want}"
                self.add(
                    check, f"{check} {got}, not {want}", detail, str(got), self._predicted(actual)
                )

    def check_values(self, actual: Array, expectation: Expectation) -> None:
        expected = expectation.answer
        aligned = _align(actual, expected)
        if aligned is None:
            message = f"{actual.size} values cannot be matched to {expected.size}"
            flat = actual.reshape(-1)
            whole = sketch_of(flat, np.zeros_like(flat), np.ones(flat.size, bool), self.used)
            self.add("values", message, "", _digest(actual, True), self._predicted(actual), whole)
            return
        flat = aligned.reshape(-1)
        wrong, share = expectation.wrong(flat, self.used)
        if share is not None:
            self.result.tolerance_used = max(self.result.tolerance_used or 0.0, share)
        if wrong.any():
            places = _first_places(wrong)
            first = f"{list(_index(places[0], expected))} is {show(flat[places[0]])}"
            self.add(
                "values",
                f"{np.count_nonzero(wrong)} of {wrong.size} values differ, "
                f"first {first}, not {show(expectation.values[places[0]])}",
                "\n".join(self._line(place, flat, expected, expectation) for place in places),
                _digest(flat[wrong], rounded=not isinstance(expectation.rule, Exact)),
                self._predicted(actual, wrong if actual.size == wrong.size else None)
                + ((NEARLY_RIGHT,) if _nearly_right(flat, expectation, share) else ()),
                sketch_of(flat, expectation.values, wrong, self.used),
                _digest(np.packbits(wrong), rounded=False),
            )
        elif expectation.accepts_zeros(self.used):
            fix = "Give the case data whose terms cancel less, or make it exact."
            self.add("bound", "its bound would accept zeros, so the case proves nothing", fix)

    def _line(self, place: int, actual: Array, expected: Array, expectation: Expectation) -> str:
        index, piece = _index(place, expected), slice(place, place + 1)
        got, want = actual[place], expectation.values[place]
        line = f"{list(index)}: OpenVINO {show(got)}, {expectation.engine} {show(want)}"
        if all(is_float(a) or a.dtype.kind in "iu" for a in (actual, expected)):
            error = abs(np.asarray(got).item() - np.asarray(want).item())
            line += f", off by {error:.2g}" if np.isfinite(error) else ""
        with np.errstate(all="ignore"):
            bound = expectation.bound(piece, actual[piece], self.used)
        line += "" if bound is None else f" where {bound[0]:.2g} is allowed"
        sources = self.explain(self.name, index) if self.explain else {}
        line += "".join(f"; {label} = {show(value)}" for label, value in sources.items())
        return one_line(line)

    def _predicted(self, actual: Array, wrong: Array | None = None) -> tuple[str, ...]:
        """The predictions under which each wrong element, or else each element, is as foreseen."""
        guesses = {
            key: guess.reshape(-1)
            for key, guess in self.expectation.guesses.items()
            if guess.size == actual.size
        }
        foreseen: Arrays = {}
        for (name, number), guess in guesses.items():
            if number != SLACK and actual.dtype.kind != "S":
                same = _near(guess, actual.reshape(-1), guesses.get((name, SLACK), 0), self.used)
                foreseen[name] = same | foreseen.get(name, False)
        where = slice(None) if wrong is None else wrong
        as_tensorflow = foreseen.get(AS_TENSORFLOW, np.zeros(actual.size, bool))
        # Where TFLite is not TensorFlow, a cause need explain only what that leaves unexplained.
        others = False if as_tensorflow[where].all() else as_tensorflow
        return tuple(name for name, same in foreseen.items() if (same | others)[where].all())


def show(value: object) -> str:
    array = np.asarray(value)
    if array.ndim == 0:
        return repr(array.item())[:80] if array.dtype.kind == "S" else str(array[()])
    text = np.array2string(array, threshold=8, edgeitems=3, separator=", ", precision=8)
    return " ".join(text.split())[:200]


def _align(actual: Array, expected: Array) -> Array | None:
    """The actual value for each expected one: in order, or from the corner of a padded output."""
    if actual.size == expected.size:
        return actual.reshape(expected.shape)
    if actual.ndim == expected.ndim and np.all(np.greater_equal(actual.shape, expected.shape)):
        return actual[tuple(map(slice, expected.shape))]
    return None


def _nearly_right(actual: Array, expectation: Expectation, share: float | None) -> bool:
    """Whether it has only lost digits: finite where it should be, and not far past its bound."""
    if share is None or share > NEARLY:
        return False
    return bool(np.array_equal(np.isfinite(actual), np.isfinite(expectation.values)))


def _first_places(wrong: Array) -> list[int]:
    found = (piece.start + np.flatnonzero(wrong[piece])[:SHOWN] for piece in pieces(wrong.size))
    return list(map(int, np.concatenate(list(found))[:SHOWN]))


def _index(place: int, array: Array) -> Shape:
    return tuple(map(int, np.unravel_index(place, array.shape)))


def _behind(reference: Reference, output: str, index: Shape) -> Arrays:
    """With no op to ask: that element of an operand that broadcasts, and others whole."""
    sources, shape = {}, reference.expected[output].shape
    for name, value in reference.operands(split_name(output)[1]).items():
        sizes = list(zip(value.shape[::-1], shape[::-1], index[::-1], strict=False))
        if 0 < value.ndim <= len(index) == len(shape) and all(
            own in (1, whole) for own, whole, _ in sizes
        ):
            place = tuple(0 if own == 1 else at for own, _, at in sizes)[::-1]
            sources[f"{name}{list(place)}"] = value[place]
        else:
            sources[name] = value
    return sources


def _near(guess: Array, actual: Array, slack: Array | float, used: Arithmetic) -> Array:
    with np.errstate(all="ignore"):
        wide = actual.astype(np.float64), guess.astype(np.float64)
        if not is_float(actual):
            return np.asarray((guess == actual) | (np.abs(wide[0] - wide[1]) < slack))
        # An element whose terms cancel has the error of a typical one.
        typical = np.median(np.abs(np.nan_to_num(wide[1]))) if guess.size else 0
        tolerance = same_answer(used)
        near = np.isclose(*wide, tolerance, tolerance * min(typical, 100) + 2.0**-126, True)
        return np.asarray(near | (np.abs(wide[0] - wide[1]) < slack * (1 + tolerance)))


def _digest(values: Array, rounded: bool) -> str:
    """Of values that round, only the first ten bits count, so that noise is not a change."""
    if is_float(values) and values.dtype.kind != "c":
        with np.errstate(all="ignore"):
            fraction, exponent = np.frexp(values.astype(np.float64))
            values = np.ldexp(np.round(fraction * 1024) / 1024 if rounded else fraction, exponent)
        values = np.where(np.isnan(values), np.nan, values)  # NaNs differ in their spare bits
    return xxhash.xxh3_64_hexdigest(values.tobytes())
