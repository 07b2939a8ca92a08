"""Building the models of tests/models, and checking them with one lasting TensorFlow worker."""

import contextlib
import os
import subprocess
import sys

import numpy as np
import pytest
from filelock import FileLock
from helpers import ROOT

from common.core.cell import Cell
from common.core.precision import PRECISIONS
from common.engines.pipeline import Pipeline
from common.model import explain, samples, source, terminal
from common.model.check import check
from common.model.engines import Engines
from common.model.request import CheckRequest

MODELS = ROOT / "tests/models"
# With this cap no processor computes in 16 bits by default, so every machine checks the same forms.
ISA = "avx512_core"


@pytest.fixture(scope="session")
def built(tmp_path_factory, request):
    """Runs a script of tests/models once, however many processes test."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if hasattr(request.config, "workerinput") else base

    def build(script, *arguments):
        folder = shared / "-".join([script, *map(str, arguments)])
        with FileLock(f"{folder}.lock"):
            if not (folder / "done").exists():
                folder.mkdir(exist_ok=True)
                command = [sys.executable, MODELS / f"{script}.py", folder, *map(str, arguments)]
                subprocess.run(command, check=True, env={**os.environ, "CI": "true"})
                (folder / "done").touch()
        return folder

    return build


@pytest.fixture
def zoo(built):
    return built("zoo", 0)


@pytest.fixture
def odd(built):
    return built("oddities")


@pytest.fixture(scope="session")
def engines():
    """One worker imports TensorFlow for all the tests."""
    with Pipeline() as pipeline, contextlib.closing(Engines(pipeline, 300)) as engines:
        yield engines


@pytest.fixture
def run(engines, tmp_path, monkeypatch):
    def run(path, faults="", precision="FP32", data=None, minutes=10, **options):
        """With no precision, all that ships is checked."""
        monkeypatch.setenv("PYTHONPATH", str(MODELS))
        monkeypatch.setenv("OV_MODEL_FAULTS", faults)
        if isinstance(data, dict):
            np.savez(tmp_path / "data.npz", **data)
            data = tmp_path / "data.npz"
        request = CheckRequest(
            source=source.identify(path),
            cell=Cell(precision=PRECISIONS[precision or "FP32"], isa=ISA),
            precision_named=precision is not None,
            out=tmp_path,
            data=samples.find(data) if data else [],
            **options,
        )
        engines.pipeline.openvino.close()  # new workers take on the faults
        judged = check(engines, request)
        if minutes:
            explain.search(judged, minutes, lambda _: None)
        return judged.result

    return run


def described(result):
    return f"{terminal.verdict(result)}\n{terminal.search(result, len(result.notes))}"


def blamed(result):
    assert result.status == "failed", described(result)
    return sorted({tuple(culprit.ops) for culprit in result.culprits})
