"""Entries that match facts, pin a witness, and hold wrong answers to a prediction."""

import msgspec
import numpy as np
import pytest
from helpers import ROOT, write

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.frontend import LEGACY, NEW
from common.core.traits import traits_of
from common.core.verdict import Finding, Verdict
from common.engines.checker import Checker
from common.engines.pipeline import Pipeline
from common.known.conditions import When
from common.known.entries import KnownFailure
from common.known.witness import hold_to_pin
from common.targets.package import Package
from common.targets.workspace import load_targets

# A real defect: OpenVINO multiplies integer matrices in float32.
PRODUCT = ("product", "MatMul", "lambda x: {'y': x @ x}", 'x=Tensor(["int32"], shapes=[(2, 2)])')
ENTRY = """
    [[failure]]
    name = "rounded"
    kind = "defect"
    cause = "It goes through float32."
    cells = ["cpu-*"]
    when = { op = "MatMul", dtype = "int*", product.values = "beyond_2p24" }
    stage = "compare"
    witness = { x = [[4097]], gives = [[16785408]] }
    """


def tensor(values, dtype, const=False):
    return traits_of(np.array(values, dtype)) | {"dtype": [dtype], "const": [str(const).lower()]}


GATHER = Facts(
    "GatherV2",
    attrs={"batch_dims": ["1"], "strides": ["1", "2", "1,2"]},
    inputs={"params": tensor([[np.nan, -0.5]], "float32"), "indices": tensor([], "int64", True)},
    data=["params"],
)


@pytest.mark.parametrize(
    ("when", "holds"),
    [
        ({"op": "Gather*", "rank": 2, "values": "nan half negative !inf"}, True),
        ({"op": "Gather"}, False),
        ({"dtype": "int*"}, False),  # the indices are not its data
        ({"indices": {"dtype": "int*", "empty": True}, "empty": True}, True),
        ({"const": "indices", "fed": "params", "constant": {"dtype": "int64"}}, True),
        ({"batch_dims": ">0", "strides": "1,2"}, True),
        ({"strides": ">2"}, False),
        ({"padding": "SAME"}, False),
        ({"params": {"min": "<0", "shape": "1x2|3x3"}}, True),
    ],
)
def test_conditions_on_facts(when, holds):
    assert When.parse(when, ROOT).is_met_by(GATHER, {}) is holds


@pytest.mark.parametrize(
    ("text", "words"),
    [("a b\né", []), ("", ["empty_string"]), ("a|b\u00a0", ["regex_syntax", "unicode_space"])],
)
def test_words_for_strings(text, words):
    assert traits_of(np.array([b"x", text.encode()]))["values"] == words


@pytest.mark.parametrize(
    ("source", "holds"),
    [
        ({"op": "Transpose"}, False),
        ({"op": "Transpose", "through": "Relu"}, False),
        ({"op": "Transpose", "through": "Relu|Neg"}, True),
        ({"perm": {"value": "2,0,1", "values": "cycle"}, "through": "*"}, True),
        ({"perm": {"value": "1,2,0"}, "through": "*"}, False),
    ],
)
def test_a_neighbour_beyond_other_ops(source, holds):
    graph = [Facts("Transpose", "Transpose", inputs={"perm": tensor([2, 0, 1], "int32")})]
    for op in ("Neg", "Relu", "Tile"):
        graph.append(Facts(op, op, links={"x.from": [graph[-1].name]}))
    when = When.parse({"x": {"from": source}}, ROOT)
    assert when.is_met_by(graph[-1], {node.name: node for node in graph}) is holds


def test_a_swap_of_axes_is_no_cycle():
    assert "cycle" not in tensor([0, 2, 1], "int32")["values"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("product.values", "product.value_s", "`product.value_s` is not a fact"),
        ('"int*"', '">two"', "not a number"),
        ('"beyond_2p24"', '"!nna"', "`product.values` is never 'nna'"),
        ('product.values = "beyond_2p24"', 'produce.values = "!nan"', "mean product.values?"),
        ("witness =", "# witness =", "field `witness`"),
        ('"compare"', '"convert"', "a refusal needs its `error`"),
        ("x = [[4097]]", 'case = "product-none"', "there is no case product-none"),
        ("[[4097]]", "[[1], [2, 3]]", "in the witness of 'rounded'"),
    ],
)
def test_a_bad_entry_is_refused(space, old, new, said):
    folder = space.describe_op(*PRODUCT, known_failures_toml=ENTRY.replace(old, new))
    with pytest.raises(BuildError) as refusal:
        Package.load(folder)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("gives", "answer", "gpu", "status"),
    [
        (0.4, 0.40004, False, "failed"),
        (0.4, 0.40004, True, "known"),
        (0.4, 0.401, True, "failed"),
        (0.0, 4e-44, False, "known"),
        (0.0, 1e-30, False, "failed"),
    ],
)
def test_a_pin_allows_only_what_differs_between_devices(gives, answer, gpu, status):
    entry = KnownFailure(
        name="pinned", kind="defect", cause="Any.", cells=("*",), stage="compare",
        when={"op": "LRN"}, witness={"gives": [gives]},
    )  # fmt: skip
    verdict = Verdict(
        "case", "lrn", "known", findings=(Finding("compare", "values", "wrong", "y"),)
    )
    actual = {"y:0": np.array([answer], np.float32)}
    assert hold_to_pin(verdict, entry, actual, Arithmetic(gpu=gpu)).status == status


