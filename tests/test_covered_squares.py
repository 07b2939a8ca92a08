"""A square is not called right where a live entry covers its op and type. The entries are ours."""

import json
import re

import pytest
from helpers import ROOT

from common.core.environment import Environment
from common.core.results import PackageOps, Results
from common.core.verdict import Verdict
from common.reports import html, recorded, results

OPS = {"less": "Less", "matmul": "MatMul", "maximum": "Maximum", "sin": "Sin"}
DTYPES = ["float32", "float64", "int32", "int64", "bool"]


def passing(release="2026.4.1", cell="cpu-fp32-new"):
    return Results(
        cell=cell,
        environment=Environment(release, None, "CPU", precision_used="f32", kernels="avx2"),
        subjects={name: PackageOps(f"//ops/{name}:test", (op,)) for name, op in OPS.items()},
        cases=[Verdict(f"{op}-{t}", op, "passed", dtype=t) for op in OPS for t in DTYPES],
    )


@pytest.fixture(scope="module")
def covered():
    runs = [passing(), passing("2026.5.1"), passing(cell="cpu-fp32-legacy")]
    page = html.render(runs, recorded.load(ROOT / "ops", pytest.fail))
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
    return [
        {op: dict(own["rows"][0]["covered"]) for op, own, _ in c["support"]} for c in data["cells"]
    ]


@pytest.mark.parametrize(
    ("op", "dtype", "entry"),
    [
        ("less", "int32", "integers-compared-as-float32"),
        ("less", "int64", "int64-as-int32"),
        ("matmul", "int64", "integers-as-float32"),
        ("sin", "float64", "float64-as-float32"),
        ("maximum", "float32", "maximum-drops-nan"),
    ],
)
def test_an_entry_covers_a_square_whose_cases_all_pass(covered, op, dtype, entry):
    assert entry in covered[0][op][dtype]


def test_it_covers_no_other_type_op_release_or_cell(covered):
    now, fixed, _ = covered
    assert now["less"]["bool"] == []
    assert not {"int64-as-int32", "integers-as-float32"} & set(now["less"]["int32"])
    assert "maximum-drops-nan" not in now["maximum"]["int32"] + now["sin"]["float32"]
    assert "integers-compared-as-float32" not in fixed["less"]["int32"]
    assert "compression-clamps-constants" not in now["less"]["float32"]


def test_query_does_not_say_right_either(space):
    results.write(space.folder / "out/cpu-fp32-new", passing())
    told = space.run("query", "--known-failures", "Less").text
    squares = dict(re.findall(r"^ ?(\w+) +(1/1 .*?) *$", told, re.MULTILINE))
    assert squares["int32"].startswith("1/1 agree, but covered by ")
    assert "integers-compared-as-float32" in squares["int32"]
    assert squares["bool"] == "1/1 right"
