"""A cached green is never stale: each part of the key is tested by changing it."""

import errno
import importlib.util
import os
import shutil
import sys
from pathlib import Path

import msgspec
import pytest
from helpers import BIN, ROOT, Done, Workspace, planted, write

from common.core.cell import Cell
from common.core.environment import Environment, Machine
from common.core.verdict import Verdict
from common.targets import cache as cache_module
from common.targets import keys
from common.targets.cache import Cache
from common.targets.verdicts import VerdictCache
from common.targets.workspace import load_targets


@pytest.fixture
def warm(space):
    """The op is green and cached, under a key that no other test shares."""
    write(space.add_op() / "known_failures.toml", f"# {space.folder.name}")
    assert space.run("test").cached_ops() == set()
    return space


@pytest.fixture
def private(tmp_path):
    space = Workspace(tmp_path, tmp_path / "cache")
    space.add_op()
    return space


def test_an_unchanged_target_is_cached_and_still_reported(warm):
    write(warm.folder / "ops/negate/README.md", "a doc")
    write(warm.folder / "docs/page.md", "a doc")
    done = warm.run("test")
    assert (done.code, done.cached_ops(), len(done.cases())) == (0, {"negate"}, 3)
    assert "3 passed (cached)" in done.text
    assert warm.run("test", "--no-cache").cached_ops() == set()


def test_a_cached_run_imports_neither_numpy_nor_pytest(warm):
    imported = warm.run("test", env={"PYTHONPROFILEIMPORTTIME": "1"}).text.split()
    assert {"msgspec", "numpy", "pytest"} & set(imported) == {"msgspec"}


def test_flags_and_variables_are_in_the_key(warm):
    for flags in (
        ["--seed=1"],
        ["--tier=nightly"],
        ["-k", "first"],
        ["--shard=1/2"],
        ["--timeout=50"],
        ["--isa=avx512"],
    ):
        assert warm.run("test", *flags).cached_ops() == set(), flags
    assert warm.run("test", "--precision=FP16").cached_ops("cpu-fp16-new") == set()
    for variable in ({"TF_ANYTHING": "1"}, {"OV_ANYTHING": "1"}):
        assert warm.run("test", env=variable).cached_ops() == set(), variable
    assert warm.run("test", env={"EDITOR": "ed"}).cached_ops() == {"negate"}


def test_editing_an_op_or_its_dep_reruns_it_alone(warm):
    words = write(warm.folder / "data/words.txt", warm.folder.name)
    other = warm.add_op("other", BUILD_toml='[test]\ndeps = ["//data/words.txt"]')
    assert warm.run("test").cached_ops() == {"negate"}
    assert warm.run("test").cached_ops() == {"negate", "other"}
    write(words, "changed")
    assert warm.run("test").cached_ops() == {"negate"}
    write(other / "builder.py", "def build(x):\n    return {'y': +y}\n")
    done = warm.run("test")
    assert (done.code, done.cached_ops()) == (1, {"negate"})


def test_editing_the_harness_reruns(space):
    space.add_op()
    copy = space.folder / "copy"
    shutil.copytree(ROOT / "common", copy / "common")
    command = [sys.executable, shutil.copy(ROOT / "layercheck.py", copy), "test"]
    space.call(*command)
    assert space.call(*command).cached_ops() == {"negate"}
    write(copy / "common/core/new.py", "")
    assert space.call(*command).cached_ops() == set()


