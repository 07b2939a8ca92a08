"""`blame` on the real engines: shipped witnesses, and a pull request that breaks a translator."""

import json
import runpy
import shutil

import pytest
from helpers import ROOT, write

from common.blame import switch
from common.blame.experiments import open_laboratory
from common.core.cell import Cell
from common.core.verdict import Blame
from common.known import entries
from common.reports.bug_report import with_blame
from common.testing.harness import Harness
from common.testing.settings import Settings

blame_witness = runpy.run_path(str(ROOT / "benchmarks/blame.py"))["blame_witness"]
ENTRIES = {entry.key: entry for entry in entries.load_all(ROOT / "ops")}
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

NEG_AS_ABS = """
import sys

if "common.engines.ov_run" in sys.orig_argv:
    import functools, openvino as ov, openvino.opset13 as ops

    rule = ov.frontend.ConversionExtension("Neg", lambda node: ops.abs(node.get_input(0)).outputs())
    ov.convert_model = functools.partial(ov.convert_model, extension=[rule])
"""


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    settings = Settings((Cell(),), cache_dir=str(tmp_path_factory.mktemp("cache")))
    with open_laboratory() as laboratory:
        yield Harness(settings, laboratory)


@needs_compiler
@pytest.mark.parametrize(
    ("key", "blame"),
    [
        ("floor_div/times-reciprocal", "transformation (ConvertDivide)"),
        ("transpose_tile/multiples-in-the-wrong-order", "transformation (TSTileForward)"),
        # It leaves a graph that is not valid, and only a later check refuses it.
        ("conv_scale/scale-that-adds-channels", "transformation (MultiplyConvolutionFusion)"),
        ("approximate_equal/at-the-tolerance", "translator"),
        ("arg_max/fed-axis", "translator"),  # a refusal
        ("relu/nan-becomes-zero", "plugin"),
        ("empty-gather-crash", "plugin"),
        ("int64-as-int32", "plugin (ConvertPrecision)"),
    ],
)
def test_an_entry_says_what_the_experiments_find(harness, key, blame):
    assert str(blame_witness(harness, ENTRIES[key], Cell()).blame) == blame
    assert str(ENTRIES[key].blame) == blame


@pytest.mark.parametrize(
    ("key", "why"), [("lrn/odd-radius", "only one kernel"), ("max/nan-dropped", "NaN or infinity")]
)
def test_one_kernel_or_two_that_share_a_gap_convict_no_translator(harness, key, why):
    conclusion = blame_witness(harness, ENTRIES[key], Cell())
    assert conclusion.blame == Blame()
    assert why in conclusion.evidence


def test_without_a_compiler_the_component_and_the_group_are_named(harness, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    groups = {
        "floor_div/times-reciprocal": "CommonDecompositions",
        "transpose_tile/multiples-in-the-wrong-order": "TSGeneralForward",
    }
    with open_laboratory() as plain:
        assert not plain.openvino.preload
        monkeypatch.setattr(harness, "pipeline", plain)  # only the experiments take it from there
        for key, group in groups.items():
            found = blame_witness(harness, ENTRIES[key], Cell()).blame
            assert found == Blame("transformation", (group,))


def test_a_broken_translator_is_named_and_gets_a_test_that_passes_once_it_is_mended(space):
    space.add_op()
    broken = {"PYTHONPATH": str(write(space.folder / "pr/sitecustomize.py", NEG_AS_ABS).parent)}
    run = space.run("test", "negate", "-n0", env=broken | {"LAYERCHECK_BLAME_LIMIT": "5"})
    folders = [run.out / "cpu-fp32-new" / case["folder"] for case in run.cases().values()]
    blames = [json.loads((folder / "failure.json").read_bytes())["blame"] for folder in folders]
    translator = {"component": "translator", "passes": []}
    assert sorted(blames, key=bool) == [None, None, translator]  # one of a kind is examined

    folder = folders[blames.index(None)]
    assert 'type="Abs"' in (folder / "model.xml").read_text()
    assert "originalLayersNames" in (folder / "compiled.xml").read_text()
    blamed = space.run("blame", f"{folder}/", env=broken)
    assert (blamed.code, "Part at fault: translator\n" in blamed.text) == (0, True)
    assert json.loads((folder / "failure.json").read_bytes())["blame"] == translator
    assert "Part at fault: `translator`" in (folder / "report.md").read_text()
    assert space.run("blame", folder).code == 4

    test = shutil.copy(folder / "regression.py", space.folder / "test_tf_Neg_regression.py")
    assert space.run("test", test, "-n0", env=broken).code == 3
    assert space.run("test", test, "-n0").code == 0


def test_a_wrong_subject_is_refused_with_what_to_type(space):
    for subject, said in [("nonsense", "query --cases"), ("no/folder", "not a saved failure")]:
        done = space.run("blame", subject)
        assert (done.code, said in done.text) == (2, True)


def test_a_report_keeps_one_line_on_the_part_at_fault():
    report = "### Issue description\n\nMine.\n\n### Step-by-step reproduction\n"
    twice = with_blame(with_blame(report, Blame("plugin")), Blame("transformation", ("A::B`",)))
    assert twice.count("Part at fault") == 1
    assert "Mine.\n\nPart at fault: `transformation (A::B)`" in twice
    assert with_blame(twice, Blame()) == report


def test_a_pass_is_named_by_its_class():
    assert switch.class_name("N2ov4pass17transpose_sinking13TSTileForwardE") == "TSTileForward"
    assert switch.class_name("N2ov4pass4fuse11EraseGatherE") == "fuse::EraseGather"
    assert switch.class_name("14EliminateSplit") == "EliminateSplit"


def test_nine_in_ten_defects_name_a_component():
    defects = [e for e in ENTRIES.values() if e.kind == "defect" and not e.same_as]
    assert sum(entry.component != "unknown" for entry in defects) >= 0.9 * len(defects)
