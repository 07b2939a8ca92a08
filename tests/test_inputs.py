"""All that an op depends on is in its keys, or is refused."""

import re
import shutil
import sys

import pytest
from helpers import NEGATE, ROOT, write

from common.targets import changes, inputs, keys
from common.targets.workspace import load_targets


def both_keys(folder):
    target = load_targets(folder)["test"]
    return keys.verdict_sources(target), keys.reference_sources(target)


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("from ops.shared import BIG", "ops/shared.py"),
        ("from ops import (\n    negate,  # itself\n    shared as s,\n)", "ops/shared.py"),
        ("def late():\n    import os, \\\n        ops.shared", "ops/shared.py"),
        ("from .. import shared", "ops/shared.py"),
        ("from ..shared import *", "ops/shared.py"),
        ("importlib.import_module('ops.' + name)", "ops/shared.py"),
        ("import ops.shared", "lib/deep/more.py"),
        ("from ops.other.cases import CASES", "ops/other/table.npy"),
        ("from ops.other.cases import CASES", "data/words.txt"),
        ("import beside", "beside.py"),
        ("", "ops/negate/.data/big.txt"),
        ("", "ops/negate/.big"),
    ],
)
def test_what_an_op_imports_or_holds_is_in_both_keys(space, code, file):
    folder = space.add_op(checks_py=code)
    space.add_op("other", BUILD_toml='ops = ["Neg"]\ndeps = ["//data/words.txt"]')
    write(space.folder / "data/words.txt", "")
    write(space.folder / "ops/shared.py", "from lib.deep import more")
    path = space.folder / file
    before = both_keys(folder)
    write(path, "BIG = 5")
    assert [old != new for old, new in zip(before, both_keys(folder), strict=True)] == [True, True]
    path.unlink()
    assert changes.affects([path], load_targets(folder)["test"]) or file == "data/words.txt"


def test_known_failures_change_no_reference_and_other_files_nothing(space):
    folder = space.add_op()
    before = both_keys(folder)
    for name in ("ops/other/cases.py", "ops/shared.py", "ops/negate/.pytest_cache/v/x"):
        assert not changes.affects([write(space.folder / name, "")], load_targets(folder)["test"])
    assert both_keys(folder) == before
    for place in (folder, folder.parent):
        path = write(place / "known_failures.toml", "")
        assert changes.affects([path], load_targets(folder)["test"])
        verdicts, references = both_keys(folder)
        assert (verdicts != before[0], references) == (True, before[1])
        before = verdicts, references


def test_an_op_that_reads_the_environment_depends_on_it(space, monkeypatch):
    plain, curious = space.add_op(), space.add_op("curious", checks_py="os.getenv('SIZE')")
    before = both_keys(plain), both_keys(curious)
    monkeypatch.setenv("SIZE", "7")
    assert both_keys(plain) == before[0]
    assert not set(both_keys(curious)) & set(before[1])


def test_a_reference_depends_on_the_harness_only_as_far_as_it_is_used(space):
    space.add_op(cases_py="from common.utils import tf_utils\nif 1:" + NEGATE["cases.py"])
    shutil.copytree(ROOT / "common", space.folder / "common")
    script = """if 1:
        from pathlib import Path
        from common.targets import keys, workspace
        target = workspace.load_targets(Path.cwd() / "ops/negate")["test"]
        for name in ("reports/templates/report.js", "core/case.py", "utils/tf_utils.py"):
            before = keys.reference_sources(target)
            Path("common", name).write_text("# edited while this process runs")
            print(keys.reference_sources(target) != before)
        """
    assert space.call(sys.executable, "-c", script).text.split() == ["False", "True", "True"]


QUERY_AS_A_TEST_WOULD = """
import layercheck
from common import cli
from common.targets import undeclared
undeclared.refuse()
cli.main(["query", "--cases"])
"""


@pytest.mark.parametrize("prefix", ["{}/bytecode", "bytecode/"])
def test_bytecode_under_a_prefix_is_no_undeclared_dependency(space, prefix):
    """And a file that is undeclared still is one."""
    space.add_op()
    write(space.folder / "data/big.txt", "5")
    reading = "open('data/big.txt').close()\nif 1:" + NEGATE["cases.py"]
    space.add_op("undeclared", cases_py=reading)
    variables = {"PYTHONPYCACHEPREFIX": prefix.format(space.folder)}
    done = space.call(sys.executable, "-c", QUERY_AS_A_TEST_WOULD, env=variables)
    assert "negate-first" in done.text, done.text
    assert re.findall(r"\w+ reads .*/(.*), which", done.text) == ["big.txt"]


def test_a_verdict_depends_on_the_entry_that_its_own_takes_its_cause_from():
    others = inputs.others_failures(load_targets(ROOT / "ops/truncate_div")["test"])
    assert ROOT / "ops/floor_div/known_failures.toml" in others
    assert ROOT / "ops/conv2d/known_failures.toml" not in others
