"""Turns what earlier releases stored into today's shapes, as it is read."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Any, cast

import msgspec
from msgspec.structs import replace

from common.core.arithmetic import Arithmetic
from common.core.facts import Facts
from common.core.files import flatten
from common.core.results import Origin, Results
from common.core.terms import holds, spell
from common.core.tolerance import Stated

if TYPE_CHECKING:  # a cached run reads its results through here, and loads no NumPy
    from common.core.tensors import Array, Arrays

# The files of a failure's folder, where its failure.json does not list them.
FAILURE_FILES = (
    "actual.npz", "bounds.npz", "constants.npz", "expected.npz", "inputs.npz", "magnitudes.npz",
    "predictions.npz", "truths.npz", "graph.pb", "reference.json", "report.md", "repro.py",
    "short_repro.py", "extension.py", "model.xml", "model.bin", "case.txt",
)  # fmt: skip
OUTDATED = Origin(harness="")  # no layercheck has this digest, so whatever has it is stale


def outdated(kept: Results) -> Results:
    """Results that name no origin count as stale once a new run joins them."""
    return replace(kept, origin=OUTDATED) if kept.origin == Origin() else kept


def manifest(stored: dict[str, Any], used: Arithmetic) -> dict[str, Any]:
    """An output's rule could be `rounded`: each element is a sum of so many terms."""
    stated = dict.fromkeys(_terms(stored), msgspec.to_builtins(Stated(used.narrowest)))
    return stored | {"tolerances": stored["tolerances"] | stated} if stated else stored


def bounds(stored: dict[str, Any], arrays: Mapping[str, "Arrays"], used: Arithmetic) -> "Arrays":
    """What `rounded` allowed. Its magnitudes were the sums of the terms' sizes."""
    return {
        name: _bound_of_a_sum(terms, arrays["magnitudes"][name], arrays["expected"][name], used)
        for name, terms in _terms(stored).items()
    }


class _StoredRule(msgspec.Struct):
    type: str
    terms: Annotated[int, msgspec.Meta(ge=0, le=2**32)] = 0


def _terms(stored: dict[str, Any]) -> dict[str, int]:
    rules = msgspec.convert(stored.get("tolerances", {}), dict[str, _StoredRule])
    return {name: rule.terms for name, rule in rules.items() if rule.type == "rounded"}


def _bound_of_a_sum(terms: int, magnitude: "Array", answer: "Array", used: Arithmetic) -> "Array":
    f32, f16, bf16 = 2.0**-24, 2.0**-11, 2.0**-8  # unit roundoffs
    in_f16, roundings = used.computed == "f16", min(terms, 8 * math.sqrt(terms))
    operands = (1 + f16) ** (2 if in_f16 else min(used.compressed, 2))
    if used.computed == "bf16":  # both operands, and the result
        operands *= (1 + bf16) ** 3
    openvino = (1 + (f16 if in_f16 else f32)) ** roundings * operands - 1
    tensorflow = (1 + f32) ** roundings - 1
    underflow = (magnitude > 0) * (terms * 2.0 ** (-14 if in_f16 else -126))
    bound = (openvino + tensorflow) * magnitude + underflow
    last = {"float16": (2 * f16, 2.0**-24), "bfloat16": (3 * bf16, 0)}  # rounding to such a type
    if answer.dtype.name in last:
        share, least = last[answer.dtype.name]
        bound = bound + share * (abs(answer.astype("float64")) + bound) + least
    return cast("Array", bound)


def known_failure(table: dict[str, Any], case_ids: Sequence[str] | None) -> dict[str, Any]:
    """An entry could list globs for ids as `cases`, and a `when` had keys for single ops."""
    entry, name = dict(table), table.get("name")
    globs, intermittent = entry.pop("cases", []), entry.pop("intermittent", False)
    if not globs and not intermittent:
        tables = entry.get("when", [])
        return entry | {"when": [*map(_when, tables if isinstance(tables, list) else [tables])]}
    texts = isinstance(globs, list) and all(isinstance(g, str) and g.strip() for g in globs)
    if entry.get("when") or not (globs and texts and isinstance(intermittent, bool)):
        raise ValueError(f"say which graphs {name!r} covers with `when` alone")
    if entry.get("stage") == "compare" and not (entry.get("outputs") and entry.get("checks")):
        raise ValueError(f"{name!r} is for the compare stage, so name its `outputs` and `checks`")
    for glob in globs if case_ids else ():
        if not any(_fits_id(glob, case_id) for case_id in case_ids or ()):
            raise ValueError(f"in {name!r}, {glob!r} matches none of the op's cases")

    def is_listed(node: Facts) -> bool:
        return any(_fits_id(g, case_id) for g in globs for case_id in node.graph.get("case", ()))

    entry["unpredictable"] = "It shows only now and then." if intermittent else None
    defaults = {"witness": {"case": "*"}, "checks": ["error"]}
    return defaults | entry | {"when": {"satisfies": is_listed}}


def _fits_id(glob: str, case_id: str) -> bool:
    """Like a condition on the id and its words, but letter case counts."""

    def present(term: str) -> bool:
        words = [case_id, *case_id.split("-")]
        return any(fnmatchcase(word, choice) for choice in term.split("|") for word in words)

    return all(present(term.lstrip("!")) != term.startswith("!") for term in glob.split())


def _when(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    kept: dict[str, Any] = {}
    for key, wanted in flatten(table):
        link, dot, last = key.rpartition(".")
        new = f"{link}{dot}satisfies"
        if last in ("groups", "cropped", "vector_fits") and not isinstance(kept.get(new), str):
            kept[new] = functools.partial(_meets, last, wanted, kept.get(new))
        elif kept.setdefault(key, wanted) is not wanted:
            raise ValueError(f"`{key}` cannot stand beside a retired key")
    return kept


def _meets(key: str, wanted: object, also: Callable[[Facts], bool] | None, node: Facts) -> bool:
    values: Sequence[object] = node.attrs.get(key, [])
    if key == "vector_fits":
        vectors = node.shapes(*node.constants) - {(1,)}
        made = node.shapes(*node.outputs)
        values = [axis for shape in made for axis, n in enumerate(shape) if (n,) in vectors]
    elif (key, node.op) == ("groups", "Conv2D"):
        axis = 1 if "NCHW" in node.attrs.get("data_format", ()) else -1
        images, filters = node.shapes("input"), node.shapes("filter")
        values = [image[axis] // each[-2] for image in images for each in filters if each[-2]]
    elif (key, node.op) == ("cropped", "IRFFT3D") and node.inputs:
        whole = {(rows, length // 2 + 1) for *_, rows, length in node.shapes("output")}
        values = [{shape[-2:] for shape in node.shapes("input")} != whole]
    return holds(wanted, map(spell, values)) and (also is None or also(node))