def test_a_library_replaced_in_place_is_another_build(space):
    space.add_op()
    installed = Path(importlib.util.find_spec("openvino").origin).parent
    build = shutil.copytree(installed, space.folder / "build/openvino")
    variables = {"PYTHONPATH": str(build.parent)}
    space.run("test", env=variables)
    assert space.run("test", env=variables).cached_ops() == {"negate"}
    library = next(build.glob("libs/libopenvino_intel_cpu_plugin.*"))
    before = library.stat()
    with library.open("r+b") as file:  # a byte of the section table, which no loader reads
        file.seek(-1, os.SEEK_END)
        file.write(b"\x01")
    os.utime(library, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert space.run("test", env=variables).cached_ops() == set()


def test_the_processor_the_driver_and_its_libraries_are_in_the_key(private, monkeypatch):
    target, cache = load_targets(private.folder / "ops/negate")["test"], Cache(str(private.cache))
    library = write(private.folder / "driver.so", "one")
    gpu = Environment("2026.4.1", "2.22.0", "Arc", "GPU", driver="1")

    def opened(**changes):
        machine = Machine(msgspec.structs.replace(gpu, **changes), [str(library)])
        return VerdictCache(cache, Cell("GPU"), "request", lambda: machine)

    first = opened()
    assert first.get(target) is None
    first.put({target: [Verdict("negate-first", "negate", "passed")]})
    assert opened().get(target)
    for change in ({"driver": "2"}, {"device_name": "Iris"}, {"emulated": True}):
        assert opened(**change).get(target) is None, change
    with monkeypatch.context() as patch:
        patch.setattr(keys, "_processor", lambda: ["another"])
        assert opened().get(target) is None
    write(library, "other")
    assert opened().get(target) is None


def test_a_red_target_runs_again(space):
    space.add_op()
    for _ in range(2):
        done = space.run("test", env=planted("crash:third"))
        assert (done.code, done.cached_ops()) == (3, set())


def test_two_runs_at_once_then_damage_then_cleaning(private):
    processes = [private.start(BIN / "layercheck", "test", "--out", name) for name in "ab"]
    for name, process in zip("ab", processes, strict=True):
        with process:
            done = Done(process.wait(), process.stdout.read(), private.folder / name)
        assert (done.code, set(done.statuses().values())) == (0, {"passed"}), done.text
    for path in filter(Path.is_file, private.cache.rglob("*")):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    done = private.run("test")
    assert (done.code, done.cached_ops(), len(done.cases())) == (0, set(), 3)
    mine = write(private.cache / "notes.txt", "not layercheck's")
    assert private.run("cache", "clean").code == 0
    assert list(private.cache.iterdir()) == [mine]


def test_a_cache_that_cannot_be_written_costs_only_time(private):
    private.cache.write_text("a file, where the folder should be")
    done = private.run("test")
    assert (done.code, set(done.statuses().values())) == (0, {"passed"})
    assert "the cache could not be written" in done.text


def test_a_full_disk_keeps_the_old_entry_whole(tmp_path, monkeypatch):
    def half_written(path, content):
        with path.open("wb") as file:
            file.write(content[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    cache = Cache(str(tmp_path))
    cache.write("verdicts", "key", "old")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    cache.write("verdicts", "key", "new")
    assert (cache.read("verdicts", "key", str), cache.trouble.errno) == ("old", errno.ENOSPC)


def test_a_cache_of_many_files_is_measured_only_now_and_then(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYERCHECK_CACHE_LIMIT_MB", "1")
    monkeypatch.setattr(cache_module, "FEW_FILES", 1)
    cache = Cache(str(tmp_path))
    for key in "ab":
        cache.write("verdicts", key, "small")
    cache.trim()
    cache.write("verdicts", "large", os.urandom(600_000).hex())
    cache.trim()
    assert cache.size() > cache.limit
    monkeypatch.setattr(cache_module, "TRIM_SECONDS", 0)
    cache.trim()
    assert cache.size() <= cache.limit


def test_the_entries_used_longest_ago_go_first(tmp_path, monkeypatch):
    monkeypatch.delenv("LAYERCHECK_CACHE_LIMIT_MB", raising=False)
    monkeypatch.setattr(cache_module, "DEFAULT_LIMIT_MB", 1)
    cache = Cache(str(tmp_path))
    for age, key in enumerate("abc"):
        cache.write("verdicts", key, os.urandom(200_000).hex())
        os.utime(cache.path("verdicts", key), (age, age))
    cache.read("verdicts", "a", str)
    cache.trim()
    assert [key for key in "abc" if cache.read("verdicts", key, str)] == ["a", "c"]
