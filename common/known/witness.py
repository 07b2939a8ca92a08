"""A known failure's witness: a tiny case on fixed data, and what OpenVINO gives for it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import xxhash

from common.core import tflite_forms
from common.core.arithmetic import Arithmetic
from common.core.case import Case, Shapes
from common.core.errors import suggest
from common.core.tensors import Array, Arrays, as_tensor, is_float, split_name
from common.core.verdict import Finding, Verdict
from common.judge.bounds import SMALLEST_NORMAL, same_answer
from common.known.entries import KnownFailure
from common.known.matcher import excuses

MAX_PINNED = 100  # elements of one output
_DEFAULT_DTYPES = {"i": "int32", "f": "float32"}


class _Options(msgspec.Struct):
    """Every other key of a witness is an operand."""

    package: str | None = None  # the one that runs it, if not the entry's own
    case: str | None = None  # the id of a case to copy at seed 0, in place of operands
    attrs: dict[str, Any] = {}
    const: tuple[str, ...] = ()
    shapes: Shapes = "static"
    only: str | None = None
    stripped: bool = False
    extension: bool = False
    tflite: str | None = None  # the form of its file, if that is not plain float32
    later: list[dict[str, Any]] = []
    gives: Any = None
    or_gives: list[Any] = []  # on other processors or devices


class _Tensor(msgspec.Struct, forbid_unknown_fields=True):
    dtype: str | None = None
    shape: list[int] | None = None  # the value is repeated to fill it
    value: Any = 1
    imag: Any = 0


def case_name(entry: KnownFailure) -> str:
    return f"witness-{entry.name}"


def case_of(entry: KnownFailure, cases: Mapping[str, Case]) -> Case:
    """Raises ValueError for a witness that is not well formed."""
    options, name = _options(entry), case_name(entry)
    given = {k: v for k, v in entry.witness.items() if k not in _Options.__struct_fields__}
    asked = {k: v for k, v in entry.witness.items() if k not in ("gives", "or_gives")}
    origin = xxhash.xxh3_64_hexdigest(repr(asked).encode())
    forms = (tflite_forms.FLOAT16, *tflite_forms.NAMED)
    if options.tflite not in (None, *forms):
        raise ValueError(f"`tflite` is one of {', '.join(forms)}")
    if options.case:
        if options.case not in cases:
            raise ValueError(
                f"there is no case {options.case}. {suggest(options.case, cases)[:300]}"
            )
        original = cases[options.case]
        return replace(
            original,
            name=name,
            origin=origin,
            tier="precommit",
            tflite=options.tflite,
            operands=lambda _: original.runs(0)[0],
            later=lambda _: original.runs(0)[1:],
        )
    operands = _tensors(given)
    return Case(
        name,
        operands,
        options.attrs,
        options.const,
        options.shapes,
        options.extension,
        tier="precommit",
        origin=origin,
        only=options.only,
        stripped=options.stripped,
        tflite=options.tflite,
        later=[operands | _tensors(run) for run in options.later],
    )


def hold_to_pin(
    verdict: Verdict, entry: KnownFailure, actual: Arrays, used: Arithmetic | None
) -> Verdict:
    """Fails a witness whose wrong answer is not the recorded one."""
    excused = [found for found in verdict.findings if excuses(entry, found)]
    wrong = {found.output for found in excused if found.check in ("shape", "values")}
    if verdict.status != "known" or not wrong or entry.unpredictable:
        return verdict
    answers = {
        name.replace(":0", ""): array
        for name, array in actual.items()
        if split_name(name)[0].removesuffix(":0") in wrong
    }
    options = _options(entry)
    if any(
        _is_pinned(answers, pin, same_answer(used)) for pin in (options.gives, *options.or_gives)
    ):
        return verdict
    if max(array.size for array in answers.values()) > MAX_PINNED:
        message = f"the witness of {entry.name!r} gives over {MAX_PINNED} values. Make it smaller."
    elif options.gives is None:
        message = f"the witness of {entry.name!r} needs OpenVINO's answer: gives = {_toml(answers)}"
    else:
        message = (
            f"OpenVINO is wrong in a new way: the witness of {entry.name!r} now gives "
            f"{_toml(answers)}, not {_toml(options.gives)}"
        )
    changed = Finding("compare", "values", message, min(filter(None, wrong)))
    findings = (*verdict.findings, changed)
    return msgspec.structs.replace(verdict, status="failed", message=message, findings=findings)


def _options(entry: KnownFailure) -> _Options:
    return msgspec.convert(entry.witness, _Options)


def _tensors(given: Mapping[str, Any]) -> Arrays:
    return {name: _tensor(value) for name, value in given.items()}


def _tensor(given: Any) -> Array:
    written = msgspec.convert(given, _Tensor) if isinstance(given, dict) else _Tensor(value=given)
    array = np.array(written.value)
    if written.dtype == "string" or array.dtype.kind == "U":
        array = as_tensor(array.astype(str))
    else:
        array = np.array(written.value, written.dtype or _DEFAULT_DTYPES.get(array.dtype.kind))
    if array.dtype.kind == "c":
        array.imag = written.imag
    return array if written.shape is None else np.resize(array, written.shape)


def _is_pinned(answers: Arrays, pin: Any, tolerance: float) -> bool:
    pins = pin if isinstance(pin, dict) else dict.fromkeys(list(answers)[:1], pin)
    return pins.keys() == answers.keys() and all(
        _same(array, pins[name], tolerance) for name, array in answers.items()
    )


def _same(actual: Array, pinned: Any, tolerance: float) -> bool:
    """Floats may differ in their last digits or be flushed to zero, as between processors."""
    if not is_float(actual) or not actual.size:
        return bool(_plain(actual) == pinned)
    try:
        wanted = np.array(pinned, np.float64)
    except (TypeError, ValueError):
        return False
    return wanted.shape == actual.shape and np.allclose(
        actual.astype(np.float64),
        wanted,
        rtol=tolerance,
        atol=SMALLEST_NORMAL["f32"],
        equal_nan=True,
    )


def _plain(array: Array) -> Any:
    if not array.size:
        return f"empty {list(array.shape)}"
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace").tolist()
    if is_float(array):
        return np.vectorize(lambda x: float(f"{x:.7g}"))(array.astype(np.float64)).tolist()
    return array.tolist()


def _toml(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return _toml(_plain(value))
    if isinstance(value, dict) and len(value) == 1:
        return _toml(*value.values())
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{json.dumps(k)} = {_toml(v)}' for k, v in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
