"""The reference of any TFLite file: what its reference kernels answer, and the file's facts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from common.core.errors import InexpressibleError
from common.core.reference import Manifest, Reference
from common.core.tensors import Array, Arrays, join_runs
from common.core.tolerance import Exact, Steps
from common.tflite import file as stored
from common.tflite import in_floats, kernels, steps
from common.tflite.facts import Values, file_facts
from common.tflite.file import TfliteFile
from common.tflite.kernels import Kernels


@dataclass(frozen=True)
class Answered:
    """A file that has run on the reference kernels."""

    content: bytes
    file: TfliteFile
    runs: list[Values]

    @classmethod
    def of(cls, content: bytes, calls: Sequence[Arrays]) -> "Answered":
        """Each call has its inputs by `port_names`. Raises InexpressibleError."""
        file = TfliteFile.read(content)
        interpreter, runs = Kernels(content, keep_inner=True), list[Values]()
        inputs, outputs = stored.listed(file.main.inputs), stored.listed(file.main.outputs)
        for call in calls:
            fed = [call[name] for name in port_names(file, inputs)]
            answers = interpreter.run(fed)
            ports = zip([*inputs, *outputs], [*fed, *answers], strict=True)
            runs.append(interpreter.inner(len(file.main.tensors)) | dict(ports))
        return cls(content, file, runs)

    @property
    def inputs(self) -> Arrays:
        return self._at(stored.listed(self.file.main.inputs))

    @property
    def outputs(self) -> Arrays:
        return self._at(stored.listed(self.file.main.outputs))

    @property
    def is_quantised(self) -> bool:
        return any(map(stored.is_quantised, self.file.main.tensors))

    def reference(self, manifest: Manifest, **about: object) -> Reference:
        """Its outputs must be exact until it is given a bound. `about` adds facts of the graph."""
        manifest = msgspec.structs.replace(
            manifest,
            tflite=kernels.VERSION,
            tolerances=dict.fromkeys(self.outputs, Exact()),
            facts=file_facts(self.file, self.runs, **about),
        )
        return Reference(manifest, self.content, self.inputs, self.outputs)

    def in_steps(self, reference: Reference) -> Reference:
        """With the bound of a quantised file, and with its own arithmetic as a second truth."""
        bounds = self._by_output(steps.allowed_errors(self.content, run) for run in self.runs)
        truths = {
            name: truth
            for name, truth in self._in_floats().items()
            if truth.shape == bounds[name].shape
        }
        strays = (
            name
            for name, truth in truths.items()
            if np.any(np.abs(truth.astype(np.float64) - reference.expected[name]) > bounds[name])
        )
        notes = (f"TFLite's kernels differ from the file's own arithmetic in {x}" for x in strays)
        manifest = msgspec.structs.replace(
            reference.manifest,
            tolerances=reference.manifest.tolerances | dict.fromkeys(bounds, Steps()),
            note=next(notes, None),
        )
        return replace(reference, manifest=manifest, magnitudes=bounds, truths=truths)

    def _in_floats(self) -> Arrays:
        """Empty where an operator has no kernel for floats."""
        inputs = stored.listed(self.file.main.inputs)
        try:
            interpreter = Kernels(in_floats.rewritten(self.content, self.runs[0]))
            return self._by_output(interpreter.run([run[x] for x in inputs]) for run in self.runs)
        except InexpressibleError:
            return {}

    def _by_output(self, runs: Iterable[Sequence[Array]]) -> Arrays:
        names = port_names(self.file, stored.listed(self.file.main.outputs))
        return join_runs([dict(zip(names, map(np.asarray, run), strict=True)) for run in runs])

    def _at(self, places: list[int]) -> Arrays:
        named = list(zip(port_names(self.file, places), places, strict=True))
        return join_runs([{name: run[place] for name, place in named} for run in self.runs])


def port_names(file: TfliteFile, places: Sequence[int]) -> list[str]:
    """As a reference names its tensors: `x:0` for the file's `x`."""
    names = (stored.text_of(file.main.tensors[place].name) for place in places)
    return [name if ":" in name else f"{name}:0" for name in names]
