"""A run updates the verdicts of what it ran, and keeps the rest."""

import argparse
import itertools
import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from helpers import BIN, NEGATE, Workspace, planted, write
from msgspec.structs import replace

from common.commands import compare
from common.commands import test as command
from common.core.environment import Environment
from common.core.results import Results
from common.core.verdict import Finding, Verdict
from common.reports import origins, out_folder, results, saved_folders, terminal
from common.targets import keys
from common.targets.workspace import load_targets

CELL = "cpu-fp32-new"
OUT = "my out's"
CPU = Environment("2026.4.1", "2.22.0", "A CPU", build="first")
WRONG = Finding("compare", "values", "1 of 2 values differ", "y")
FAILURE = {"cell": {}, "environment": {"openvino": "", "device_name": ""}}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def stored(folder):
    return {case.id: case for case in results.load(folder / "results.json").cases}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """One real run, in which negate-third fails."""
    folder = tmp_path_factory.mktemp("first_run")
    space = Workspace(folder, tmp_path_factory.getbasetemp() / "cache")
    space.add_op()
    done = space.run("test", "--out", OUT, env=planted("crash:third"))
    assert done.code == 3, done.text
    return folder


@pytest.fixture
def red(first_run, space):
    shutil.copytree(first_run, space.folder, dirs_exist_ok=True)
    return space


def test_a_rerun_line_updates_its_own_verdict_in_its_own_folder(red):
    cell = red.folder / OUT / CELL
    before = stored(cell)
    notes = write(cell / "failures/negate-third/notes.md", "mine")
    done = red.run(*shlex.split(before["negate-third"].rerun)[1:])
    after = stored(cell)
    assert (done.code, done.out.exists()) == (0, False), done.text
    assert "kept from earlier runs: 2 passed." in done.text
    assert (after.pop("negate-third").status, before.pop("negate-third").status) == (
        "passed",
        "failed",
    )
    assert after == before
    assert list(notes.parent.iterdir()) == [notes]
    assert "layercheck: green." in red.run("table", OUT).text


def test_a_run_exits_for_itself_and_the_report_stays_red(red):
    assert red.run("test", "--case", "negate-first", "--out", OUT).code == 0
    assert "layercheck: 1 red" in red.run("report", "--out", OUT).text
    for junit in (red.folder / OUT / "junit.xml", red.folder / OUT / CELL / "junit.xml"):
        assert len(ElementTree.parse(junit).findall(".//failure")) == 1
    assert (red.folder / OUT / CELL / "failures/negate-third/repro.py").is_file()


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("--case negate-thrid", 4),
        ("--case negate-third --case negate-thrid", 4),
        ("-k nothing", 4),
        ("-k 'a and and'", 2),
        ("--precision BF16 --isa avx2", 36),
        ("--frontend legacy", 36),
    ],
)
def test_a_refused_or_mistyped_run_changes_nothing(red, typed, code):
    before = contents(red.folder / OUT)
    assert red.run("test", "--out", OUT, *shlex.split(typed)).code == code
    assert contents(red.folder / OUT) == before


