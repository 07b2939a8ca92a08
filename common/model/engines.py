"""The workers of one check, and how an answer of OpenVINO's is weighed with TensorFlow's help."""

import importlib.util
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.errors import MachineError
from common.core.tensors import Arrays, load_arrays
from common.engines.pipeline import NO_TOKENIZERS, Pipeline
from common.engines.worker import Worker, tensorflow_worker
from common.model import bound
from common.model.protocol import Infer, Inferred, Shake, Subject, variant

INFER = "common.model.ov_model:infer"
TENSORFLOW_SECONDS = 1800
ALL_RUNS = 16  # each flips a near-tie about every other time
SUSPICIOUS = {"f32": 1e-4, "f16": 5e-2, "bf16": 1e-1}  # an error, as a share of the largest value

_IMPORTS = ["common.model.tf_model", "common.model.tf_pieces"]

Judgements = dict[str, bound.Judgement]


class Engines:
    def __init__(self, pipeline: Pipeline, timeout: float) -> None:
        if importlib.util.find_spec("tensorflow") is None:
            raise MachineError("TensorFlow gives the right answers. Run: pip install tensorflow")
        self.pipeline, self.timeout = pipeline, timeout
        self.onednn = False
        self._tensorflow = tensorflow_worker(pipeline.scratch / "model-tensorflow.log", _IMPORTS)
        self._tensorflow.start()
        self._runs: dict[tuple[Subject, Arithmetic], tuple[Path, int]] = {}

    def close(self) -> None:
        self._tensorflow.close()

    def allow_onednn(self) -> None:
        """TensorFlow's own CPU kernels refuse channels-first data."""
        self.close()
        log, self.onednn = self.pipeline.scratch / "model-onednn.log", True
        self._tensorflow = Worker(log, _IMPORTS, {"TF_ENABLE_ONEDNN_OPTS": "1"})

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.pipeline.scratch))

    def ask(self, function: str, request: object, result: Any) -> Any:
        """Calls a function of this package in TensorFlow's worker."""
        name = f"common.model.{function}"
        return self._tensorflow.call(name, request, result, "reference", TENSORFLOW_SECONDS)

    def infer(self, request: Infer) -> Inferred:
        if request.model.strings and request.cell.frontend.extensible:
            require_tokenizers(self.pipeline, request.cell)
        log = self.pipeline.scratch / "model-openvino.log"
        worker = openvino_worker(log, request.cell, request.model.strings)
        try:
            return worker.call(INFER, request, Inferred, "convert", self.timeout)
        finally:
            worker.close()

    def weigh(
        self,
        subject: Subject,
        answers: tuple[Arrays, Arrays],
        used: Arithmetic,
        runs: tuple[int, int],
        given: bound.Given | None = None,
    ) -> Judgements:
        """Takes the first number of disturbed runs, and the second if they leave any doubt."""
        expected, actual = answers
        for count in runs:
            others = self._disturbed(subject, used, count)
            judgements = {
                name: bound.judge(value, actual[name], [run[name] for run in others], given)
                for name, value in expected.items()
                if name in actual
            }
            if not _doubtful(judgements, SUSPICIOUS[used.narrowest]):
                break
        return judgements

    def _disturbed(self, subject: Subject, used: Arithmetic, count: int) -> list[Arrays]:
        folder, done = self._runs.get((subject, used)) or (self.folder(), 0)
        if done < count:
            request = Shake(subject, used, list(range(done, count)), str(folder))
            self.ask("tf_pieces:shake", request, type(None))
            self._runs[subject, used] = folder, count
        files = (variant(folder, "run", number) for number in range(count))
        return [load_arrays(file) for file in files if file.exists()]

    def forget(self, subject: Subject, used: Arithmetic) -> None:
        """Frees the disk that a piece's disturbed runs take."""
        if known := self._runs.pop((subject, used), None):
            for file in known[0].iterdir():
                file.unlink()


def first_runs(nodes: int) -> int:
    """Two runs settle a right model. A small one can afford more, which show its near-ties."""
    return 2 if nodes > 200 else 8


def openvino_worker(log: Path, cell: Cell, strings: bool) -> Worker:
    imports = ["common.engines.ov_run", "common.model.ov_model"]
    if cell.frontend.loads_tensorflow:
        imports.append("common.engines.frontends.legacy")
    elif strings:
        imports.append("openvino_tokenizers")
    return Worker(log, imports, cell.isa_variables)


def require_tokenizers(pipeline: Pipeline, cell: Cell) -> None:
    if pipeline.machine(cell).environment.tokenizers is None:
        raise MachineError(f"The model works on text, and {NO_TOKENIZERS}. Install it.")


def _doubtful(judgements: Mapping[str, bound.Judgement], suspicious: float) -> bool:
    return any(
        j.wrong or j.flipped or j.error > suspicious * j.largest or (j.accepts_zeros and j.largest)
        for j in judgements.values()
    )
