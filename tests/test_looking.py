"""Nothing is green that was not looked at: empty tests, lost tests, skips, and hidden inputs."""

from collections import Counter

import pytest
from helpers import BIN, NEGATE, Workspace, planted, write

MORE = """
import pytest
from ops.extra.cases import CASES

def test_by_hand(check_case):
    check_case(CASES[3])

def test_empty():
    pass

@pytest.mark.xfail
def test_typo(check_case):
    chekc_case(CASES[0])

@pytest.mark.xfail
def test_expected(check_case):
    check_case(CASES[1])

def test_swallowed(check_case):
    try:
        check_case(CASES[1])
    except BaseException:
        pass

def test_skipped_too_late(check_case):
    try:
        check_case(CASES[1])
    finally:
        pytest.skip("never mind")
"""
TEST = "def test_it(case, check_case):\n    check_case(case)\n"
LOST = {
    "constructor": "class TestIt:\n    def __init__(self): ...\n    def test_a(self): ...\n",
    "misnamed": "class Checks:\n    def test_a(self): ...\n",
    "hidden": TEST,
}


@pytest.fixture(scope="module")
def careless(tmp_path_factory):
    """One run of many carelessly written ops."""
    folder = tmp_path_factory.mktemp("careless")
    space = Workspace(folder, folder / "cache")
    space.add_op("extra", BUILD_toml='ops = ["Neg"]', test_more_py=MORE)
    space.add_op("empty", test_empty_py="def test_it(case, check_case):\n    pass")
    same = "from ops.same.cases import CASES\n" + TEST.replace("e(case)", "e(CASES[0])")
    space.add_op("same", test_same_py=same)
    space.add_op("testless", test_testless_py="def check(case): ...")
    for name, code in LOST.items():
        space.add_op(name, **{f"test_{name}_py": TEST + code})
    write(folder / "data/big.txt", "5")
    reading = "open('data/big.txt').close()\nif 1:" + NEGATE["cases.py"]
    space.add_op("undeclared", cases_py=reading)
    space.add_op("declared", cases_py=reading, BUILD_toml='[test]\ndeps = ["//data"]')
    write(folder / "ops/shared.py", "BIG = open('data/big.txt').read()")
    space.add_op("indirect", cases_py="import ops.shared\nif 1:" + NEGATE["cases.py"])
    done = space.run("test", "-n", "0", env=planted("crash:second"))
    return space, done.cases()


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("extra-first", "passed", ""),
        ("ops/extra/test_more.py::test_by_hand", "passed", ""),
        ("ops/extra/test_more.py::test_empty", "failed", "compared nothing"),
        ("ops/extra/test_more.py::test_typo", "failed", "NameError"),
        ("ops/extra/test_more.py::test_expected", "known", "SIGSEGV"),
        ("ops/extra/test_more.py::test_swallowed", "failed", "SIGSEGV"),
        ("ops/extra/test_more.py::test_skipped_too_late", "failed", "SIGSEGV"),
        ("empty-first", "failed", "compared nothing"),
        ("same-third", "failed", "never gives check_case its own case"),
        ("//ops/testless:test", "failed", "ran no test"),
        ("testless-first", "passed", ""),
        ("//ops/constructor:test", "failed", "cannot collect class TestIt"),
        ("//ops/misnamed:test", "failed", "class Checks never run"),
        ("//ops/hidden:test", "failed", "test_it hides the one at line 1"),
        ("//ops/undeclared:test", "failed", 'Add "//data/big.txt" to the deps'),
        ("//ops/indirect:test", "failed", "indirect reads"),
        ("declared-first", "passed", ""),
    ],
)
def test_only_a_comparison_is_green(careless, name, status, said):
    case = careless[1][name]
    assert (case["status"], said in case["message"]) == (status, True), case


def test_plain_pytest_fails_a_test_that_compares_nothing(careless):
    done = careless[0].call(BIN / "pytest", "ops/empty", "ops/extra", "-k", "test_it or typo")
    assert (done.code, "5 failed" in done.text) == (1, True), done.text


def test_skips_and_dropped_cases_are_never_cached_and_alone_check_nothing(space):
    switch = space.folder / "skip"
    skipping = f"""
        import os, pytest
        def test_it(case, check_case):
            if os.path.exists({str(switch)!r}) and case.name != "first":
                pytest.skip("not today")
            check_case(case)
        """
    space.add_op(test_negate_py=skipping)
    write(space.folder / "plugins/drop.py", "def pytest_collection_modifyitems(items): items.pop()")
    plugins = {"PYTHONPATH": str(space.folder / "plugins")}
    done = space.run("test", env={**plugins, "PYTEST_PLUGINS": "drop"})
    assert (len(done.cases()), "partial: PYTEST_PLUGINS=drop" in done.text) == (2, True)
    switch.touch()
    done = space.run("test", env=plugins)
    assert (done.code, Counter(done.statuses().values())) == (0, {"passed": 1, "skipped": 2})
    done = space.run("test", "-k", "second", env=plugins)
    assert (done.code, "nothing was checked" in done.text) == (4, True)
    switch.unlink()
    assert set(space.run("test", env=plugins).statuses().values()) == {"passed"}
    done = space.run("test", "--shard", "1/100")
    assert (done.code, "This shard has no cases" in done.text) == (0, True)


def test_a_skip_for_what_is_not_installed_is_cached(space):
    strings = NEGATE["cases.py"].replace('distinct(rng, "float32", (2, 3))', '[b"a"]')
    builder = "import tensorflow as tf\ndef build(x):\n    return {'y': tf.strings.lower(x)}"
    space.add_op(cases_py=strings, builder_py=builder)
    write(
        space.folder / "start/openvino_tokenizers.py", "is_openvino_tokenizers_compatible = False"
    )
    for cached in (set(), {"negate"}):
        done = space.run("test", env={"PYTHONPATH": str(space.folder / "start")})
        assert (done.code, done.cached_ops()) == (4, cached), done.text


def test_a_killed_worker_fails_the_case_that_it_was_running(space):
    killing = """
        import os
        def test_it(case, check_case):
            if case.name == "second":
                os.kill(os.getpid(), 9)
            check_case(case)
        """
    space.add_op(test_negate_py=killing)
    done = space.run("test", "-n", "1")
    statuses = {"negate-first": "passed", "negate-second": "failed", "negate-third": "passed"}
    assert (done.code, done.statuses()) == (3, statuses)
    assert done.cases()["negate-second"]["rerun"].endswith("negate --case negate-second")


def test_an_unrelated_pytest_run_is_left_alone(space):
    write(space.folder / "BUILD.toml", "another tool's")
    names = ["CI", "OPENVINO_TELEMETRY_OPTOUT", "TF_ENABLE_ONEDNN_OPTS"]
    write(
        space.folder / "test_it.py",
        f"import os\ndef test_it(): assert not any(map(os.getenv, {names}))",
    )
    done = space.call(BIN / "pytest", env=dict.fromkeys(names, ""))
    assert ("1 passed" in done.text, done.out.exists()) == (True, False), done.text
