"""The workers of one check, and how an answer of OpenVINO's is weighed with TensorFlow's help."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from common.core.arithmetic import Arithmetic
from common.core.tensors import Arrays, load_arrays
from common.engines.pipeline import Pipeline
from common.engines.protocol import Job
from common.engines.worker import tensorflow_worker
from common.judge import movement
from common.model.protocol import Shake, Subject, variant

T = TypeVar("T")

TENSORFLOW_SECONDS = 1800
ALL_RUNS = 16  # each flips a near-tie about every other time
SUSPICIOUS = {"f32": 1e-4, "f16": 5e-2, "bf16": 1e-1}  # an error, as a share of the largest value

_IMPORTS = ["common.model.tf_model", "common.model.tf_pieces"]

Judgements = dict[str, movement.Judgement]


class Engines:
    def __init__(self, pipeline: Pipeline, timeout: float) -> None:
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
        self._tensorflow = tensorflow_worker(log, _IMPORTS, onednn=True)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.pipeline.scratch))

    def ask(self, job: Job[T]) -> T:
        """Of TensorFlow."""
        return self._tensorflow.do(job, "reference", TENSORFLOW_SECONDS)

    def weigh(
        self,
        subject: Subject,
        answers: tuple[Arrays, Arrays],
        used: Arithmetic,
        runs: tuple[int, int],
        given: movement.Given | None = None,
    ) -> Judgements:
        """Takes the first number of disturbed runs, and the second if they leave any doubt."""
        expected, actual = answers
        for count in runs:
            others = self._disturbed(subject, used, count)
            judgements = {
                name: movement.judge(
                    name, value, actual[name], [run[name] for run in others], used, given
                )
                for name, value in expected.items()
                if name in actual
            }
            if not _doubtful(judgements, SUSPICIOUS[used.narrowest]):
                break
        return judgements

    def _disturbed(self, subject: Subject, used: Arithmetic, count: int) -> list[Arrays]:
        folder, done = self._runs.get((subject, used)) or (self.folder(), 0)
        if done < count:
            self.ask(Shake(subject, used, list(range(done, count)), str(folder)))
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


def _doubtful(judgements: Mapping[str, movement.Judgement], suspicious: float) -> bool:
    return any(
        j.wrong or j.flipped or j.error > suspicious * j.largest or (j.accepts_zeros and j.largest)
        for j in judgements.values()
    )
