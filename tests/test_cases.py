"""The ops' cases: repeatable, and able to tell a right answer from a constant one."""

import functools
import re

import numpy as np
import pytest
from helpers import OPS, PATTERNS, ROOT

from common.core.case import Case, tiers
from common.describe.op import choices_of
from common.known.entries import load
from common.targets.package import Package

FOLDERS = {op: ROOT / "ops" / op for op in OPS} | {p: ROOT / "patterns" / p for p in PATTERNS}


@functools.cache
def package(op):
    return Package.load(FOLDERS[op])


def shared_entries():
    return load(ROOT / "ops") + load(ROOT / "patterns")


def cases(op):
    return package(op).cases


def ordinary(op):
    return [case for case in cases(op) if choices_of(case).get("values") == "ordinary"]


@pytest.mark.parametrize("op", FOLDERS)
def test_data_depends_on_the_seed_and_the_id_alone(op):
    quick = [case for case in cases(op) if case.tier == "precommit"]
    forwards = [case.content() for case in quick]
    assert forwards == [case.content() for case in quick[::-1]][::-1]


def test_another_seed_or_id_gives_other_data():
    first, second = (Case(name, lambda rng: {"x": rng.random(4)}) for name in "ab")
    drawn = [first.arrays(0), first.arrays(1), first.arrays(-1), second.arrays(0)]
    assert len({arrays["x"].tobytes() for arrays in drawn}) == 4


def test_a_repeated_case_is_kept_once_and_a_clash_of_names_is_not_hidden():
    one, same, other = (Case("a", {"x": np.float32(value)}) for value in (1, 1, 2))
    assert [case.tier for case in tiers(precommit=[one], nightly=[same])] == ["precommit"]
    assert len(tiers(precommit=[one], nightly=[other])) == 2


@pytest.mark.parametrize("seed", range(20))
def test_equal_mixes_true_and_false(seed):
    for case in ordinary("equal"):
        x, y = case.arrays(seed).values()
        assert np.size(x == y) < 2 or 0 < np.mean(x == y) < 1, case.id


@pytest.mark.parametrize("seed", range(20))
def test_f16_cannot_change_which_class_wins(seed):
    for case in ordinary("ctc_greedy_decoder"):
        logits = case.arrays(seed)["logits"]
        assert np.array_equal(logits.argmax(2), logits.astype("float16").argmax(2)), case.id


def test_every_shipped_entry_has_a_witness_that_runs_and_few_are_unpredictable():
    entries = shared_entries() + [e for folder in FOLDERS.values() for e in load(folder)]
    witnessed = {repr(entry) for op in FOLDERS for entry in package(op).witnesses.values()}
    assert [entry.name for entry in entries if repr(entry) not in witnessed] == []
    assert 10 * sum(bool(entry.unpredictable) for entry in entries) <= len(entries)


def test_no_op_has_an_entry_named_like_a_shared_one():
    shared = {entry.name for entry in shared_entries()}
    own = [(op, entry.name) for op in FOLDERS for entry in load(FOLDERS[op])]
    assert [(op, name) for op, name in own if name in shared] == []


def test_no_pattern_is_named_like_an_op():
    assert not set(OPS) & set(PATTERNS)


def test_the_harness_names_no_op():
    imports = re.compile(rf"\bops\.({'|'.join(OPS)})\b")
    for path in [ROOT / "noxfile.py", *ROOT.glob("common/**/*.py")]:
        assert not imports.search(path.read_text(encoding="utf-8")), path
