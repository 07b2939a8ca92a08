"""Each model keeps its own result and culprits, and counts in every report."""

import shlex
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import BIN, ROOT, write
from msgspec.structs import replace

from common.commands import model_checks
from common.core.environment import Environment
from common.core.files import read_json
from common.core.results import Results
from common.core.verdict import Verdict
from common.model import kept
from common.model.result import Result
from common.reports import origins, results
from common.reports.terminal import state

CELL = "cpu-fp32-new"
CPU = Environment("2026.4.1", "2.22.0", "A CPU")


def test_two_models_at_once_keep_their_own_culprits(space):
    with tarfile.open(ROOT / "tests/released/with-a-model.tar.gz") as archive:
        for name in ("product.pb", "large.npz"):
            archive.extract(name, space.folder, filter="data")
    graph = (space.folder / "product.pb").read_bytes()
    (space.folder / "twin").mkdir()
    (space.folder / "twin/product.pb").write_bytes(graph)
    flags = ["--isa", "avx512", "--input", "large.npz", "--out", "my out"]
    started = [
        space.start(BIN / "layercheck", "model", name, *flags)
        for name in ("product.pb", "twin/product.pb")
    ]
    texts = [process.communicate()[0] for process in started]
    assert [process.returncode for process in started] == [3, 3], texts

    lines = [line for text in texts for line in text.splitlines() if "layercheck replay" in line]
    folders = {space.folder / shlex.split(line)[2] for line in lines}
    cell = space.folder / "my out" / CELL
    assert folders == {path.parent for path in cell.glob("model/*/failure.json")}
    found = [checked for _, checked in kept.find([cell])]
    assert [Path(checked.culprits[0].folder) in folders for checked in found] == [True, True]
    assert (len(folders), read_json(cell / "model.json", Result) in found) == (2, True)
    assert "layercheck: 2 models failed" in space.run("report", *flags[4:]).text


@pytest.fixture
def check(space, monkeypatch):
    """Stores a result of the test's own making."""
    monkeypatch.chdir(space.folder)
    space.add_op()

    def check(name, status, **more):
        model = space.folder / name
        if not model.exists():
            write(model, "a model")
        found = Result(
            status=status, model=str(model), kind="Keras model", signature=None, ir=None,
            cell=CELL, environment=CPU, inputs=[], samples=[], seed=0,
            origin=origins.now(space.folder / "ops", {}, [model]),
        )  # fmt: skip
        kept.store(space.folder / "out" / CELL, replace(found, **more))
        return model_checks.find([space.folder / "out"])

    return check


def test_models_count_in_every_format(check, space):
    passed = [Verdict("negate-first", "negate", "passed")]
    results.write(space.folder / "out" / CELL, Results(cell=CELL, environment=CPU, cases=passed))
    check("bad.keras", "failed")
    check("vague.keras", "inconclusive")
    check("good.keras", "passed")
    done = space.run("report")
    pages = [(done.out / name).read_text() for name in ("summary.md", "report.html")]
    for text in (done.text, space.run("table").text, *pages):
        assert "1 model failed, 1 model inconclusive" in text
        assert all(f"{name}.keras" in text for name in ("bad", "vague", "good"))
    junit = ElementTree.parse(done.out / "junit.xml")
    assert junit.find(".//testcase[failure]").get("name") == "bad.keras"
    assert junit.find(".//testcase[error]").get("name") == "vague.keras"
    assert read_json(done.out / CELL / "model.json", Result).model.endswith("good.keras")


def test_a_check_replaces_only_what_it_has_shown_to_be_gone(check, space):
    check("net.keras", "failed", samples=["/ids.npz"])
    check("net.keras", "passed", samples=["/ids.npz"], environment=replace(CPU, isa="avx2"))
    models = check("net.keras", "passed")
    assert (state([], models), len({each.model for each in models})) == ("1 model failed", 3)
    write(space.folder / "net.keras", "mended")
    assert state([], check("net.keras", "passed")) == "stale"
    models = check("net.keras", "passed", environment=replace(CPU, isa="avx2"))
    assert (state([], models), len(models)) == ("green (models only)", 2)


def test_a_refused_model_changes_nothing_but_an_outdated_last_verdict(check, space):
    check("net.keras", "passed")
    last = space.folder / "out" / CELL / "model.json"
    before = last.read_bytes()
    assert (space.run("model", "nte.keras").code, last.read_bytes()) == (2, before)
    write(space.folder / "net.keras", "now damaged")
    assert (space.run("model", "net.keras").code, last.exists()) == (2, False)
    assert "passed (stale: net.keras changed)" in space.run("table").text


def test_another_programs_model_json_stays(check, space):
    theirs = write(space.folder / "out" / CELL / "model.json", '{"format": "layers-model"}')
    assert len(check("net.keras", "passed")) == 1
    assert theirs.read_text() == '{"format": "layers-model"}'


def test_the_irs_are_kept_and_only_our_own_are_replaced(check, space):
    made = [write(space.folder / name, "<net/>") for name in ("compressed.xml", "plain.xml")]
    for xml in made:
        write(xml.with_suffix(".bin"), xml.stem)
    cell = space.folder / "out" / CELL

    def kept_after(irs):
        check("net.keras", "passed", kept_irs=list(map(str, irs)))
        return list(map(Path, read_json(cell / "model.json", Result).kept_irs))

    default, plain = kept_after(made)
    assert [x.with_suffix(".bin").read_text() for x in (default, plain)] == ["compressed", "plain"]
    assert (kept_after(made[1:]), default.exists()) == ([plain], False)
    write(default, "the user's")
    assert kept_after(made)[0] != default
    assert (default.read_text(), len(list(cell.glob("model/*.xml")))) == ("the user's", 3)
