"""In a worker: the calls that both engines make. The user's, and as many as the evidence needs."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import Array, Arrays
from common.model import generate, ranges, samples
from common.model.generate import Attempt, Uses
from common.model.protocol import FEWEST_VALUES, Load
from common.model.sample_files import is_image
from common.model.series import RefusedDataError, Series

FEWEST_WITH_STATE = 3  # calls; the first shows no state, and the second only one update
ENOUGH_VALUES = 256  # of an output that is not a float, where calls are cheap
MOST_ADDED = 64  # calls, for such an output
MOST_PROBES = 8  # calls, for an output that has not moved yet


def add(series: Series, request: Load, uses: Uses) -> list[str]:
    """Returns notes on how the data was made."""
    feeding, files = series.feeding, request.data
    rng, ports = np.random.default_rng(request.seed), feeding.data_ports
    raw = {n: ranges.of_data(request.preparation, uses.ranges.get(n)) for n in feeding.prepared}
    calibrated = {name: ends for name, ends in uses.calibrated.items() if name not in raw}
    uses = replace(uses, ranges={**uses.ranges, **raw}, calibrated=calibrated)
    if files:
        taker, size = "the IR" if request.ir_inputs else "the model", request.image_size
        _add_given(series, files, lambda file: samples.read(file, ports, size, taker))
        if request.more_calls:
            _add_like_given(series, ports, uses, rng)
    else:
        _add_generated(series, ports, uses, rng)
    first = series.data_of(series.folders[0])
    scaled = [name for name in (*uses.ranges, *calibrated) if name in first and not files]
    notes = [_about_range(name, first[name]) for name in scaled]
    if any(is_image(Path(file)) for file in files):
        notes.append(_about_images(ports[0], first[ports[0].name], request))
    return notes + feeding.notes()


def _add_given(series: Series, files: Sequence[str], read: Callable[[Path], list[Arrays]]) -> None:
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
            except RefusedDataError as error:
                raise UsageError(
                    f"{series.engine} itself refuses {file}: {error} "
                    "Give data that the model accepts."
                ) from None


def _add_like_given(series: Series, ports: Sequence[Port], uses: Uses, rng: Any) -> None:
    """Only where the user's own samples leave an output's evidence thin."""
    given = itertools.cycle(list(series.folders))

    def draws() -> Iterator[Arrays]:
        while ports:
            yield generate.another(series.data_of(next(given)), ports, uses, rng)

    _probe(series, draws())
    _fill(series, draws(), FEWEST_VALUES)


def _add_generated(series: Series, ports: Sequence[Port], uses: Uses, rng: Any) -> None:
    def draw(attempt: Attempt) -> Arrays:
        return generate.generate(ports, attempt, uses, rng)

    usual = _add_first(series, ports, draw)
    for choices in generate.other_sizes(usual, ports) if ports or series.restart else ():
        any(series.offer(draw(attempt)) for attempt in choices)
    if not ports:
        return
    if any(port.dtype.startswith(("float", "bfloat")) for port in ports):
        for scale in generate.OTHER_SCALES:
            if series.mute and series.offer(draw(replace(usual, scale=scale)), must_move=True):
                usual = replace(usual, scale=scale)
    _probe(series, map(draw, itertools.repeat(usual)))
    # Wider data reaches the classes that win only rarely.
    many = generate.with_many_rows(usual, ports)
    wide = itertools.cycle([many, replace(many, stretch=4)])
    enough = ENOUGH_VALUES if generate.are_small(ports) else FEWEST_VALUES
    if many != usual and series.lacks_values(enough):
        for attempt in itertools.islice(wide, 2):
            series.offer(draw(attempt))
    _fill(series, map(draw, wide), enough)


def _add_first(series: Series, ports: Sequence[Port], draw: Callable[[Attempt], Arrays]) -> Attempt:
    """The first inputs that give finite outputs, or else the first that give any."""
    for finite in (True, False):
        for attempt in generate.attempts(ports):
            if series.offer(draw(attempt), finite):
                return attempt
    raise UsageError(
        f"{series.engine} refuses every generated input: {series.refusal} Give real data with "
        f"--input, or sizes with --shape. "
        f"The model takes {'; '.join(map(str, ports)) or 'no input'}."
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


def _about_images(port: Port, first: Array, request: Load) -> str:
    unscaled = port.dtype.startswith("float") and not request.preparation.shifts
    return (
        f"Images were read with values from 0 to 255, the first as {list(first.shape)}."
        + " --mean and --scale give the model another range." * unscaled
    )


def _about_range(name: str, values: Array) -> str:
    low, high = (float(x) for x in (values.min(), values.max())) if values.size else (0, 0)
    return f"{name} was generated from {low:.3g} to {high:.3g}, going by how the model scales it."