def test_a_run_that_is_stopped_before_it_finds_its_cases_changes_nothing(red, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.chdir(red.folder)
    monkeypatch.setattr(command, "gather_verdicts", interrupt)
    parser, before = argparse.ArgumentParser(), contents(red.folder / OUT)
    command.add_arguments(parser)
    assert command.run(parser.parse_args(["--case", "typo", "--out", OUT])) == 8
    assert contents(red.folder / OUT) == before


def test_a_run_that_cannot_write_loses_nothing(red):
    before = contents(red.folder / OUT)
    done = red.call("sh", "-c", 'ulimit -f 0; exec "$0" test --out "$1"', BIN / "layercheck", OUT)
    assert (done.code, contents(red.folder / OUT)) == (36, before)


def test_a_renamed_case_leaves_no_verdict_behind(red):
    write(red.folder / "ops/negate/cases.py", NEGATE["cases.py"].replace("third", "fourth"))
    assert red.run("test", "--out", OUT, "-k", "first").code == 0
    cell = red.folder / OUT / CELL
    assert {name: case.stale for name, case in stored(cell).items()} == {
        "negate-first": False,
        "negate-second": True,
    }
    assert not (cell / "failures/negate-third").exists()


def test_plain_pytest_keeps_the_rest_too(red):
    (red.folder / OUT).rename(red.folder / "out")
    done = red.call(BIN / "pytest", "ops/negate", "-k", "first")
    assert done.statuses() == {"negate-first": "passed"}, done.text
    assert "2 passed, 1 failed" in red.run("table").text


# The rest store runs of their own making, and start no engine.


@pytest.fixture
def store(space, monkeypatch):
    """Takes ids, each with a ! before it if the case failed."""
    monkeypatch.chdir(space.folder)
    space.add_op("abs")
    space.add_op("neg")
    numbers = itertools.count()

    def store(ids, out="out", **more):
        name = f"run{next(numbers)}"
        scratch, cases = space.folder / name, []
        for typed in ids.split():
            case = Verdict(typed.lstrip("!"), typed.lstrip("!")[:3], "passed")
            if typed.startswith("!"):
                files = {"failure.json": json.dumps(FAILURE).encode(), "report.md": name.encode()}
                saved = saved_folders.write(scratch, case.id, files)
                case = replace(
                    case, status="failed", stage="compare", findings=(WRONG,), folder=saved
                )
            cases.append(case)
        ops = {case.op for case in cases} if more.get("selection") else {"abs", "neg"}
        targets = [load_targets(space.folder / "ops" / op)["test"] for op in ops]
        origin = origins.now(
            space.folder / "ops", {t: keys.verdict_sources(t) for t in targets}, []
        )
        run = Results(
            cell=CELL, environment=CPU, id=name, tier="precommit", origin=origin, cases=cases
        )
        out_folder.store(space.folder / out / CELL, replace(run, **more), scratch)
        return read(out)

    def read(*outs):
        return results.read(results.find(space.folder / out for out in outs))

    store.read = read
    return store


def test_another_op_hides_no_red_case(store):
    store("!abs-a", selection="1 of 2 ops")
    runs = store("neg-a", selection="1 of 2 ops", seed=7)
    assert terminal.state(runs) == "1 red"
    assert [runs[0].run_of(case).seed for case in runs[0].cases] == [0, 7]
    assert terminal.state(store("abs-a", selection="1 of 2 ops")) == "green (partial)"


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("ops/abs/cases.py", ["abs-b"]),
        ("ops/abs/known_failures.toml", ["abs-b"]),
        ("ops/known_failures.toml", ["abs-b", "neg-a"]),
        (None, ["abs-b", "neg-a"]),
    ],
)
def test_a_stale_verdict_is_marked_and_is_never_green(store, space, monkeypatch, edited, stale):
    store("abs-a abs-b neg-a")
    if edited:
        write(space.folder / edited, "# edited")
    else:
        monkeypatch.setattr(keys, "harness", lambda: "edited")
    runs = store("abs-a", selection="--case abs-a")
    cell = space.folder / "out" / CELL
    assert [name for name, case in stored(cell).items() if case.stale] == stale
    assert terminal.state(runs) == "stale"
    assert terminal.matrices(runs)[-1][-1] == ["total", f"3 passed ({len(stale)} stale)"]
    suite = ElementTree.parse(cell / "junit.xml").find("testsuite")
    assert (suite.get("errors"), suite.get("skipped")) == ("1", str(len(stale)))
    assert terminal.state(store("abs-a abs-b neg-a")) == "green"


def test_a_pass_on_other_data_clears_no_failure(store):
    store("!abs-a neg-a", seed=7)
    assert terminal.state(store("abs-a neg-a")) == "1 red"
    assert terminal.state(store("abs-a", seed=7, selection="--case abs-a")) == "green"


