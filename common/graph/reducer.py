"""Cuts a graph down to the smallest piece that still fails.

It knows nothing of engines. A piece is a list of nodes, and the caller's `fails` runs one with
recorded values in place of the nodes that were left out.
"""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence

Piece = tuple[str, ...]
Fails = Callable[[Piece], bool]


def reduce(nodes: Sequence[str], sources: Mapping[str, Collection[str]], fails: Fails) -> Piece:
    """`nodes` fail together, and each comes after its `sources`.

    The result fails too, and stops failing when any one of its nodes is left out.
    """
    fails = functools.cache(fails)
    head = _shortest_head(_failing_stretch(tuple(nodes), fails), fails)
    return _without_spare_nodes(_nearest_to_last(head, sources, fails), fails)


def _failing_stretch(nodes: Piece, fails: Fails) -> Piece:
    """Tries ever smaller first halves, which together cost no more than the whole did.

    Where one passes, the fault is taken to be in the other. That misses nodes that fail only
    together, so the result is the last stretch that was seen to fail.
    """
    seen = stretch = nodes
    while len(stretch) > 1:
        first, second = stretch[: len(stretch) // 2], stretch[len(stretch) // 2 :]
        seen, stretch = (first, first) if fails(first) else (seen, second)
    return stretch if fails(stretch) else seen


def _shortest_head(nodes: Piece, fails: Fails) -> Piece:
    passing, failing = 0, len(nodes)
    while failing - passing > 1:
        middle = (passing + failing) // 2
        if fails(nodes[:middle]):
            failing = middle
        else:
            passing = middle
    return nodes[:failing]


def _nearest_to_last(head: Piece, sources: Mapping[str, Collection[str]], fails: Fails) -> Piece:
    """The last node made the head fail, so try it alone, and then with ever more of its sources."""
    near, depth = {head[-1]}, 1
    while not fails(piece := tuple(node for node in head if node in near)):
        for _ in range(depth):
            near.update(*(sources.get(node, ()) for node in list(near)))
        if len(near.intersection(head)) == len(piece):  # it takes a node that is no ancestor
            return head
        depth *= 2
    return piece


def _without_spare_nodes(piece: Piece, fails: Fails) -> Piece:
    size = max(1, len(piece) // 2)
    while True:
        before, start = len(piece), 0
        while start < len(piece):
            rest = piece[:start] + piece[start + size :]
            if rest and fails(rest):
                piece = rest
            else:
                start += size
        if size == 1 and len(piece) == before:
            return piece
        size = max(1, size // 2)
