"""`query --known-failures`: the page of all entries, and the answer for one op."""

import re

import pytest
from helpers import ROOT, write

from common.reports.recorded import load, releases

COUNTS = (
    r"Of (\d+) causes, (\d+) give a \*\*silently wrong\*\* answer, (\d+) a crash and (\d+) a ref"
)


def entry(name, when, more='stage = "compare"', witness="x = [1.0], gives = [2.0]"):
    return (
        f'[[failure]]\nname = "{name}"\nkind = "defect"\ncause = "The cause of <{name}>."\n'
        f'cells = ["*"]\nwhen = {{ {when} }}\nwitness = {{ {witness} }}\n{more}\n'
    )


@pytest.fixture
def recorded(space):
    refusal = entry("own-refusal", 'op = "Neg"', 'stage = "convert"\nerror = "no"', "x = [1]")
    own = refusal + entry("own-wrong", 'op = "Neg"', witness="x = [-7], gives = [-2]")
    for name, op in [("neg", "Neg"), ("exp", "Exp")]:
        space.describe_op(name, op, "None", "", known_failures_toml=own if op == "Neg" else "")
    hosted = 'package = "exp", x = { dtype = "int64", value = [5] }, gives = [3]'
    shared = [("names-it", 'op = "Abs|Neg"'), ("other-op", 'op = "Exp"'), ("any-op", "rank = 0")]
    text = "".join(entry(name, when, witness=hosted) for name, when in shared)
    write(space.folder / "ops/known_failures.toml", text)
    patterns = space.folder / "patterns"
    write(patterns / "known_failures.toml", entry("beside-it", 'op = "Exp", x.from.op = "Neg"'))
    write(patterns / "fused/BUILD.toml", 'ops = ["Exp", "Sum"]')
    write(patterns / "fused/known_failures.toml", entry("in-company", 'op = "Sum"'))
    return space


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_page_has_every_file_with_the_worst_first(recorded):
    page = recorded.run("query", "--known-failures").text
    shipped = {each.entry.cause_key for each in load(ROOT / "ops", print) if each.package is None}
    total, *kinds = map(int, re.search(COUNTS, page).groups())
    assert total == sum(kinds) == len(shipped) + 7
    assert in_order(
        page, "# Causes that cross ops", "# Causes that cross patterns", "beside-it", "# Other ops",
        "own-wrong", "x = [-7]", "OpenVINO:   [-2]", "own-refusal", "# In company", "in-company",
    )  # fmt: skip
    assert "<own-wrong>" not in page
    assert recorded.run("query", "--known-failures", "//...").text == page


def test_an_op_gets_its_own_entries_and_those_that_bear_on_it(recorded):
    done = recorded.run("query", "--known-failures", "NEG")
    assert done.code == 0
    own, also = done.text.split("may also bear on it")
    assert in_order(own, "names-it", "x = int64 [5]", "own-wrong", "[-2]", "own-refusal")
    assert in_order(also, "any-op", "beside-it", "layercheck test neg")
    assert not any(name in done.text for name in ("other-op", "in-company"))


def test_a_damaged_file_is_named_and_the_rest_is_still_answered(recorded):
    write(recorded.folder / "out/cpu-fp32-new/results.json", "{")
    done = recorded.run("query", "--known-failures", "neg")
    assert (done.code, in_order(done.text, "results.json is damaged", "own-wrong")) == (0, True)
    write(recorded.folder / "ops/exp/known_failures.toml", "[[failure")
    done = recorded.run("query", "--known-failures", "neg")
    assert (done.code, in_order(done.text, "own-wrong", "exp/known_failures.toml")) == (1, True)


@pytest.mark.parametrize(
    ("versions", "words"),
    [
        (">=2024.6", "2024.6 and later"),
        ("<2026.5,>=2025", "from 2025, fixed in 2026.5"),
        (">=2025,!=2026.1", ">=2025,!=2026.1"),
        ("soon", "soon"),
    ],
)
def test_a_plain_range_of_releases_is_put_in_words(versions, words):
    assert releases(versions) == words


def test_an_op_of_a_package_of_several_gets_its_own_figures(space):
    ids = ["all_any-bool-3x4x5-const_axes", "all_any-bool-3x4x5-op_Any-const_axes"]
    ran = space.run("test", "all_any", *(f"--case={each}" for each in ids))
    assert [ran.cases()[each]["tf_ops"] for each in ids] == [["All"], ["Any"]]
    assert re.search(r"bool +1/1 ", space.run("query", "--known-failures", "Any").text)
    assert re.search(r"bool +2/2 ", space.run("query", "--known-failures", "all_any").text)
