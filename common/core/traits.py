"""The facts of one tensor's data: its shape, and words for the kinds of value in it."""

import re
from collections.abc import Callable

import numpy as np

from common.core.facts import Traits
from common.core.huge import pieces
from common.core.tensors import Array, is_float
from common.core.terms import spell

MAX_LISTED = 16  # an integer tensor up to this size, such as axes or paddings, lists its elements
_TEXT_WORDS = {
    "empty_string": re.compile(r"\A\Z"),
    "regex_syntax": re.compile(r"[][\\.|?*+^$(){}]"),
    "unicode_space": re.compile(r"[^\S\x00-\x7f]"),
}


def traits_of(array: Array) -> Traits:
    traits = {
        "rank": [str(array.ndim)],
        "shape": ["x".join(map(str, array.shape)) or "scalar"],
        "size": [str(array.size)],
        "empty": [spell(array.size == 0)],
    }
    if array.dtype.kind == "S":
        texts = {text.decode(errors="replace") for text in set(array.ravel().tolist())}
        found = [word for word, rule in _TEXT_WORDS.items() if any(map(rule.search, texts))]
        return traits | {"values": found}
    numbers = np.stack([array.real, array.imag]) if array.dtype.kind == "c" else array
    if not array.size or not (is_float(numbers) or numbers.dtype.kind in "iub"):
        return traits
    flat, words, lows, highs = numbers.reshape(-1), set[str](), [], []
    with np.errstate(all="ignore"):
        for piece in pieces(flat.size):
            wide = flat[piece].astype(np.float64)
            words.update(_new_words(wide, is_float(numbers), words))
            lows.append(np.fmin.reduce(wide))
            highs.append(np.fmax.reduce(wide))
    if {"negative", "positive"} <= words:
        words.add("mixed_signs")
    if _is_cycle(array):
        words.add("cycle")
    traits["values"] = sorted(words)
    traits["min"], traits["max"] = [repr(float(min(lows)))], [repr(float(max(highs)))]
    if array.size <= MAX_LISTED and array.dtype.kind in "iub":
        elements = [spell(element) for element in flat.tolist()]
        traits["value"] = list(dict.fromkeys([*elements, ",".join(elements)]))
    return traits


def _is_cycle(array: Array) -> bool:
    """Whether it is an order of axes that is not its own inverse."""
    if array.ndim != 1 or array.size > MAX_LISTED or array.dtype.kind != "i":
        return False
    axes = np.arange(array.size)
    return np.array_equal(np.sort(array), axes) and not np.array_equal(array[array], axes)


def _new_words(x: Array, floats: bool, known: set[str]) -> list[str]:
    size, finite = np.abs(x), np.isfinite(x)
    tests: dict[str, Callable[[], Array]] = {
        "negative": lambda: x < 0,
        "positive": lambda: x > 0,
        "zero": lambda: x == 0,
        "repeats": lambda: np.diff(np.sort(x)) == 0,
        "beyond_f16": lambda: finite & (size > 65504),
        "inexact_in_f16": lambda: finite & (x.astype(np.float16) != x),
    }
    if floats:
        tests |= {
            "nan": lambda: np.isnan(x),
            "inf": lambda: np.isinf(x),
            "negative_zero": lambda: (x == 0) & np.signbit(x),
            "fraction": lambda: finite & (x != np.floor(x)),
            "half": lambda: size - np.floor(size) == 0.5,
            "below_f16": lambda: (size > 0) & (size <= 2.0**-25),  # it rounds to zero
            "huge": lambda: finite & (size >= 2.0**63),  # its square overflows float32
            "tiny": lambda: (size > 0) & (size <= 2.0**-63),
            "denormal": lambda: (size > 0) & (size < 2.0**-126),
            "inexact_in_f32": lambda: finite & (x.astype(np.float32) != x),
        }
    else:
        tests |= {
            "beyond_2p24": lambda: size > 2**24,
            "beyond_int32": lambda: (x < -(2**31)) | (x >= 2**31),
        }
    return [word for word, test in tests.items() if word not in known and test().any()]
