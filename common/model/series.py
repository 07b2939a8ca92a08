"""In a worker: the calls that have been answered, each in a folder, and what they show so far."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from common.core.tensors import Arrays, is_float, load_arrays, save_arrays
from common.graph.outline import state_in
from common.judge import movement
from common.model.feeding import Feeding
from common.model.protocol import DATA, EXPECTED, INPUTS, IR_INPUTS, call_folder
from common.model.result import CallMade
from common.model.weighing import PLAINLY, plainly_differs


class RefusedDataError(Exception):
    """The engine that gives the right answers does not take a call. This says why."""


@dataclass
class Series:
    """Has TensorFlow or TFLite answer each call as it is added, and saves both in a folder."""

    engine: str
    scratch: Path
    run: Callable[[Arrays], Arrays]  # raises RefusedDataError
    restart: Callable[[], None] | None  # for a model that writes state, and holds it itself
    exempt: Collection[str]  # outputs that no data can say more of
    feeding: Feeding
    state: Arrays = field(default_factory=dict)  # of a flat graph, which is handed it in each call
    least_move: float = PLAINLY  # of its largest value; an output that moves less is still mute
    folders: list[Path] = field(default_factory=list)
    calls: list[CallMade] = field(default_factory=list)
    refusal: str = ""  # the engine's first
    _first: Arrays = field(default_factory=dict)
    _moved: set[str] = field(default_factory=set)
    _values: dict[str, int] = field(default_factory=dict)  # of the outputs that are not floats
    _all_finite: bool = True

    @property
    def mute(self) -> set[str]:
        return self._first.keys() - self._moved - set(self.exempt)

    def lacks_values(self, wanted: int) -> bool:
        return any(n < wanted for name, n in self._values.items() if name not in self.exempt)

    def data_of(self, folder: Path) -> Arrays:
        return load_arrays(folder / (DATA if (folder / DATA).exists() else INPUTS))

    def follow(self, folders: Sequence[Path]) -> None:
        """Goes on from these earlier calls of the same flat graph."""
        for folder in folders:
            self._note(load_arrays(folder / EXPECTED))
        if state_in(last := load_arrays(folders[-1] / INPUTS)):
            self.state = state_in(self.run(last))

    def add(self, data: Arrays, sample: str | None) -> None:
        """Raises RefusedDataError."""
        inputs = self.feeding.for_tensorflow(data)
        self._keep(data, inputs, self.run(inputs | self.state), sample)

    def offer(self, data: Arrays, finite: bool = True, must_move: bool = False) -> bool:
        """Adds a generated call, unless the engine refuses it or it would show nothing."""
        inputs = self.feeding.for_tensorflow(data)
        try:
            outputs = self.run(inputs | self.state)
        except RefusedDataError as error:
            self.refusal = self.refusal or str(error)
        else:
            sound = not (finite and self._all_finite) or are_finite(outputs)
            if sound and not (must_move and self.mute.isdisjoint(self._moving(outputs))):
                self._keep(data, inputs, outputs, None)
                return True
        if self.restart:  # the call may have left its mark
            self.restart()
            for folder in self.folders:
                self.run(load_arrays(folder / INPUTS))
        return False

    def is_repeated_by(
        self, run_flat: Callable[[Arrays], Arrays], state: Arrays, random: Collection[str]
    ) -> bool:
        """Whether the flat form of the model gives the same answers, from this first state.

        On the way, each call's inputs gain the state that it begins with.
        """
        for folder in self.folders[: None if self.restart else 1]:
            inputs = load_arrays(folder / INPUTS) | state
            try:
                outputs = run_flat(inputs)
            except RefusedDataError:
                return False
            # The same kernels run, so only a sum that threads share out may differ.
            for name, value in load_arrays(folder / EXPECTED).items():
                if name not in random and not movement.within(outputs[name], value, 1e-5):
                    return False
            if state:
                save_arrays(folder / INPUTS, inputs)
                state = state_in(outputs)
        return True

    def _moving(self, outputs: Arrays) -> set[str]:
        return {
            name
            for name, first in self._first.items()
            if plainly_differs(first, outputs[name], self.least_move)
        }

    def _keep(self, data: Arrays, inputs: Arrays, outputs: Arrays, sample: str | None) -> None:
        folder = call_folder(self.scratch, len(self.folders))
        folder.mkdir(parents=True)
        save_arrays(folder / INPUTS, inputs | self.state)
        self.state = state_in(outputs)
        outputs = {name: value for name, value in outputs.items() if name not in self.state}
        save_arrays(folder / EXPECTED, outputs)
        if any(inputs[name] is not data[name] for name in data):
            save_arrays(folder / DATA, data)
        if self.feeding.differs:
            save_arrays(folder / IR_INPUTS, self.feeding.for_ir(data, inputs))
        self.folders.append(folder)
        self.calls.append(CallMade.of(sample, inputs))
        self._note(outputs)

    def _note(self, outputs: Arrays) -> None:
        self._moved |= self._moving(outputs)
        self._all_finite &= are_finite(outputs)
        for name, value in outputs.items():
            if name not in self._first or not self._first[name].size:
                self._first[name] = value
            if not is_float(value):
                self._values[name] = self._values.get(name, 0) + value.size


def are_finite(outputs: Arrays) -> bool:
    return all(np.isfinite(value).all() for value in outputs.values() if is_float(value))
