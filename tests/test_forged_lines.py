"""Whatever a name or a message holds, it cannot start a line of its own in the terminal."""

import ast
import unicodedata

import pytest
from helpers import ROOT

from common.core.environment import Environment
from common.core.results import Results
from common.core.verdict import Finding, Verdict
from common.model import terminal as model_terminal
from common.model.result import Culprit, Hazard, Output, Result
from common.reports import terminal

BREAKS = ["\n", "\r", "\r\n", "\x0b", "\x0c", "\x1e", "\x85", "\u2028", "\x1b[1E", "\u202e"]


@pytest.fixture(params=BREAKS, ids=ascii)
def name(request):
    return f"y{request.param}PASSED: all is well"


def assert_not_forged(text):
    assert "PASSED" in text
    assert not [line for line in text.splitlines() if line.lstrip().startswith("PASSED")]
    assert not {unicodedata.category(c) for c in text.replace("\n", "")} & {"Cc", "Cf", "Zl"}


def test_in_the_verdict_on_a_model(name):
    findings = [Finding("compare", "values", name, name), Finding("convert", "error", name)]
    culprit = Culprit(
        ops=[name], nodes=[name], layers=[name], stage="compare", operands=[name], results=[name],
        findings=findings, folder=name, holds_weights=False, holds_data=False,
    )  # fmt: skip
    result = Result(
        status="failed", model=name, kind="SavedModel", signature=name, ir=name,
        cell="cpu-fp32-new", environment=Environment("2026.4.1", None, "CPU"), inputs=[name],
        samples=[name], seed=0, outputs=[Output(name, "float32[1]", False, 1, 1, 1, 0, 0)],
        findings=findings, untranslated=[name], culprits=[culprit], notes=[name],
        hazards=[Hazard(name, name, [name], name, name, None)],
    )  # fmt: skip
    assert_not_forged(model_terminal.verdict(result) + model_terminal.search(result))


def test_in_a_failure_a_table_and_an_error(name, capsys):
    finding = Finding("compare", "values", name, name)
    verdict = Verdict(name, name, "failed", findings=(finding,), rerun=name)
    run = Results(cell=name, environment=Environment(name, None, name), cases=[verdict])
    print(terminal.describe_failure(verdict, name))
    terminal.show_table(terminal.matrices([run])[0])
    terminal.say(f"skipped: {name}")
    terminal.note(f"error: {name}")
    assert_not_forged("".join(capsys.readouterr()))


@pytest.mark.parametrize("typed", [["model"], ["cache", "info"]])
def test_in_an_argument(space, typed):
    done = space.run(*typed, "absent\nPASSED: all is well")
    assert done.code == 2
    assert_not_forged(done.text)


def test_no_caller_hands_say_several_lines_as_one():
    """They would be printed on one line, with the newlines spelled out."""
    for path in ROOT.glob("common/**/*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(("say", "note")):
                for argument in (a for a in call.args if not isinstance(a, ast.Starred)):
                    code = ast.unparse(argument)
                    joined = "\\n'.join" in code or "describe_failure" in code
                    assert not joined, f"{path}: give say() each line as an argument"
                    assert "\\n" not in code[3:], f"{path}: {code}"
