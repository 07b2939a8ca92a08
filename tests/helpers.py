"""Running the real command line in a scratch workspace."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
LEGACY_BIN = ROOT / ".nox/cpu-fp32-legacy/bin"
OPS = sorted(path.parent.name for path in ROOT.glob("ops/*/BUILD.toml"))
PATTERNS = sorted(path.parent.name for path in ROOT.glob("patterns/*/BUILD.toml"))

needs_bf16 = pytest.mark.skipif(
    "avx512bw" not in Path("/proc/cpuinfo").read_text(), reason="bf16 needs AVX-512"
)

NEGATE = {
    "BUILD.toml": '[test]\nsize = "small"\ntags = ["toy"]\n',
    "builder.py": "def build(x):\n    return {'y': -x}\n",
    "cases.py": """
        from common.core.case import Case, tiers
        from common.core.data import distinct

        def case(name):
            return Case(name, lambda rng: {"x": distinct(rng, "float32", (2, 3))})

        CASES = tiers(precommit=map(case, ["first", "second", "third"]), nightly=[case("late")])
        """,
}

DESCRIBING = """import numpy as np
from common.core.case import Case
from common.core.data import *
from common.core.tolerance import Rounding
from common.describe import *
"""


def planted(fault):
    return {"PYTHONPATH": str(ROOT / "tests/planted"), "OV_PLANTED_FAULT": fault}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


@dataclass
class Done:
    code: int
    text: str
    out: Path

    def results(self, cell="cpu-fp32-new"):
        return json.loads((self.out / cell / "results.json").read_bytes())

    def cases(self, cell="cpu-fp32-new"):
        """Those of the last run alone."""
        results = self.results(cell)
        return {case["id"]: case for case in results["cases"] if case["run"] == results["id"]}

    def statuses(self, cell="cpu-fp32-new"):
        return {name: case["status"] for name, case in self.cases(cell).items()}

    def cached_ops(self, cell="cpu-fp32-new"):
        return {case["op"] for case in self.cases(cell).values() if case["cached"]}


@dataclass
class Workspace:
    """With no ops/ of its own, it runs the real ops."""

    folder: Path
    cache: Path

    def add_op(self, name="negate", **files):
        test = f"def test_{name}(case, check_case):\n    check_case(case)\n"
        named = {".".join(key.rsplit("_", 1)): text for key, text in files.items()}
        for file, text in {**NEGATE, f"test_{name}.py": test, **named}.items():
            write(self.folder / "ops" / name / file, text)
        return self.folder / "ops" / name

    def describe_op(self, name, ops, builder, description, **files):
        """A package on the present design: `description` is what goes inside Op(...)."""
        named = {".".join(key.rsplit("_", 1)): text for key, text in files.items()}
        named |= {
            "BUILD.toml": f"ops = {json.dumps(ops.split())}",
            "builder.py": f"import tensorflow as tf\nbuild = {builder}\n",
            "cases.py": f"{DESCRIBING}OP = Op({description})\n",
        }
        for file, text in named.items():
            write(self.folder / "ops" / name / file, text)
        return self.folder / "ops" / name

    def variables(self, more=None):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "TEST_"))}
        return {**inherited, "CI": "true", "LAYERCHECK_CACHE_DIR": str(self.cache), **(more or {})}

    def start(self, *command, env=None):
        return subprocess.Popen(
            list(map(str, command)), cwd=self.folder, env=self.variables(env), text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True,
        )  # fmt: skip

    def call(self, *command, env=None):
        with self.start(*command, env=env) as process:
            text = process.communicate()[0]
        return Done(process.returncode, text, self.folder / "out")

    def run(self, *arguments, env=None, bin=BIN):
        done = self.call(bin / "layercheck", *arguments, env=env)
        assert "Traceback" not in done.text, done.text
        return done

    def nox(self, *arguments, env=None):
        return self.call(BIN / "nox", "-f", ROOT / "noxfile.py", *arguments, env=env)
