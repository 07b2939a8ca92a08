"""What an entry of known_failures.toml excuses, and what it does not."""

import re

import msgspec
import pytest
from helpers import ROOT, write

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.frontend import LEGACY
from common.core.precision import FP16
from common.core.reference import Manifest
from common.core.verdict import Finding, Verdict
from common.known import entries
from common.known.matcher import Matcher, judge
from common.targets.inputs import others_failures
from common.targets.workspace import load_targets

ENTRY = """
[[failure]]
name = "flat"
kind = "defect"
cause = "It drops an axis."
when = [{ op = "Neg" }]
witness = { x = [1] }
cells = ["cpu-*-new"]
openvino = ">=2026,<2027"
stage = "compare"
outputs = ["y"]
checks = ["shape"]
error = '^shape \\[6\\]'
"""
SHAPE = Finding("compare", "shape", "shape [6], not [2, 3]", "y")


def entry(**changes):
    parsed = msgspec.toml.decode(ENTRY)["failure"][0]
    return msgspec.convert({**parsed, **changes}, entries.KnownFailure)


def status(*findings, witnessed=False):
    stage, flat = findings[0].stage if findings else None, entry()
    verdict = Verdict("op-a", "op", "failed" if findings else "passed", stage, findings=findings)
    return judge(verdict, [flat], flat if witnessed else None).status


def test_the_matcher_gives_each_entrys_nodes_once_and_in_order():
    graph = [Facts("Abs", "a"), Facts("Neg", "b"), Facts("Neg", "c", links={"x.from": ["a"]})]
    whens = {
        "after": {"op": "Neg", "x": {"from": {"op": "Abs"}}},
        "none": {"op": "Sin"},
        "either": [{"op": "Neg"}, {"op": "!Sin"}],
    }
    matcher = Matcher([entry(name=name, when=when) for name, when in whens.items()])
    found = [(m.entry.name, [node.name for node in m.nodes]) for m in matcher.covering(graph)]
    assert found == [("after", ["c"]), ("either", ["a", "b", "c"])]


@pytest.mark.parametrize(
    ("when", "ops", "predicted", "is_named"),
    [
        ({"op": "Neg", "graph": {"runs": 1}}, "Neg Identity", [], True),
        ({"op": "Neg", "graph": {"runs": 1}}, "Neg Identity", ["guess"], False),
        ({"op": "Neg", "graph": {"runs": 1}}, "Neg Sin", [], False),
        ({"op": "Neg"}, "Neg Identity", [], False),
    ],
)
def test_without_its_prediction_only_a_narrow_entry_is_named(when, ops, predicted, is_named):
    facts = [Facts(op, op, graph={"runs": ["1"]}, links={"x.from": []}) for op in ops.split()]
    about = Manifest(id="", op="", tensorflow="", tolerances={}, facts=facts, predicted=predicted)
    matcher = Matcher([entry(when=when, predicts="guess", outputs=["other"])])
    assert bool(matcher.explaining(about, [SHAPE])) == is_named


def test_a_patterns_verdicts_depend_on_other_packages_predicates():
    files = others_failures(load_targets(ROOT / "patterns/pad_conv")["test"])
    assert ROOT / "ops/conv2d/checks.py" in files


def test_a_predicate_is_asked_of_each_node_and_must_exist(tmp_path):
    folder, graph = tmp_path / "ops/own", [Facts("Neg", "first"), Facts("Neg", "second")]
    write(folder / "checks.py", "def is_second(node): return node.name == 'second'")

    def covering(name):
        asking = entry(when={"op": "Neg", "satisfies": name}, folder=str(folder))
        return Matcher([asking]).covering(graph)

    assert covering("is_second")[0].nodes == graph[1:]
    with pytest.raises(BuildError, match=r"is_third\(node\). Define it in .*checks.py"):
        covering("is_third")


@pytest.mark.parametrize(
    "other",
    [
        Finding("compare", "values", "shape [6]: 1 of 6 values differ", "y"),
        Finding("compare", "shape", "shape [6], not [2, 3]", "z"),
        Finding("compare", "shape", "shape [3, 2], not [2, 3]", "y"),
        Finding("infer", "crash", "shape [6]"),
    ],
)
def test_another_check_output_error_or_stage_is_not_excused(other):
    assert status(other) == status(SHAPE, other) == "failed"


