"""The workers of one check, and the disturbed runs that have been made."""

import importlib.util
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from common.blame.packer import Packer
from common.core.arithmetic import Arithmetic
from common.core.errors import MachineError
from common.core.tensors import Arrays, load_arrays
from common.engines.pipeline import Pipeline
from common.engines.protocol import Job
from common.engines.worker import Worker, tensorflow_worker
from common.model.protocol import Shake, Subject, variant
from common.model.source import ModelFile

T = TypeVar("T")

TENSORFLOW_SECONDS = 1800

_IMPORTS = ["common.model.tf_model", "common.model.tf_pieces"]
_TFLITE_IMPORTS = ["common.model.tflite.loading", "common.model.tflite.pieces"]


class Engines:
    def __init__(self, pipeline: Pipeline, timeout: float) -> None:
        self.pipeline, self.timeout = pipeline, timeout
        self.packer = Packer(pipeline)
        self.onednn = False
        self._tensorflow: Worker | None = None
        self._tflite = Worker(pipeline.scratch / "model-tflite.log", _TFLITE_IMPORTS)
        self._for_tflite = False
        self._runs: dict[tuple[Subject, Arithmetic], tuple[Path, int]] = {}
        self._meanwhile: Future[None] | None = None

    def close(self) -> None:
        """Each worker starts again when it is next asked."""
        self._meanwhile = None
        for worker in filter(None, (self._tensorflow, self._tflite)):
            worker.close()
        self.pipeline.openvino.close()

    def start_for(self, source: ModelFile) -> None:
        """Chooses who gives the right answers. It returns at once, while that worker starts."""
        self._catch_up()
        self._for_tflite = source.is_tflite
        if source.is_tflite and importlib.util.find_spec("ai_edge_litert") is None:
            raise MachineError("LiteRT gives the right answers. Run: pip install ai-edge-litert")
        self._answering.start()

    def allow_onednn(self, allowed: bool = True) -> None:
        """TensorFlow's own CPU kernels refuse channels-first data."""
        if allowed != self.onednn:
            self._meanwhile = None
            if self._tensorflow:
                self._tensorflow.close()
            self._tensorflow, self.onednn = None, allowed

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.pipeline.scratch))

    def ask(self, job: Job[T], seconds: float = TENSORFLOW_SECONDS) -> T:
        """Runs the job in TensorFlow's worker, or in TFLite's if the model is a .tflite."""
        self._catch_up()
        return self._answering.do(job, "reference", seconds)

    def disturb_meanwhile(self, subject: Subject, count: int) -> None:
        """Begins the first runs in float32, and returns at once."""
        self._catch_up()
        self._runs[subject, Arithmetic()] = (folder := self.folder()), count
        job = Shake(subject, Arithmetic(), list(range(count)), str(folder))
        thread = ThreadPoolExecutor(1)
        self._meanwhile = thread.submit(self._answering.do, job, "reference", TENSORFLOW_SECONDS)
        thread.shutdown(wait=False)

    def disturbed(
        self, subject: Subject, used: Arithmetic, earlier: Sequence[str] = ()
    ) -> Callable[[int], list[Arrays]]:
        """A function from a number to that many runs. State comes from the `earlier` samples'."""
        used = Arithmetic(computed=used.computed, compressed=min(used.compressed, 1))

        def runs(count: int) -> list[Arrays]:
            self._catch_up()
            before = None
            for sample in earlier:
                before = self._make(Subject(subject.graph, sample), used, count, before)
            folder = self._make(subject, used, count, before)
            files = (variant(folder, "run", number) for number in range(count))
            return [load_arrays(file) for file in files if file.exists()]

        return runs

    def forget(self, subject: Subject) -> None:
        """Frees the disk that a piece's disturbed runs take."""
        for key in [key for key in self._runs if key[0] == subject]:
            shutil.rmtree(self._runs.pop(key)[0])

    @property
    def _answering(self) -> Worker:
        if self._for_tflite:
            return self._tflite
        if self._tensorflow is None:
            log = self.pipeline.scratch / "model-tensorflow.log"
            self._tensorflow = tensorflow_worker(log, _IMPORTS, onednn=self.onednn)
        return self._tensorflow

    def _make(self, subject: Subject, used: Arithmetic, count: int, before: Path | None) -> Path:
        folder, done = self._runs.get((subject, used)) or (self.folder(), 0)
        if done < count:
            numbers = list(range(done, count))
            self.ask(Shake(subject, used, numbers, str(folder), str(before) if before else None))
        self._runs[subject, used] = folder, max(done, count)
        return folder

    def _catch_up(self) -> None:
        pending, self._meanwhile = self._meanwhile, None
        if pending:
            pending.result()
