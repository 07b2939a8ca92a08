"""Typing `model` and `fix` for a TFLite file, with workers that last from one test to the next."""

import argparse
import contextlib

import numpy as np
import pytest
from model_fixtures import MODELS, described

from common.commands import model as command
from common.engines.pipeline import Pipeline
from common.fix import terminal
from common.fix.fix import fix
from common.model import explain
from common.model.check import check
from common.model.engines import Engines


class Typist:
    def __init__(self, engines, folder, monkeypatch):
        self.engines, self.folder, self.monkeypatch = engines, folder, monkeypatch
        self.to = folder / "fixed.xml"

    def model(self, path, *flags, status, search=False, **options):
        """Returns the result, and what is printed of it."""
        judged = check(self.engines, self._request(path, flags, **options))
        if search:
            explain.search(judged, 10, lambda _: None)
        text = " ".join(described(judged.result).split())
        assert judged.result.status == status, text
        return judged.result, text

    def fix(self, path, *flags, right=True, **options):
        request = self._request(path, flags, **options)
        fixed = fix(self.engines, request, self.to, 10, lambda _: None, timed=False)
        text = " ".join(" ".join(terminal.lines(fixed, self.to)).split())
        assert fixed.is_right == self.to.exists() == right, text
        return fixed, text

    def served(self, xml=None):
        """As a user's program has it, with no extension."""
        import openvino as ov

        return ov.Core().compile_model(xml or self.to, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    def _request(self, path, flags, data=None, faults="", isa="avx2"):
        """Every processor has AVX2, so each machine runs the same kernels."""
        self.monkeypatch.setenv("PYTHONPATH", str(MODELS))
        self.monkeypatch.setenv("OV_MODEL_FAULTS", faults)
        if faults != getattr(self.engines, "faults", ""):
            self.engines.pipeline.openvino.close()
            self.engines.faults = faults
        if data is not None:
            np.save(self.folder / "data.npy", data)
            flags = [*flags, "--input", self.folder / "data.npy"]
        command.add_arguments(parser := argparse.ArgumentParser())
        arguments = parser.parse_args(list(map(str, [path, *flags, "--isa", isa])))
        return command.read_request(arguments, self.folder)


@pytest.fixture(scope="session")
def tflite_engines():
    with Pipeline() as pipeline, contextlib.closing(Engines(pipeline, 300)) as engines:
        yield engines


@pytest.fixture
def typed(tflite_engines, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", "true")
    return Typist(tflite_engines, tmp_path, monkeypatch)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.tflite"