def test_a_witness_is_held_to_its_answer(space):
    changes = {
        "same": ("", ""),
        "other": ("16785408", "16785400"),
        "unpinned": (", gives = [[16785408]]", ""),
        "mended": ("[[4097]]", "[[8192]]"),
        "uncovered": ("[[4097]]", "[[2]]"),
    }
    entries = [ENTRY.replace(*change).replace("rounded", name) for name, change in changes.items()]
    space.describe_op(*PRODUCT, known_failures_toml="".join(entries))
    done = space.run("test", "-k", "witness and not int32")
    found = {name.rpartition("-")[2]: case for name, case in done.cases().items()}
    for name, status, said in [
        ("same", "known", ""),
        ("other", "failed", "now gives [[16785408]], not [[16785400]]"),
        ("unpinned", "failed", "gives = [[16785408]]"),
        ("mended", "fixed", "no longer fails"),
        ("uncovered", "failed", "does not meet that entry's `when`"),
    ]:
        assert (found[name]["status"], said in found[name]["message"]) == (status, True), done.text

    # Its data is in no reference's key, and must not be served from the old one.
    space.describe_op(*PRODUCT, known_failures_toml=entries[0].replace("[[4097]]", "[[8192]]"))
    assert space.run("test", "-k", "witness and not int32").statuses() == {
        "product-witness-same": "fixed"
    }


def test_a_users_own_op_has_the_shipped_shared_causes_and_not_their_witnesses(space):
    description = 'v=Tensor(["int64"]), picked=[Case("large", {"v": np.int64([2**40, 3])})]'
    folder = space.describe_op("add", "Neg", "lambda v: {'y': -v}", description)
    write(space.folder / "ops/known_failures.toml", ENTRY)
    assert Package.load(ROOT / "ops/add").witnesses
    assert not Package.load(folder).witnesses
    (case,) = space.run("test", "--case=add-large").cases().values()
    assert (case["status"], case["causes"][0]["name"]) == ("known", "int64-as-int32")


def test_a_shared_cause_excuses_only_the_answer_that_it_predicts(space):
    shared = ENTRY.replace(
        "witness = {", 'predicts = "integers-as-float32"\nwitness = { package = "product",'
    )
    write(space.folder / "ops/known_failures.toml", shared)
    large = 'picked=[Case("large", {"x": np.int32([[4099, 0], [0, 4101]])}, extension=EXTENDED)]'
    one_more = """
        import numpy as np, openvino.opset13 as o
        from openvino.frontend import ConversionExtension as Rule
        def rule(context):
            product = o.matmul(context.get_input(0), context.get_input(1), False, False)
            return [o.add(product, np.int32([[0, 1], [0, 0]])).output(0)]
        EXTENSIONS = [Rule("MatMul", rule)]
        """
    for name, extended in [("product", "False"), ("faulty", "True")]:
        description = f"{PRODUCT[3]}, {large.replace('EXTENDED', extended)}"
        space.describe_op(name, *PRODUCT[1:3], description, extension_py=one_more)
    ids = ["product-large", "product-witness-rounded", "faulty-large-extension"]
    done = space.run("test", *(f"--case={name}" for name in ids))
    assert done.statuses() == dict(zip(ids, ["known", "known", "failed"], strict=True)), done.text


@pytest.mark.parametrize(("gives", "status"), [("16785408", "known"), ("16785400", "failed")])
def test_hardware_takes_an_emulated_entry_only_if_its_witness_shows(
    space, monkeypatch, gives, status
):
    """No GPU is at hand, so the CPU stands in for one that is not emulated."""
    entry = ENTRY.replace("16785408", gives) + "emulated = true"
    description = f'{PRODUCT[3]}, picked=[Case("large", {{"x": np.int32([[4099]])}})]'
    folder = space.describe_op(*PRODUCT[:3], description, known_failures_toml=entry)
    holds_in = KnownFailure.holds_in
    monkeypatch.setattr(
        KnownFailure,
        "holds_in",
        lambda self, cell, where: holds_in(
            msgspec.structs.replace(self, cells=("*",)), Cell("GPU"), where
        ),
    )
    package = Package.load(folder)
    del package.known_failures[1:]  # a shipped one has the same cause
    with Pipeline() as pipeline:
        checker = Checker(pipeline, load_targets(folder)["test"], package)
        reference = pipeline.tensorflow.record(folder, package.cases[0], 0, 60)
        assert checker.check(package.cases[0], reference, Cell(), 60)[1].status == status


def test_a_witness_runs_only_in_its_entrys_cells():
    tanh = Package.load(ROOT / "ops/tanh")
    new, legacy = ({c.name for c in tanh.cases_in(Cell(frontend=f))} for f in (NEW, LEGACY))
    assert ("witness-legacy-types" in new, "witness-legacy-types" in legacy) == (False, True)
