"""A team's file of expectations: how it judges, and what `accept` writes into it."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import UsageError
from common.core.results import Origin, Results
from common.core.verdict import ONCE_REPAIRED, Finding, Verdict, unbuilt
from common.judge.compare import compare
from common.judge.elements import Expectation
from common.known.expectations import Expectations, Expected
from common.reports import results

AVX2 = Environment("2026.6.0", None, "any", precision_used="f32", kernels="avx2")
AVX512 = replace(AVX2, kernels="avx512")
CRASH = Finding("infer", "crash", "crashed with SIGSEGV")
REFUSAL = Finding("convert", "error", "No rule for Tanh_12 in /tmp/abc/graph.pb")
PASSED = Verdict("op-a", "op", "passed")


def failed(*findings, name="op-a"):
    return Verdict(name, "op", "failed").with_findings(findings)


def gives(actual, expected=(1.0, 2.0, 3.0)):
    wanted = {"y:0": Expectation("y", np.array(expected))}
    return failed(*compare(wanted, {"y:0": np.array(actual)}, Arithmetic()).findings)


def known(verdict):
    findings = tuple(replace(found, known="entry") for found in verdict.findings)
    return replace(verdict, status="known", findings=findings)


def accepting(*verdicts, file=None, where=AVX2, kernels_only=False):
    """As the two commands do it: a run with the file, and then `accept`."""
    file = file or Expectations({})
    file.accept([file.judge(v, Cell(), where) for v in verdicts], Cell(), where, kernels_only)
    return file


def standing(file, verdict, where=AVX2):
    judged = file.judge(verdict, Cell(), where)
    return "better" if judged.better else judged.status


WRONG, FLAGS = gives([1.5, 2.0, 4.0]), [False] * 4


@pytest.mark.parametrize(
    ("accepted", "now", "expected"),
    [
        (WRONG, WRONG, "known"),
        (WRONG, gives([1.500001, 2.0, 3.999998]), "known"),
        (WRONG, gives([1.51, 2.0, 4.0]), "failed"),
        (WRONG, gives([[1.5, 2.0, 4.0]]), "failed"),
        (WRONG, known(gives([1.0, 2.0, 4.0])), "failed"),
        (WRONG, failed(CRASH), "failed"),
        (WRONG, PASSED, "better"),
        (gives([[1.5, 2.0, 4.0]]), WRONG, "better"),
        (gives([[1.0, 2.0, 3.0]]), gives([[1.0], [2.0], [3.0]]), "failed"),
        (gives([True, *FLAGS[1:]], FLAGS), gives([*FLAGS[1:], True], FLAGS), "failed"),
        (failed(REFUSAL), failed(replace(REFUSAL, message="No rule for Tanh_7 in /x")), "known"),
        (failed(REFUSAL), failed(replace(REFUSAL, message="Bad rank")), "failed"),
        (failed(REFUSAL), WRONG, "failed"),
        (replace(PASSED, status="fixed"), PASSED, "passed"),
        (replace(PASSED, status="fixed"), known(WRONG), "failed"),
        (WRONG, replace(PASSED, status="skipped"), "skipped"),
    ],
)
def test_an_accepted_case_is_held_to_what_it_did(accepted, now, expected):
    assert standing(accepting(accepted), now, AVX512) == expected
    assert standing(accepting(now, file=accepting(accepted)), now) in ("passed", "known", "skipped")


def test_what_the_shipped_entries_say_needs_no_line():
    file = accepting(PASSED, replace(known(WRONG), id="op-b"))
    assert not any(file.cells.values())
    assert standing(file, replace(PASSED, status="fixed")) == "better"
    assert standing(file, WRONG) == "failed"
    for back in (PASSED, known(gives([0.0, 0.0, 0.0]))):
        assert not any(accepting(back, file=accepting(WRONG)).cells.values())


def test_a_witness_with_another_answer_is_held_to_that_answer():
    def repinned(verdict):
        pin = Finding("compare", "values", "wrong in a new way", "y")
        return failed(*known(verdict).findings, pin)

    file = accepting(repinned(WRONG))
    assert standing(file, repinned(WRONG)) == "known"
    assert standing(file, repinned(gives([9.0, 2.0, 3.0]))) == "failed"


def test_a_pass_holds_on_other_kernels_only_if_the_witness_passes_too():
    gain = replace(PASSED, mended=("entry",))
    witness = replace(gain, id="op-witness-entry", status="fixed")
    for verdicts, elsewhere in [([gain], "known"), ([gain, witness], "failed")]:
        file = accepting(*verdicts)
        assert standing(file, known(WRONG)) == "failed"
        assert standing(file, known(WRONG), AVX512) == elsewhere


def test_other_kernels_can_have_an_answer_of_their_own():
    other = gives([7.0, 2.0, 3.0])
    file = accepting(other, file=accepting(WRONG), where=AVX512, kernels_only=True)
    assert [standing(file, verdict, AVX2) for verdict in (WRONG, other)] == ["known", "failed"]
    assert [standing(file, verdict, AVX512) for verdict in (WRONG, other)] == ["failed", "known"]


def test_what_the_team_wrote_stays():
    lines = {"op-a": Expected((), note="ticket 12"), "op-b": Expected(("anything",))}
    file = Expectations({"cpu-fp32-new": dict(lines)})
    accepting(WRONG, failed(CRASH, name="op-b"), file=file)
    assert file.cells["cpu-fp32-new"]["op-a"].note == "ticket 12"
    assert file.cells["cpu-fp32-new"]["op-b"] == lines["op-b"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< HEAD", "Correct it"),
        ('{"schema": 2, "cells": {}}', "Upgrade"),
        ('{"cells": {"cpu-fp23-new": {}}}', "Did you mean cpu-fp32-new"),
        ('{"cells": {"cpu-fp32-new": {"op-a": {"fail": []}}}}', "fail"),
        ('{"schema": 1, "entries": {}}', "entries"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, text, said):
    (tmp_path / "gate.json").write_text(text)
    with pytest.raises(UsageError, match=said):
        Expectations.load(tmp_path / "gate.json")


def test_accept_writes_the_last_run_and_keeps_the_rest(space):
    def store(cell, day, cases, **more):
        origin = Origin(
            f"2026-01-0{day}", "/nowhere/ops", ops={"tanh": "its files"} if day == 3 else {}
        )
        run = Results(**{"environment": AVX2, **more}, cell=cell, cases=cases, origin=origin)
        results.write(space.folder / "out" / cell, run)

    path, passes = space.folder / "gate.json", {"fails": []}
    kept = {"abs-a": passes, "tanh-float32-3x4x5": passes}
    cells = {"cpu-fp32-new": {**kept, "tanh-renamed": passes}, "gpu-fp16-new": kept}
    path.write_text(json.dumps({"cells": cells}, indent=1), "utf-8-sig", newline="\r\n")
    repaired = failed(replace(CRASH, message=f"{ONCE_REPAIRED}crashed"), name="op-c")
    cases = [failed(CRASH), replace(WRONG, id="op-b", run="earlier"), repaired]
    store("cpu-fp16-new", 1, [WRONG], environment=replace(AVX2, build="yesterday's"))
    store("cpu-fp32-new", 3, [*cases, unbuilt("op-d", "op", "SyntaxError")])
    done = space.run("accept", "--expect", "gate.json")
    assert (done.code, "2 red cases cannot be accepted" in done.text) == (1, True), done.text
    assert "earlier build" in done.text
    written = json.loads(path.read_text())
    assert {name: list(lines) for name, lines in written["cells"].items()} == {
        "cpu-fp32-new": ["abs-a", "op-a", "tanh-float32-3x4x5"],
        "gpu-fp16-new": list(kept),
    }
    store("cpu-fp32-new", 2, [PASSED], seed=7)
    assert space.run("accept", "--expect", "gate.json").code == 2
    assert json.loads(path.read_text()) == written
    assert "does not exist" in space.run("test", "--expect", "gaet.json").text