def test_an_interrupted_run_is_incomplete_until_it_is_repeated(store):
    store("abs-a", interrupted=True)
    assert terminal.state(store("neg-a", selection="--case neg-a")) == "incomplete"
    (run,) = store("abs-a neg-a")
    assert (terminal.state([run]), run.other_runs) == ("green", ())


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ({"openvino": "2026.5.1-1-abc"}, "OpenVINO 2026.5.1"),
        ({"build": "patched"}, "build patched"),
        ({"isa": "avx2"}, "isa avx2"),
        ({"device": "GPU.1"}, "GPU.1"),
        ({"device_name": "Another"}, "Another"),
    ],
)
def test_other_builds_and_devices_stand_side_by_side(store, space, change, mark):
    cell = space.folder / "out" / CELL
    store("!abs-a neg-a")
    last, first = store("!abs-a", environment=replace(CPU, **change), selection="1 of 2 ops")
    assert (last.title, len(last.cases), len(first.cases)) == (f"{CELL} ({mark})", 1, 2)
    reports = [cell.with_name(run.folder) / "failures/abs-a/report.md" for run in (first, last)]
    assert [report.read_text() for report in reports] == ["run0", "run1"]
    assert [run.environment for run in compare._side(cell.parent, False)] == [last.environment]

    again, aside = store("neg-a", selection="1 of 2 ops")
    assert (again.environment, len(again.cases), aside.environment) == (CPU, 2, last.environment)
    assert (cell / "failures/abs-a/report.md").read_text() == "run0"
    assert len(list(cell.parent.iterdir())) == 2


def test_shards_join_in_one_folder_and_after_a_rerun(store):
    store("!abs-a", "one", shard="1/2")
    store("neg-a", "two", shard="2/2")
    assert terminal.state(store("abs-a", "one", selection="--case abs-a")) == "incomplete"
    (joined,) = store.read("one", "two")
    assert (terminal.state([joined]), len(joined.cases)) == ("green", 2)
    assert terminal.state(store("neg-a", "one", shard="2/2")) == "green"


def test_runs_at_once_lose_nothing(store):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: store(f"!abs-{n}", selection=f"--case abs-{n}"), range(16)))
    assert terminal.state(store.read("out")) == "16 red"


def test_compare_can_leave_kept_verdicts_out(store, space):
    store("abs-a neg-a", "old")
    store("!abs-a", "new", selection="1 of 2 ops")
    store("neg-a", "new", selection="1 of 2 ops")
    assert space.run("compare", "old", "new").code == 3
    assert space.run("compare", "--last-run", "old", "new").code == 0


def test_only_layerchecks_own_files_are_read_replaced_or_deleted(store, space):
    theirs = {
        "summary.md": "# Our product",
        "report.html": "<!doctype html><title>Sales</title>",
        "junit.xml": '<?xml version="1.0"?>\n<testsuites><testsuite name="pytest"/></testsuites>',
        "model.json": '{"format": "layers-model", "modelTopology": {"cell": {}}}',
        "web/model.json": '{"format": "graph-model"}',
        "web/results.json": "[1, 2",
        "web/bench/speed.json": "{}",
        f"{CELL}/junit.xml": "<testsuite/>",
        f"{CELL}/failures/abs-a/report.md": "what I found",
        f"{CELL}/failures/neg-a/notes.txt": "and here",
    }
    docs = space.folder / "docs"
    for name, text in theirs.items():
        write(docs / name, text)
    store("!abs-a !neg-a", "docs")
    store("abs-a neg-a", "docs", environment=replace(CPU, isa="avx2"))
    store("!abs-a neg-a", "docs")
    for _ in range(2):
        done = space.run("report", "--out", "docs")
        assert (done.code, "Wrote docs/layercheck-summary.md" in done.text) == (0, True), done.text
    assert {name: (docs / name).read_text() for name in theirs} == theirs
    assert (docs / "layercheck-summary.md").read_text().startswith("## layercheck: 1 red")
    assert stored(docs / CELL)["abs-a"].folder == "failures/abs-a-2"


@pytest.mark.parametrize(("text", "said"), [("[]", "did not write"), ('{"cel', "is damaged")])
def test_a_results_file_that_cannot_be_added_to_is_left_alone(space, text, said):
    space.add_op()
    file = write(space.folder / "out" / CELL / "results.json", text)
    done = space.run("test")
    assert (done.code, said in done.text, file.read_text()) == (2, True, text)


def test_query_says_which_verdicts_are_stale(store, space):
    store("abs-a neg-a")
    write(space.folder / "ops/abs/known_failures.toml", "# edited")
    text = space.run("query", "--known-failures", "abs", "neg").text
    assert text.count(f"Stale in {CELL}: 1 of 1 verdicts") == 1


def test_query_prints_its_command_with_the_folder(space):
    space.add_op()
    done = space.run("query", "--known-failures", "negate", "--out", "my out")
    assert "layercheck test negate --out 'my out'" in done.text
