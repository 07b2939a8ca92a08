"""An op's cases test its repairs, whose graphs are cached."""

import shutil

from helpers import ROOT

WITNESS = "floor_div-witness-times-reciprocal"


def test_a_repair_that_is_broken_after_its_graph_was_cached_turns_the_case_red(space):
    folder = shutil.copytree(ROOT / "ops/floor_div", space.folder / "ops/floor_div")
    command = ("test", "floor_div", "--case", WITNESS)
    assert space.run(*command).statuses() == {WITNESS: "known"}
    assert list(space.cache.glob("*/repaired/*"))

    repairs = folder / "repairs.py"
    repairs.write_text(repairs.read_text().replace("tf.floor(", "1 + tf.floor("))
    broken = space.run(*command)
    assert broken.statuses() == {WITNESS: "failed"}
    assert "once repaired" in broken.text
