"""A model's graph in a few dozen boxes, however large it is. Culprits get boxes of their own."""

import itertools
from collections import Counter
from collections.abc import Sequence

from common.model import inner
from common.model.measuring import Operation
from common.model.result import Box, Culprit

STRETCHES = 24
MOST_SET_APART = 18  # ops, of culprits and beside them; each adds two boxes at most
MOST_OPS = 4  # named in a box
MOST_SOURCES = 8  # of a box


def draw(graph: Sequence[Operation], culprits: Sequence[Culprit]) -> list[Box]:
    marked = [places_of(graph, [*culprit.nodes, *culprit.also]) for culprit in culprits]
    ends = set(inner.narrow_places(graph, range(len(graph)), STRETCHES))
    for place in _set_apart(graph, marked):
        ends |= {place - 1, place}
    edges = [0, *sorted(end + 1 for end in ends if end >= 0)]
    stretches = list(itertools.starmap(range, itertools.pairwise(edges)))
    box_of = {place: number for number, stretch in enumerate(stretches) for place in stretch}
    boxes = []
    for number, stretch in enumerate(stretches):
        own = graph[stretch.start : stretch.stop]
        sources = {box_of[source] for each in own for source in each.sources} - {number}
        boxes.append(
            Box(
                first=own[0].label,
                last=own[-1].label,
                size=len(own),
                ops=[op for op, _ in Counter(each.op for each in own).most_common(MOST_OPS)],
                sources=sorted(sources)[-MOST_SOURCES:],
                culprits=[n for n, at in enumerate(marked, 1) if any(p in stretch for p in at)],
            )
        )
    return boxes


def places_of(graph: Sequence[Operation], labels: Sequence[str]) -> list[int]:
    """A node within a loop or a branch is at the place of that, whose name begins its own."""
    places = {each.label: place for place, each in enumerate(graph)}
    found = set()
    for label in labels:
        while label and label not in places:
            label = label.rpartition("/")[0]
        found |= {places[label]} if label else set()
    return sorted(found)


def _set_apart(graph: Sequence[Operation], marked: Sequence[Sequence[int]]) -> list[int]:
    """The culprits' own ops, and while there is room the inputs, and what feeds and reads them."""
    own = [place for row in itertools.zip_longest(*marked) for place in row if place is not None]
    inputs = [place for place, each in enumerate(graph) if each.op == "input"]
    before = [source for place in own for source in graph[place].sources]
    after = [place for place, each in enumerate(graph) if not set(each.sources).isdisjoint(own)]
    return list(dict.fromkeys([*own, *inputs[:3], *before, *after]))[:MOST_SET_APART]
