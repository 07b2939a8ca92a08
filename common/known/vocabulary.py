"""Checks the keys and words of a `when` against TensorFlow's definitions of the ops that it names.

A fact that no node has makes `!a` true everywhere, so a slip of the pen would widen an entry.
"""

import difflib
import fnmatch
import functools
import re
from collections.abc import Collection, Iterator, Sequence

from common.core.errors import suggest
from common.core.terms import COMPARISON, number, spell
from common.known import builtins, signatures
from common.known.conditions import When

VALUE_WORDS = (
    "negative", "positive", "zero", "mixed_signs", "repeats", "beyond_f16", "inexact_in_f16",
    "nan", "inf", "negative_zero", "fraction", "half", "huge", "tiny", "denormal", "below_f16",
    "inexact_in_f32", "beyond_2p24", "beyond_int32", "cycle",
    "empty_string", "regex_syntax", "unicode_space",
)  # fmt: skip
DTYPES = (
    "bool", "string", "resource", "variant", "float16", "bfloat16", "float32", "float64",
    "complex64", "complex128", "int4", "int8", "int16", "int32", "int64", "uint4", "uint8",
    "uint16", "uint32", "uint64", "qint8", "qint16", "qint32", "quint8", "quint16",
    "qint2", "qint4", "quint4",
)  # fmt: skip

# What a fact's values can be: one of some words, or a text of some form.
Words = Collection[str] | re.Pattern[str]
_BOOLEAN = ("true", "false")
_RESULTS = ("moves_input", "input_result", "constant_result", "repeated_result")
_GLOB = r"[*?]|\[[^]]+\]"
_NUMBERS = re.compile(rf"(?:{_GLOB}|[\d.,e+-]|inf|nan|true|false|none)+", re.IGNORECASE)
_SHAPE = re.compile(rf"(?:{_GLOB}|[\dx])+|scalar", re.IGNORECASE)
_TEXT = re.compile(".*")

_TENSOR_TRAITS: dict[str, Words] = {
    "dtype": DTYPES,
    "shape": _SHAPE,
    "values": VALUE_WORDS,
    **dict.fromkeys(["rank", "size", "min", "max", "value", "open", "port"], _NUMBERS),
    **dict.fromkeys(["scales", "zero_point"], _NUMBERS),  # in a TFLite file
    **dict.fromkeys(["const", "empty", "dynamic", "unranked", "used"], _BOOLEAN),
}
_NODE_FACTS: dict[str, Words] = {
    **_TENSOR_TRAITS,  # of the node's data
    **dict.fromkeys(["broadcast", "widened"], _BOOLEAN),
    # Of a TFLite operator
    "builtin": re.compile(rf"(?:{_GLOB}|\w)+"),
    "fused_activation_function": builtins.ACTIVATIONS,
    **dict.fromkeys(builtins.NUMERIC_OPTIONS, _NUMBERS),
}
_GRAPH_TRAITS: dict[str, Words] = {
    **dict.fromkeys(["placeholders", "runs"], _NUMBERS),
    **dict.fromkeys(["stripped", "extension", "unlike_tensorflow"], _BOOLEAN),
    "returns": _RESULTS,  # of a TFLite file
}


def check_conditions(alternatives: Sequence[When]) -> None:
    """Raises ValueError. The keys of an op that TensorFlow does not define are taken on trust."""
    if all(when.asks_only() for when in alternatives):
        raise ValueError("nothing says which graphs the entry covers")
    for when in (each for top in alternatives for each in top.with_neighbours()):
        facts = when.facts | ({} if when.through is None else {"through": when.through})
        ops = _ops_matching(when.op) if all(map(_ops_named, _choices(when.op))) else ()
        for key, wanted in facts.items():
            _check_form(key, wanted)
            if key in ("op", "through", "graph.ops"):
                _check_op_names(key, spell(wanted))
            elif ops:
                _check_fact(key, spell(wanted), ops)
        for link in when.neighbours if ops else ():
            if not any(link in _links_of(op) for op in ops):
                raise _no_such_key(link, ops, {name for op in ops for name in _links_of(op)})


def first_input(op: str) -> str | None:
    return next(iter(signatures.of_ops()[op].inputs), None) if op in signatures.of_ops() else None


def has_one_type(op: str) -> bool:
    return (
        op in signatures.of_ops()
        and list(signatures.of_ops()[op].attrs.values()).count("type") == 1
    )


def _check_form(key: str, wanted: object) -> None:
    if not isinstance(wanted, str | int | float) or not spell(wanted).strip():
        raise ValueError(f'`{key}` must be a number, true, false or a text such as "a|b"')
    for choice in _choices(spell(wanted)):
        if (found := COMPARISON.fullmatch(choice)) and number(found[2]) is None:
            raise ValueError(f"`{key}` compares with {found[2]!r}, which is not a number")


