"""From a reference to a verdict: its graph goes to the runner, and the answers to the judge."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from common.core.cell import Cell
from common.core.environment import Machine
from common.core.errors import UsageError
from common.core.layout import package_folder
from common.core.port import Port
from common.core.program import Program
from common.core.reference import Reference
from common.core.tensors import join_runs, save_arrays, split_runs
from common.core.verdict import Verdict
from common.engines.outcome import Outcome
from common.engines.references.writer import ReferenceWriter
from common.engines.runner import NO_TOKENIZERS, Runner
from common.engines.scratch import emptied
from common.engines.shared_work import SharedWork
from common.judge.compare import Explain


class Pipeline:
    """Owns both engines' workers, and a scratch folder."""

    def __init__(self, shared: SharedWork | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="layercheck-")
        self.scratch = Path(self._scratch.name)
        self.tensorflow = ReferenceWriter(self.scratch)
        self.openvino = Runner(self.scratch, shared or SharedWork())

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.tensorflow.close()
        self.openvino.close()
        self._scratch.cleanup()

    def machine(self, cell: Cell) -> Machine:
        return self.openvino.machine(cell)

    def run(
        self,
        reference: Reference,
        cell: Cell,
        timeout: float,
        *,
        ops_folder: Path | None = None,
        explain: Explain | None = None,
        foreign: bool = False,
        inspect: bool = False,
    ) -> Outcome:
        environment, about = self.machine(cell).environment, reference.manifest
        if cell.frontend.reads_tflite != bool(about.tflite):
            raise UsageError(
                f"The {cell.frontend} frontend cannot read a {about.graph_file}. Drop --frontend."
            )
        started, folder = time.monotonic(), emptied(self.scratch / "run")
        program = write_program(reference, folder, ops_folder, foreign)
        notes = (about.note,) if about.note else ()
        verdict = Verdict(about.id, about.op, "skipped", dtype=about.dtype, warnings=notes)
        outcome = Outcome(verdict, reference, program, cell, environment)
        if self.openvino.lacks_tokenizers(program.strings, cell):
            return outcome.amended(message=NO_TOKENIZERS)
        calls = write_calls(reference, folder)
        execution = self.openvino.execute(program, calls, cell, folder, timeout, inspect)
        if execution.failure:
            outcome = outcome.with_findings([execution.failure])
        else:
            actual = join_runs([execution.outputs(call) for call in range(len(calls))])
            outcome = replace(outcome, arithmetic=execution.arithmetic, layers=execution.layers)
            outcome = outcome.answered(actual, ops_folder, explain)
        return outcome.amended(seconds=round(time.monotonic() - started, 3))


def write_program(
    reference: Reference, folder: Path, ops_folder: Path | None, foreign: bool = False
) -> Program:
    about = reference.manifest
    (folder / about.graph_file).write_bytes(reference.graph)
    inputs, outputs = (
        [Port.holding(*item) for item in split_runs(arrays)[0].items()]
        for arrays in (reference.inputs, reference.expected)
    )
    extension = ops_folder and about.extension and package_folder(ops_folder, about.extension)
    return Program(
        name=about.id,
        path=str(folder / about.graph_file),
        inputs=inputs,
        outputs=outputs,
        strings=about.strings,
        input_names=about.input_names,
        input_shapes=about.input_shapes,
        extension=str(extension) if extension else None,
        repaired=about.repaired,
        foreign=foreign,
    )


def write_calls(reference: Reference, folder: Path) -> list[Path]:
    files = []
    for call, inputs in enumerate(split_runs(reference.inputs)):
        files.append(folder / f"inputs-{call}.npz")
        save_arrays(files[-1], inputs)
    return files
