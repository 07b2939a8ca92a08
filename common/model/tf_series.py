"""The calls that both engines make: the user's, and as many more as the evidence needs."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import Arrays, is_float, load_arrays, save_arrays
from common.graph.tf_flat import state_in
from common.model import samples, tf_generate
from common.model.feeding import Feeding
from common.model.protocol import DATA, EXPECTED, FEWEST_VALUES, INPUTS, IR_INPUTS, call_folder
from common.model.result import CallMade
from common.model.tf_generate import Attempt, Uses
from common.model.tf_load import gist
from common.model.weighing import PLAINLY, plainly_differs

FEWEST_WITH_STATE = 3  # calls; the first shows no state, and the second only one update
ENOUGH_VALUES = 256  # of an output that is not a float, where calls are cheap
MOST_ADDED = 64  # calls, for such an output
MOST_PROBES = 8  # calls, for an output that has not moved yet


@dataclass
class Series:
    """Has TensorFlow answer each call as it is added, and saves both in a folder."""

    scratch: Path
    run: Callable[[Arrays], Arrays]
    restart: Callable[[], None] | None  # for a model that writes state, and holds it itself
    exempt: Collection[str]  # outputs that no data can say more of
    feeding: Feeding
    state: Arrays = field(default_factory=dict)  # of a flat graph, which is handed it in each call
    least_move: float = PLAINLY  # of its largest value; an output that moves less is still mute
    folders: list[Path] = field(default_factory=list)
    calls: list[CallMade] = field(default_factory=list)
    refusal: str = ""  # TensorFlow's first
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
        """Raises what TensorFlow does."""
        inputs = self.feeding.for_tensorflow(data)
        self._keep(data, inputs, self.run(inputs | self.state), sample)

    def offer(self, data: Arrays, finite: bool = True, must_move: bool = False) -> bool:
        """Adds a generated call, unless TensorFlow refuses it or it would show nothing."""
        inputs = self.feeding.for_tensorflow(data)
        try:
            outputs = self.run(inputs | self.state)
        except (tf.errors.OpError, ValueError) as error:
            self.refusal = self.refusal or gist(error)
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


def add_given(series: Series, files: Sequence[str], read: Callable[[Path], list[Arrays]]) -> None:
    """A model that writes state gets them again, until it has had a few calls."""
    fewest = FEWEST_WITH_STATE if series.restart else 0
    for number, file in enumerate(map(Path, itertools.cycle(files))):
        if number >= len(files) and len(series.calls) >= fewest:
            return
        calls = read(file)
        if len(series.calls) + len(calls) > samples.MAX_SAMPLES:
            raise UsageError(f"The data holds over {samples.MAX_SAMPLES} calls. Give less of it.")
        for place, data in enumerate(calls):
            try:
                series.add(data, file.name + f"[{place}]" * (len(calls) > 1))
            except tf.errors.OpError as error:
                raise UsageError(
                    f"TensorFlow itself refuses {file}: {gist(error)} "
                    "Give data that the model accepts."
                ) from None


def add_like_given(series: Series, ports: Sequence[Port], uses: Uses, rng: Any) -> None:
    """Only where the user's own samples leave an output's evidence thin."""
    given = itertools.cycle(list(series.folders))

    def draws() -> Iterator[Arrays]:
        while ports:
            yield tf_generate.another(series.data_of(next(given)), ports, uses, rng)

    _probe(series, draws())
    _fill(series, draws(), FEWEST_VALUES)


def add_generated(series: Series, ports: Sequence[Port], uses: Uses, rng: Any) -> None:
    def draw(attempt: Attempt) -> Arrays:
        return tf_generate.generate(ports, attempt, uses, rng)

    usual = _add_first(series, ports, draw)
    for choices in tf_generate.other_sizes(usual, ports) if ports or series.restart else ():
        any(series.offer(draw(attempt)) for attempt in choices)
    if not ports:
        return
    if any(port.dtype.startswith(("float", "bfloat")) for port in ports):
        for scale in tf_generate.OTHER_SCALES:
            if series.mute and series.offer(draw(replace(usual, scale=scale)), must_move=True):
                usual = replace(usual, scale=scale)
    _probe(series, map(draw, itertools.repeat(usual)))
    # Wider data reaches the classes that win only rarely.
    many = tf_generate.with_many_rows(usual, ports)
    wide = itertools.cycle([many, replace(many, stretch=4)])
    enough = ENOUGH_VALUES if tf_generate.are_small(ports) else FEWEST_VALUES
    if many != usual and series.lacks_values(enough):
        for attempt in itertools.islice(wide, 2):
            series.offer(draw(attempt))
    _fill(series, map(draw, wide), enough)


def _add_first(series: Series, ports: Sequence[Port], draw: Callable[[Attempt], Arrays]) -> Attempt:
    """The first inputs that give finite outputs, or else the first that give any."""
    for finite in (True, False):
        for attempt in tf_generate.attempts(ports):
            if series.offer(draw(attempt), finite):
                return attempt
    raise UsageError(
        f"TensorFlow refuses every generated input: {series.refusal} Give real data with --input, "
        f"or sizes with --shape. The model takes {'; '.join(map(str, ports)) or 'no input'}."
    )


def _probe(series: Series, draws: Iterable[Arrays]) -> None:
    """Until each output has moved. One more call is kept even so, to show a slighter movement."""
    for inputs in itertools.islice(draws, MOST_PROBES if series.mute else 0):
        series.offer(inputs, must_move=len(series.calls) > 1)
        if not series.mute:
            return


def _fill(series: Series, draws: Iterable[Arrays], wanted: int) -> None:
    for inputs in itertools.islice(draws, MOST_ADDED if series.lacks_values(wanted) else 0):
        series.offer(inputs)
        if not series.lacks_values(wanted):
            return


def are_finite(outputs: Arrays) -> bool:
    return all(np.isfinite(value).all() for value in outputs.values() if is_float(value))