def _check_op_names(key: str, wanted: str) -> None:
    """A name that is nothing like TensorFlow's is taken for a custom op."""
    for choice in (choice for choice in _choices(wanted) if not _ops_named(choice)):
        if not choice or difflib.get_close_matches(choice, signatures.of_ops(), 1, cutoff=0.8):
            raise ValueError(
                f"`{key}` names no op with {choice!r}. {_hint(choice, signatures.of_ops())}"
            )


def _check_fact(key: str, wanted: str, ops: tuple[str, ...]) -> None:
    having = [op for op in ops if _words_of(op, key) is not None]
    if not having:
        raise _no_such_key(key, ops, {name for op in ops[:20] for name in _keys_of(op)})
    for choice in _choices(wanted):
        allowed = (_words_of(op, key) or () for op in having)
        if not any(_allows(words, choice) for words in allowed):
            words = _words_of(having[0], key) or ()
            form = "It is a shape such as 2x3" if words is _SHAPE else "It is a number"
            hint = form if isinstance(words, re.Pattern) else _hint(choice, words)
            raise ValueError(f"`{key}` is never {choice!r}. {hint}")


def _words_of(op: str, key: str) -> Words | None:
    """What this fact of this op can be, or None if the op has no such fact."""
    signature, (owner, _, trait) = signatures.of_ops()[op], key.rpartition(".")
    if owner == "graph":
        return _GRAPH_TRAITS.get(trait)
    if owner:
        return _TENSOR_TRAITS.get(trait) if owner in _tensors_of(op) else None
    if key in ("const", "fed"):
        return signature.inputs
    if key in signature.attrs and key not in ("dtype", "rank", "values"):
        return _attr_words(signature.attrs[key])
    return _NODE_FACTS.get(key)


def _attr_words(kind: str | list[str]) -> Words | None:
    if isinstance(kind, list):
        return kind
    if kind == "func":
        return [*signatures.of_ops(), *_RESULTS]
    words: dict[str, Words] = {"bool": _BOOLEAN, "type": DTYPES, "string": _TEXT}
    words |= dict.fromkeys(["int", "float", "list(int)", "list(float)"], _NUMBERS)
    words |= dict.fromkeys(["list(bool)", "list(type)", "list(string)"], _TEXT)
    return words.get(kind)  # shapes and tensors are not read


def _tensors_of(op: str) -> list[str]:
    signature = signatures.of_ops()[op]
    return [
        *signature.inputs,
        *signature.outputs,
        "any",
        "any_input",
        "any_output",
        "constant",
        "bias",
    ]


def _links_of(op: str) -> list[str]:
    signature = signatures.of_ops()[op]
    sources = [f"{name}.from" for name in (*signature.inputs, "any", "any_input")]
    return sources + [f"{name}.into" for name in (*signature.outputs, "any", "any_output")]


def _keys_of(op: str) -> Iterator[str]:
    yield from (*_NODE_FACTS, "fed", *signatures.of_ops()[op].attrs)
    yield from (f"{tensor}.{trait}" for tensor in _tensors_of(op) for trait in _TENSOR_TRAITS)


def _no_such_key(key: str, ops: tuple[str, ...], keys: Collection[str]) -> ValueError:
    whose = " or ".join(ops) if len(ops) < 4 else "any op that it names"
    return ValueError(f"`{key}` is not a fact of {whose}. {_hint(key, keys)}")


def _hint(typed: str, choices: Collection[str]) -> str:
    return suggest(typed, choices, "docs/recording-a-failure.md lists the facts.").rstrip(".")


def _choices(wanted: str) -> list[str]:
    return [choice for term in wanted.split() for choice in term.removeprefix("!").split("|")]


def _allows(words: Words, choice: str) -> bool:
    if not isinstance(words, re.Pattern):
        return any(fnmatch.fnmatchcase(word.lower(), choice.lower()) for word in words)
    return bool(words.fullmatch(choice) or (words is _NUMBERS and COMPARISON.fullmatch(choice)))


@functools.cache
def _ops_matching(wanted: str) -> tuple[str, ...]:
    """As `holds` would say of each op, which takes too long for them all."""
    ops = set(signatures.of_ops())
    for term in wanted.split():
        named = {op for choice in _choices(term) for op in _ops_named(choice)}
        ops = ops - named if term.startswith("!") else ops & named
    return tuple(sorted(ops))


@functools.cache
def _ops_named(glob: str) -> list[str]:
    by_name = signatures.by_lower_name()
    if not re.search(_GLOB, glob):
        return [by_name[glob.lower()]] if glob.lower() in by_name else []
    return [by_name[name] for name in fnmatch.filter(by_name, glob.lower())]
