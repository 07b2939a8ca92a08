"""Which ops to put beside which: the kinds of neighbourhood that rewrites look for."""

import functools
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from common.explore.graphs.protocol import Member

MAX_STEPS = 8

# Weights for TensorFlow's ops, and for tags, whose packages share theirs. `*` is every package.
# fmt: off
GROUPS: dict[str, dict[str, float]] = {
    "any": {"*": 4, "models": 4, "shape": 4, "reduction": 1.5, "arithmetic": 1, "indexing": 0.5},
    "permute": {"Transpose": 1},
    "regroup": {"Reshape": 3, "ExpandDims": 2, "Squeeze": 2, "BroadcastTo": 1},
    "move": {"shape": 8, "indexing": 1, "Transpose": 1, "Reshape": 1, "StridedSlice": 1},
    "pick": {"GatherV2": 3, "StridedSlice": 3, "Slice": 1, "Split": 2, "indexing": 1},
    "convert": {"Cast": 1},
    "measure": {"Shape": 1},
    "find": {"search": 1},
    "quantise": {"quantisation": 1},
    "filter": {"Conv2D": 3, "conv": 1},
    "window": {"pooling": 1, "MaxPool": 1, "AvgPool": 1},
    "split": {"Split": 3, "Unpack": 1},
    "concat": {"ConcatV2": 1},
    "block": {"SpaceToBatchND": 1, "BatchToSpaceND": 1},
    "prepare": {"Pad": 4, "Mul": 3, "AddV2": 1, "Transpose": 2, "quantisation": 1, "shape": 2},
    "layer": {"conv": 4, "Conv2D": 2, "MatMul": 5, "pooling": 3, "quantisation": 2,
              "normalisation": 1, "image": 1},
    "scale": {"Mul": 6, "AddV2": 4, "Sub": 2, "RealDiv": 2, "Maximum": 1.5, "Minimum": 1.5,
              "Pow": 1, "Neg": 1, "arithmetic": 2},
    "limit": {"Maximum": 2, "Minimum": 2, "ClipByValue": 1, "Relu": 1, "Relu6": 1,
              "quantisation": 3},
    "flip": {"Neg": 3, "Mul": 1, "Sub": 1},
    "curve": {"Relu": 4, "Exp": 4, "Sigmoid": 2, "Tanh": 1, "Sqrt": 1, "Square": 1, "Abs": 1,
              "Log": 1, "activation": 3, "math": 2},
    "square": {"Square": 1, "Pow": 1},
    "shift": {"AddV2": 3, "Maximum": 1},
    "root": {"Rsqrt": 1, "Sqrt": 1},
    "gate": {"Sigmoid": 3, "Relu6": 2, "Tanh": 1, "Exp": 1, "Relu": 1},
    "apply": {"Mul": 2, "RealDiv": 1},
    "total": {"Sum": 1, "Mean": 1},
    "reduce": {"Sum": 4, "Mean": 2, "Max": 1, "reduction": 1},
    "join": {"AddV2": 4, "Mul": 3, "RealDiv": 3, "Sub": 2, "Maximum": 2, "Minimum": 1,
             "arithmetic": 1},
    "merge": {"ConcatV2": 4, "AddV2": 2, "Mul": 1, "MatMul": 2, "Pack": 1, "arithmetic": 1,
              "logic": 2},
}
# fmt: on
JOINING = ("join", "merge", "concat", "apply")  # these read two of the graph's values

# Each word is an op from a group, which reads the last result. `a|b` is either, and `a?` is there
# half of the time. `again` is the motif's first op once more, and `kin` one of its family.
# `back` returns to where the motif began, or to its `fork`, and a join reads what was left.
MOTIFS = {
    "permute any permute?": 10,
    "any permute": 4,
    "permute scale|curve any": 2,
    "permute back permute merge|join permute?": 2,
    "regroup any|reduce regroup?": 4,
    "any|reduce regroup": 3,
    "regroup permute regroup": 2,
    "move move move?": 6,
    "any again": 5,
    "any kin": 4,
    "any back again merge?": 4,
    "move|pick merge": 3,
    "merge reduce|move|pick": 4,
    "regroup|permute pick": 3,
    "pick permute|layer": 5,
    "split? concat pick|curve concat?": 6,
    "measure scale curve|any": 1,
    "convert any|reduce|find": 3,
    "quantise window|pick|limit|convert|any scale?": 5,
    "reduce|layer quantise": 2,
    "scale|curve? prepare|pick filter window? curve|any?": 8,
    "any|limit convert": 3,
    "reduce reduce": 3,
    "reduce scale|limit|permute|regroup": 6,
    "limit limit": 3,
    "block filter|layer block|permute?": 4,
    "layer layer curve?": 6,
    "scale|curve|limit|regroup limit scale?": 5,
    "prepare layer scale?": 8,
    "layer scale scale|curve? scale|curve?": 8,
    "layer any|move": 5,
    "scale scale scale|curve?": 5,
    "curve scale|shift? curve|scale": 5,
    "scale? curve|scale scale? join": 8,
    "curve fork reduce join": 8,
    "curve? reduce scale? curve? join": 4,
    "square total shift root apply scale?": 8,
    "scale|shift gate scale? apply?": 6,
    "curve back flip again scale join": 8,
    "any any any?": 4,
}


@dataclass(frozen=True)
class Move:
    """One op to add."""

    member: Member
    joins: bool = False
    forks: bool = False  # it reads the value that a later move may go back to
    back: bool = False


def plan(members: tuple[Member, ...], rng: random.Random) -> list[Move]:
    """One motif, or several in a row."""
    motifs = rng.choices(list(MOTIFS), list(MOTIFS.values()), k=rng.choice([1, 1, 2, 2, 3]))
    return [move for motif in motifs for move in _moves(motif, members, rng)][:MAX_STEPS]


def _moves(motif: str, members: tuple[Member, ...], rng: random.Random) -> Iterator[Move]:
    first, before = None, "fork"
    for term in motif.split():
        if term.endswith("?") and rng.random() < 0.5:
            continue
        word = rng.choice(term.rstrip("?").split("|"))
        if word not in ("fork", "back"):
            if first and word == "again":
                member = first
            elif first and word == "kin":
                member = rng.choice([m for m in members if m.tags[:1] == first.tags[:1]])
            else:
                member = rng.choices(members, _weights(word, members))[0]
            first = first or member
            yield Move(member, word in JOINING, before == "fork", before == "back")
        before = word


@functools.cache
def _weights(group: str, members: tuple[Member, ...]) -> list[float]:
    """Where no member is in the group, any will do."""
    terms = [[t for t in ("*", *m.ops, *m.tags) if t in GROUPS[group]] for m in members]
    sharing = Counter(term for own in terms for term in own)
    weights = [sum(GROUPS[group][term] / sharing[term] for term in own) for own in terms]
    return weights if any(weights) else [1.0] * len(members)
