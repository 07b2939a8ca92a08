"""`layercheck defects`: the ranking, the list, each entry's script, and the pages of the manual."""

import ast
import contextlib
import json
import re
import sys

import pytest
from helpers import BIN, ROOT, write
from page_fixtures import CPU, NEW, case

from common.commands.witness_run import WitnessRunner
from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.results import Results
from common.core.verdict import Cause, Example
from common.known import signatures
from common.reports import defect_text, known_failures, ranking, recorded
from common.reports.defects import Defects, by_cause
from common.targets import labels

REMAKE = "Run `nox -s defects -- --write-docs docs`."


@pytest.fixture(scope="module")
def shipped():
    return {each.entry.key: each for each in recorded.load(ROOT / "ops", pytest.fail)}


@pytest.fixture(scope="module")
def order(shipped):
    return [defect.key for defect in Defects(list(shipped.values())).ranked]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("floor_div/times-reciprocal", "gather/batch-of-one-crash"),  # silent before loud
        ("gather/batch-of-one-crash", "conv2d_backprop_input/two-sizes"),
        ("gather/batch-of-one-crash", "exp/nan-becomes-infinity"),  # ordinary before corners
        ("unique/idx-unused", "mean/sum-saturates"),
        ("floor_div/times-reciprocal", "truncate_div/times-reciprocal"),  # used before rare
        ("segment_max/nan-dropped", "int64-as-int32"),  # a limitation
        ("segment_max/nan-dropped", "integers-compared-as-float32"),  # fixed in a later release
    ],
)
def test_the_order_is_by_harm(order, earlier, later):
    assert order.index(earlier) < order.index(later)


def test_no_run_changes_the_order(shipped, order):
    entry = shipped["segment_max/nan-dropped"].entry
    causes = (Cause(entry.name, entry.kind, entry.cause),)
    cases = [case(f"op{n}", "float32", fault="dies", causes=causes) for n in range(50)]
    ranked = Defects(list(shipped.values()), [Results(cell=NEW, environment=CPU, cases=cases)])
    assert [defect.key for defect in ranked.ranked] == order


def test_a_defect_that_a_teams_own_build_has_mended_is_not_live(shipped):
    mended = case("div", "int32", shipped="fixed", example=Example("negative-quotient", ()))
    run = Results(cell=NEW, environment=CPU, cases=[mended])
    live = {d.key for d in Defects(list(shipped.values()), [run]).ranked if d.is_live(0, run)}
    assert ("div/negative-quotient" in live, "unique/idx-unused" in live) == (False, True)


def test_the_labels_name_real_ops_and_entries(shipped):
    found = ranking.labels()
    assert {*found.in_most_models.split(), *found.in_some_models.split()} <= {*signatures.of_ops()}
    assert found.corners.keys() <= shipped.keys()


def test_every_shipped_entry_has_both_answers(shipped):
    assert not [key for key, each in shipped.items() if not each.witnessed], REMAKE
    for each in shipped.values():
        witness = defect_text.as_recorded(each)
        assert witness.right, each.entry.key
        assert all(witness.openvino), each.entry.key


def test_the_pages_are_current_and_short(shipped):
    targets, docs = labels.select(ROOT / "ops", [], ["test"]).targets, ROOT / "docs"
    made = known_failures.pages(targets, list(shipped.values()))
    kept = {str(p.relative_to(docs)): p.read_text("utf-8") for p in docs.glob("known-failures/*")}
    kept[known_failures.INDEX] = (docs / known_failures.INDEX).read_text("utf-8")
    assert not [name for name in made | kept if made.get(name) != kept.get(name)], REMAKE
    assert made[known_failures.INDEX].count("\n") < 130
    for page, anchor in re.findall(r"\((known-failures/.*?)#(.*?)\)", made[known_failures.INDEX]):
        assert f"## {anchor}\n" in re.sub(r"[/\\]", "", made[page])


