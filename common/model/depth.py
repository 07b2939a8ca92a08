"""OpenVINO's error along the graph. It gives no verdict, since an exposed tensor stops fusions."""

import itertools
import shutil
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from common.core.tensors import load_arrays
from common.engines.worker import StageFailedError
from common.model import costs, inner, sketch, summary
from common.model.checking import Checking
from common.model.costs import Costs
from common.model.forms import Form
from common.model.measuring import Digest, Expose, Operation
from common.model.protocol import EXPECTED
from common.model.result import Culprit, Probe

FEWEST = 3  # tensors; fewer make no plot
ALONG = 32  # tensors spread over the graph
CULPRITS = 4  # that get a tensor on each side too
CANCELLED = 1e-5  # of a usual tensor's size; a smaller one, like a normed mean, is all rounding


def choose(
    graph: Sequence[Operation], digests: Mapping[int, Digest], culprits: Sequence[Culprit]
) -> dict[int, int | None]:
    """The places to look at, each with the number of the culprit that ends there, if one does."""
    blamed = {n: sketch.places_of(graph, each.nodes) for n, each in enumerate(culprits, 1)}
    blamed = {number: own for number, own in blamed.items() if own}
    within = {place for own in blamed.values() for place in own[:-1]}  # a fusion may be at fault
    usable = [place for place in digests if graph[place].op != "input" and place not in within]
    usual = statistics.median([digests[place].largest for place in usable] or [0])
    solid = [place for place in usable if digests[place].largest >= CANCELLED * usual]
    first = itertools.islice(blamed.values(), CULPRITS)
    beside = {place for own in first for place in (*graph[own[0]].sources[:1], own[-1])}
    places = sorted({*inner.narrow_places(graph, solid, ALONG), *beside.intersection(usable)})
    ending = {own[-1]: number for number, own in blamed.items()}
    return {place: ending.get(place) for place in places}


def probe(
    checking: Checking,
    graph: Sequence[Operation],
    places: Mapping[int, int | None],
    forms: Sequence[Form],
    call: int,
) -> list[Probe]:
    if len(places) < FEWEST:
        return []
    tensors = {_output(place): str(graph[place].tensor) for place in places}
    folder = checking.engines.folder()
    try:
        spent = _costs(checking, tensors, forms, call, folder)
    except StageFailedError:
        return []
    finally:
        shutil.rmtree(folder)
    probes = []
    for place, culprit in places.items():
        name, at = _output(place), graph[place]
        errors = {
            f: summary.finite(each[name].relative) for f, each in spent.items() if name in each
        }
        probes += [Probe(at.label, at.op, place, errors, culprit)] * bool(errors)
    return probes


def _output(place: int) -> str:
    return f"layercheck_probe_{place}"


def _costs(
    checking: Checking, tensors: dict[str, str], forms: Sequence[Form], call: int, folder: Path
) -> dict[str, Costs]:
    engines, model, inputs = checking.engines, checking.model, inner.inputs_file(checking, call)
    assert model.outline is not None
    openvino, timeout = engines.pipeline.openvino, engines.timeout
    program = engines.ask(Expose(model.outline.folder, inputs, tensors, str(folder)))
    program = msgspec.structs.replace(program, strings=model.strings)
    plain, compressed = openvino.convert(program, checking.request.cell, folder, timeout)
    expected, spent = load_arrays(folder / EXPECTED), {}
    for form in forms:
        ir = compressed if form.cell.precision.compressed else plain
        run = openvino.execute(program, [Path(inputs)], form.cell, folder, timeout, ir=ir)
        if not run.failure:
            spent[form.name] = costs.between([(expected, run.outputs(0))])
    return spent