def test_the_recorded_failure_is_known_and_only_its_witness_must_show_it():
    assert (status(SHAPE), status(), status(witnessed=True)) == ("known", "passed", "fixed")


@pytest.mark.parametrize(
    ("changes", "cell", "version", "emulated", "holds"),
    [
        ({}, Cell(), "2026.4.1-22982-e213a147257-releases/2026/4", False, True),
        ({}, Cell(), "2027.0.0-1-abc", False, False),
        ({}, Cell(frontend=LEGACY), "2026.4.1", False, False),
        ({"cells": ["gpu-*"], "emulated": True}, Cell("GPU.1"), "2026.4.1", True, True),
        ({"cells": ["gpu-*"], "emulated": True}, Cell("GPU"), "2026.4.1", False, False),
        ({"computed_in": "f16"}, Cell(precision=FP16), "2026.4.1", False, False),
        ({"computed_in": ["f16", "bf16"]}, Cell(precision=FP16), "2026.4.1", False, False),
        ({"computed_in": ["f32", "bf16"]}, Cell(precision=FP16), "2026.4.1", False, True),
    ],
)
def test_where_an_entry_holds(changes, cell, version, emulated, holds):
    where = Environment(version, None, "", emulated=emulated, precision_used="f32")
    assert entry(**changes).holds_in(cell, where) is holds


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('{ op = "Neg" }', "{}", "nothing says which graphs"),
        ('op = "Neg"', 'satisfies = "a|b"', "names one function"),
        ("cause =", "why =", "unknown field `why`"),
        (">=2026,<2027", "2026", "must be a range"),
        ("cpu-*-new", "tpu-*", "matches no cell"),
        ("[[failure]]", "schema = 2\n[[failure]]", "newer than this layercheck"),
        ("[[failure]]", "[[failure]", "known_failures.toml"),
    ],
)
def test_a_bad_entry_is_refused(tmp_path, old, new, said):
    write(tmp_path / entries.FILE_NAME, ENTRY.replace(old, new))
    with pytest.raises(BuildError) as refusal:
        entries.load(tmp_path)
    assert said in str(refusal.value)


def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path):
    (tmp_path / entries.FILE_NAME).write_bytes(ENTRY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert entries.load(tmp_path) == [entry(folder=str(tmp_path))]


def test_keywords_may_be_typed_in_capitals(tmp_path):
    typed = ENTRY.replace('"defect"', '"Defect"').replace('["shape"]', '["SHAPE"]')
    (tmp_path / entries.FILE_NAME).write_text(typed)
    assert entries.load(tmp_path) == [entry(folder=str(tmp_path))]


def _with_same_as(folder, name, same_as, more=""):
    own = re.sub(r"(?m)^(kind|cause) = .*\n", "", ENTRY).replace('"flat"', f'"{name}"')
    write(folder / entries.FILE_NAME, f'{own}same_as = "{same_as}"\n{more}')
    return entries.load(folder)[0]


def test_entries_of_one_cause_share_what_is_known_of_it_and_excuse_only_their_own(tmp_path):
    write(tmp_path / "ops/neg" / entries.FILE_NAME, f'{ENTRY}component = "Plugin"\nlink = "x"')
    (first,) = entries.load(tmp_path / "ops/neg")
    second = _with_same_as(tmp_path / "patterns/chain", "again", "neg/flat", 'link = "y"')
    assert (second.cause, second.component, second.link) == (first.cause, "plugin", "y")
    assert (second.key, second.cause_key, first.cause_key) == ("chain/again", *["neg/flat"] * 2)
    shipped = _with_same_as(tmp_path / "ops/abs", "mine", "int64-as-int32")
    assert (shipped.kind, [when.op for when in shipped.conditions]) == ("limitation", ["Neg"])
    for same_as, said in [("neg/flta", "names no entry"), ("chain/again", "so name 'neg/flat'")]:
        with pytest.raises(BuildError, match=said):
            _with_same_as(tmp_path / "ops/abs", "mine", same_as)