def test_the_readme_counts_the_defects_that_the_list_has(shipped):
    causes = [first for first, *_ in by_cause(Defects(list(shipped.values())).ranked)]
    defects = [each for each in causes if each.cause.kind == "defect"]
    silent = [each for each in defects if each.outcome == "wrong"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    claimed = int(re.search(r"over (\d+) defects, and more than half", readme)[1])
    assert claimed < len(defects) <= min(claimed + 100, 2 * len(silent) - 1)


def test_pages_replace_and_remove_only_their_own(tmp_path):
    mine, old = (tmp_path / "known-failures" / name for name in ("mine.md", "old.md"))
    write(mine, "My notes")
    write(old, known_failures.MARK)
    known_failures.write(tmp_path, {"known-failures.md": known_failures.MARK})
    assert (mine.read_text(), old.exists()) == ("My notes", False)
    with pytest.raises(UsageError, match="did not write"):
        known_failures.write(tmp_path, {"known-failures/mine.md": ""})


def entry(name, more=""):
    keys = {"kind": '"defect"', "cause": f'"Cause of {name}."', "cells": '["*-new"]'}
    keys |= {"component": '"translator"', "when": '{ op = "Neg" }', "stage": '"compare"'}
    keys |= {"witness": "{ x = [1.0], gives = [2.0] }"}
    keys |= dict(part.split(" = ", 1) for part in more.split("; ") if part)
    return f'[[failure]]\nname = "{name}"\n' + "".join(f"{k} = {v}\n" for k, v in keys.items())


def test_the_list_has_one_line_for_each_live_cause_that_passes_the_filters(space):
    entries = [
        entry("first", 'passes = ["SomePass"]; source = "src/neg.cpp"'),
        entry("twin", 'same_as = "negate/first"'),
        entry("fenced", 'repair = "fence"; component = "plugin"'),
        entry("limit", 'kind = "limitation"'),
        entry("mended", 'openvino = "<2025"'),
        entry("on-a-gpu", 'cells = ["gpu-*"]'),
    ]
    space.add_op(known_failures_toml="".join(entries))

    def listed(*flags):
        done = space.run("defects", "--top", "ALL", *flags)
        assert done.code == 0, done.text
        return re.findall(r"^\d+\. negate/([\w-]+):", done.text, re.MULTILINE), done.text

    names, text = listed()
    assert names == ["first", "fenced", "limit"]
    assert "At fault: translator (SomePass), src/neg.cpp." in text
    assert "The same cause: negate/twin" in text
    assert "Script: layercheck defects --script negate/first\n" in text
    wanted = ["--everywhere", "--component", "Translator", "--kind", "defect"]
    assert listed(*wanted)[0] == ["first", "on-a-gpu", "mended"]
    assert listed("--everywhere", "--cured", "yes")[0] == ["fenced"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--top", "0"], "not a whole number above 0"),
        (["--script", "div/negative-quotent"], "Did you mean div/negative-quotient?"),
        (["--script", "nan-dropped"], "min/nan-dropped"),
    ],
)
def test_a_mistake_is_refused_with_the_fix(space, flags, said):
    done = space.run("defects", *flags)
    assert (done.code, said in done.text) == (2, True), done.text


def test_a_witness_that_cannot_run_here_still_gives_its_answer_and_script(
    shipped, space, monkeypatch
):
    monkeypatch.setenv("LAYERCHECK_CACHE_DIR", str(space.cache))
    wanted = shipped["resize_bicubic/legacy-no-rule"]
    with contextlib.closing(WitnessRunner()) as runner:
        ran = runner.run(wanted, wanted.cell_for(Cell()))
        script = ran.files()["short_repro.py"].decode()
    assert "no legacy frontend" in ran.not_run
    assert ran.witnessed().example.tensorflow[0].type == wanted.witnessed.example.tensorflow[0].type
    assert "use_legacy_frontend=True" in script
    assert any(isinstance(line, ast.Assert) for line in ast.parse(script).body)


def test_writing_the_docs_records_a_new_witness_and_an_edit_takes_it_back(space):
    path = space.add_op(known_failures_toml=entry("first")) / "known_failures.toml"
    assert space.run("defects", "--write-docs", "docs/").code == 0
    own = json.loads((space.folder / "ops/witnesses.json").read_bytes())["witnesses"]
    assert "negate/first" in own
    assert "div/negative-quotient" not in own
    page = (space.folder / "docs/known-failures/toy-ops.md").read_text()
    assert "TensorFlow: y = float32[1] [-1.0]\n    OpenVINO:   [2.0]" in page
    path.write_text(path.read_text().replace("x = [1.0]", "x = [3.0]"))
    [edited] = [
        e for e in recorded.load(space.folder / "ops", pytest.fail) if e.package == "negate"
    ]
    assert edited.witnessed is None


def test_the_script_of_a_tflite_witness_needs_no_tensorflow(space):
    space.call("sh", "-c", f"{BIN}/layercheck defects --script as-tensorflow > it.py")
    assert "ai_edge_litert" in (space.folder / "it.py").read_text()
    done = space.call(sys.executable, "it.py")
    assert (done.code, "wrong values" in done.text) == (1, True), done.text
