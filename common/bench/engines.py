"""One workload, checked and made ready to call on each engine."""

import functools
import importlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow as tf
import threadpoolctl
from openvino.frontend import FrontEnd

from common.core.case import Case
from common.core.cell import Cell
from common.core.loading import load_name
from common.core.program import Program
from common.core.tensors import Arrays
from common.engines import ov_ports, ov_run
from common.engines.execution import IR
from common.engines.jobs import Convert

Call = Callable[[], object]


@functools.cache
def limit_threads(threads: int) -> None:
    """Before TensorFlow's first run, after which it cannot be changed."""
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.set_visible_devices([], "GPU")
    threadpoolctl.threadpool_limits(threads)


def tensorflow_call(op_folder: Path, case: Case, operands: Arrays) -> Call:
    """As its users run it: a traced function, with Grappler on and the tensors made once."""
    builder = load_name(op_folder, "builder", "build")
    fed = {name: tf.constant(value) for name, value in operands.items() if name not in case.const}

    def graph(*tensors: Any) -> Any:
        constants = {name: tf.constant(operands[name]) for name in case.const}
        return builder(**dict(zip(fed, tensors, strict=True)), **constants, **case.attrs)

    traced = tf.function(graph, autograph=False).get_concrete_function(*fed.values())
    return functools.partial(traced, *fed.values())


@functools.cache
def _load_tokenizers() -> Callable[..., None]:
    """Gives the frontend's constructor as the tokenizers patch it, and puts the plain one back.

    They replace conversion rules, Equal's among them, which a later workload must not inherit.
    """
    with mock.patch.object(FrontEnd, "__init__", FrontEnd.__init__):
        importlib.import_module("openvino_tokenizers")
        ov_run.core.cache_clear()  # only a core made from now on can read their ops
        patched: Callable[..., None] = FrontEnd.__init__
    return patched


class OpenVino:
    """Goes through the pipeline's own stages, and keeps the time of each."""

    def __init__(self, program: Program, inputs: Arrays, cell: Cell, threads: int) -> None:
        self.setup: dict[str, float] = {}
        self._program, self._inputs = program, inputs
        on_cpu = {"INFERENCE_NUM_THREADS": threads, "ENABLE_HYPER_THREADING": True}
        strings = program.strings and cell.frontend.extensible
        rules = mock.patch.object(FrontEnd, "__init__", _load_tokenizers()) if strings else None
        folder = Path(program.path).parent
        files = (None, IR) if cell.precision.compressed else (IR, None)
        with rules or nullcontext(), self._timed("convert"):
            Convert(program, cell.frontend, str(folder), *files).run()
            self._model = ov_run.core().read_model(str(folder / IR))
        with self._timed("compile"):
            settings = on_cpu if cell.device == "CPU" else {}
            self._compiled = ov_run.compile_model(self._model, cell, NUM_STREAMS="1", **settings)
        request = self._new_request()
        with self._timed("first inference"):
            request.infer(share_outputs=True)
        views = ov_run.read(request, ov_ports.outputs_of(self._compiled, program))
        self.outputs = {name: view.copy() for name, view in views.items()}

    def new_call(self) -> Call:
        """With tensors of its own: where they lie in memory moves a time by several per cent."""
        return functools.partial(self._new_request().infer, share_outputs=True)

    def executes(self, op_type: str) -> bool:
        """Whether some layer that runs at inference came from an op of this type."""
        names = {op.friendly_name for op in self._model.get_ops() if op.get_type_name() == op_type}
        layers = (op.get_rt_info() for op in self._compiled.get_runtime_model().get_ops())
        return any(
            not op_type or names & set(layer["originalLayersNames"].astype(str).split(","))
            for layer in layers
            if layer["layerType"].astype(str)
            not in ("Const", "Constant", "Input", "Output", "Reorder")
        )

    def _new_request(self) -> Any:
        request = self._compiled.create_infer_request()
        ov_run.bind(request, ov_ports.inputs_of(self._compiled, self._program), self._inputs)
        return request

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.setup[stage] = time.perf_counter() - started
