"""Labels, changes, shards and remote workers."""

import socket
import subprocess
import sys
import time

import pytest
from helpers import BIN, planted, write

from common.core.errors import UsageError
from common.targets import labels


@pytest.fixture
def three(space, monkeypatch):
    write(space.folder / "data/words.txt", "")
    space.add_op("aa", BUILD_toml='[test]\ntags = ["fast"]\ndeps = ["//data/words.txt"]')
    space.add_op("b_b", BUILD_toml='[test]\ntags = ["fast", "odd"]\ndeps = ["//ops/aa:test"]')
    space.add_op("cc", BUILD_toml="[test]")
    monkeypatch.chdir(space.folder)
    return space


@pytest.mark.parametrize(
    ("patterns", "tags", "ops"),
    [
        ("", "", "aa b_b cc"),
        ("//ops/...", "", "aa b_b cc"),
        ("//ops/...:all -//ops/b_b", "", "aa cc"),
        (":all", "", "aa b_b cc"),
        ("-aa", "", "b_b cc"),
        ("//... -//ops/... cc", "", "cc"),
        ("//ops/aa:test //ops/cc:all", "", "aa cc"),
        ("ops/aa/ ./ops/cc/cases.py", "", "aa cc"),
        ("BB AA/", "", "aa b_b"),
        ("", "fast,-odd", "aa"),
    ],
)
def test_patterns_and_tags(three, patterns, tags, ops):
    selection = labels.select(three.folder / "ops", patterns.split(), ["test"], tags)
    assert [target.op for target in selection.targets] == ops.split()


def test_a_build_file_of_ops_and_tags_declares_both_targets(three):
    write(three.folder / "ops/dd/BUILD.toml", 'ops = ["Conv2D", "Conv3D"]\ntags = ["nn", "big"]')
    for pattern in ("dd", "Conv2D", "CONV3D", "//ops/conv2d:all"):
        test, bench = labels.select(three.folder / "ops", [pattern], ["bench", "test"]).targets[
            ::-1
        ]
        assert (test.label, bench.label) == ("//ops/dd:test", "//ops/dd:bench")
    assert (test.ops, bench.tags, test.family) == (("Conv2D", "Conv3D"), ("nn", "big"), "nn")
    assert labels.select(three.folder / "ops", ["cc"], ["bench"]).targets == []
    with pytest.raises(UsageError, match="Did you mean Conv2D"):
        labels.select(three.folder / "ops", ["convv2d"], ["test"])


def test_a_package_needs_no_test_file(space):
    folder = space.add_op(BUILD_toml='ops = ["Neg"]')
    (folder / "test_negate.py").unlink()
    done = space.run("test", "NEG", "-k", "not second")
    assert (done.code, list(done.cases())) == (0, ["negate-first", "negate-third"]), done.text
    assert "3 passed, 1 deselected" in space.call(BIN / "pytest", "ops", "-m", "precommit").text


def test_query_follows_deps(three):
    done = three.run("query", "--rdeps", "data/words.txt", "-//ops/cc")
    assert done.text.split() == ["//ops/aa:test", "//ops/b_b:test"]
    assert len(three.run("query", "cc", "--cases", "--tier", "precommit").text.split()) == 3


def test_hidden_deps_and_linked_files_count(three):
    write(three.folder / "data/.hidden", "")
    write(three.folder / "ops/cc/BUILD.toml", '[test]\ndeps = ["//data/.hidden"]')
    (three.folder / "ops/cc/shared.py").symlink_to(write(three.folder / "lib/shared.py", ""))
    for name in ("data/.hidden", "lib/shared.py"):
        assert three.run("query", "--rdeps", name).text.split() == ["//ops/cc:test"]


def test_changed_since_sees_committed_uncommitted_and_untracked_files(three):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    def affected(ref):
        return three.run("query", "--changed-since", ref).text.split()

    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    write(three.folder / "ops/cc/notes.md", "a doc")
    done = three.run("test", "--changed-since", "HEAD")
    assert (done.code, "Nothing is affected" in done.text) == (0, True)
    write(three.folder / "ops/cc/new.py", "")
    assert affected("HEAD") == ["//ops/cc:test"]
    git("add", ".")
    git("commit", "-m", "second")
    assert affected("HEAD~1") == ["//ops/cc:test"]
    write(three.folder / "data/words.txt", "more")
    assert affected("HEAD") == ["//ops/aa:test", "//ops/b_b:test"]
    done = three.run("test", "--changed-since", "mian")
    assert (done.code, "no commit 'mian'" in done.text) == (2, True)


def test_shards_are_even_and_hold_each_case_once(space):
    space.add_op()
    shards = [space.run("test", "--tier=nightly", f"--shard={n}/3").statuses() for n in (1, 2, 3)]
    assert sorted(map(len, shards)) == [1, 1, 2]
    assert len({name for shard in shards for name in shard}) == 4


def test_a_remote_worker_with_its_own_folder_sends_failures_home(space, tmp_path_factory):
    space.add_op()
    far = tmp_path_factory.mktemp("far")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    server = subprocess.Popen(
        [sys.executable, "-u", "-m", "execnet.script.socketserver", address],
        cwd=far, env=space.variables(planted("crash:second")), stdout=subprocess.PIPE,
    )  # fmt: skip
    with server:
        try:
            server.stdout.readline()
            time.sleep(0.5)
            done = space.run("test", "--tx", f"socket={address}//chdir=work")
        finally:
            server.kill()
    assert list(done.statuses().values()) == ["passed", "failed", "passed"], done.text
    assert (far / "work/ops/negate/cases.py").is_file()
    assert (done.out / "cpu-fp32-new/failures/negate-second/graph.pb").is_file()


def test_coverage_sets_the_packages_against_what_openvino_translates(space):
    refusal = """
        [[failure]]
        name = "always"
        kind = "defect"
        cause = "None converts."
        cells = ["*-new"]
        when = { op = "Sin" }
        stage = "convert"
        error = "no"
        witness = { x = [1.0] }
        """
    refusal += refusal.replace("Sin", "Cos").replace('"always"', '"once"\nopenvino = "<2025"')
    space.describe_op("wave", "Sin Cos ResizeBicubic", "None", "", known_failures_toml=refusal)
    gap = '[[gap]]\nops = ["SaveV2", "Cos"]\nreason = "It writes files."'
    (space.folder / "ops/not_covered.toml").write_text(gap)
    done = space.run("query", "--coverage")
    summary, refused, missing = done.text.split("\n\n")
    assert "Packages cover 2: values are compared for 1, and it always refuses 1." in summary
    assert refused.splitlines()[1] == "  Sin"
    assert missing.splitlines()[1:3] == ["  SaveV2", "    It writes files."]
    assert {"Tanh", "StringLower"} <= set(missing.split())
    assert not {"Cos", "CombinedNonMaxSuppression"} & set(missing.split())
