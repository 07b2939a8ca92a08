"""In TensorFlow's worker: grows a graph one op at a time, and runs each as it is added."""

import contextlib
import math
import random
from collections.abc import Sequence

import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.describe import Broadcast, Op, Tensor, require
from common.describe.op import USUAL
from common.describe.recipe import Choices, Drawn
from common.explore.graphs import motifs, operands, tf_steps
from common.explore.graphs.graph import Graph, Step
from common.explore.graphs.motifs import Move
from common.explore.graphs.options import Options
from common.explore.graphs.protocol import Member, Setting

TRIES = 8  # of one op, each with other options
STRICT_SHARE = 0.5  # of the graphs
PLANS = 3  # for one seed, until two ops fit together
LARGEST_RESULT = 4000  # elements
LARGEST_VALUE = 30_000  # within f16, and where float32 holds every integer


def grow(setting: Setting, seed: int) -> Graph | None:
    """None if no two ops came to fit together."""
    rng = random.Random(seed)
    for _ in range(PLANS):
        growth = _Growth(rng, tf_steps.noise_in(setting.cell))
        with np.errstate(all="ignore"):
            growth.follow(motifs.plan(setting.members, rng))
        if len(growth.graph.steps) > 1:
            return growth.graph
    return None


class _Growth:
    def __init__(self, rng: random.Random, noise: float) -> None:
        self.graph = Graph()
        self._rng, self._noise = rng, noise
        self._numbers = np.random.default_rng(rng.getrandbits(63))
        self._shadows: Arrays = {}  # each value in a run whose roundings are disturbed
        # Any oddity may keep a rewrite from matching. So the constants of a strict graph are
        # scalars that rewrites look for, but for a few of an odd shape.
        self._strict = self._often(STRICT_SHARE)
        self._options = Options.for_graph(rng)

    def follow(self, moves: Sequence[Move]) -> None:
        """An op that fits in none of its tries is left out."""
        tip = fork = self._start([_described(move.member).recipe.tensor for move in moves])
        for move in moves:
            fork = tip if move.forks else fork
            tip = fork if move.back else tip
            for _ in range(TRIES):
                with contextlib.suppress(*tf_steps.REFUSALS):  # `require` raises one too
                    step = self._add(move, tip, fork)
                    tip = self._rng.choice(list(step.makes.values()))
                    break
        if self._rng.random() < 0.25:
            self.graph.exposed.update(n for n in self.graph.made if self._rng.random() < 0.4)

    def _start(self, tensors: Sequence[Tensor]) -> str:
        """An input that suits the first op, and as many of the later ones as it can."""
        rng, first = self._rng, tensors[0]
        ranks = _ranks(first)
        for tensor in tensors[1:]:
            ranks = ranks & _ranks(tensor) or ranks
        shape = operands.input_shape(rng, sorted(ranks))
        listed = [s for s in first.shapes if 0 < math.prod(s) <= operands.LARGEST_INPUT]
        if listed and rng.random() < 0.25:
            shape = rng.choice(listed)
        dtypes = [dtype for dtype in operands.DTYPES if dtype in first.dtypes]
        dtype = "int32" if "int32" in dtypes and rng.random() < 0.1 else dtypes[0]
        x = operands.ordinary(rng, dtype, shape, rng.random() < 0.15)
        if first.domain:
            x = np.asarray(self._numbers.uniform(*first.domain, shape), dtype)
        self.graph.values["x"], self._shadows["x"] = x, self._disturbed(x)
        return "x"

    def _add(self, move: Move, tip: str, fork: str) -> Step:
        graph, op, build = self.graph, _described(move.member), tf_steps.builder(move.member)
        choices = self._options.choose(op, graph.values[tip].ndim)
        drawn = self._draw(op, graph.values[tip], choices)
        reads, fresh = self._wire(move.member, drawn, tip, self._partners(move, tip, fork))
        given = graph.values | fresh
        require(all(_keeps_sign(given[name], drawn.operands[key]) for key, name in reads.items()))
        results = tf_steps.call(build, {k: given[n] for k, n in reads.items()}, drawn.attrs)
        require(all(map(_is_tame, results.values())))

        number = len(graph.steps) + 1
        makes = {key: f"out{number}" + f"_{key}" * (len(results) > 1) for key in results}
        step = Step(
            f"step{number}", move.member.name, build, reads, drawn.attrs, makes, op.rounding
        )
        shadows = self._shadows | {name: self._disturbed(x) for name, x in fresh.items()}
        shadows |= tf_steps.disturbed_step(step, shadows, self._noise, self._numbers)
        require(all(self._is_steady(results[key], shadows[name]) for key, name in makes.items()))

        self._shadows = shadows
        self._options.earlier |= choices
        graph.steps.append(step)
        graph.values.update(fresh | {name: results[key] for key, name in makes.items()})
        graph.const.update(n for n, x in fresh.items() if not is_float(x) or self._often(0.88))
        return step

    def _draw(self, op: Op, main: Array, own: Choices) -> Drawn:
        """The operands and attributes of a case of this type and shape."""
        tensor = op.recipe.tensor
        require(main.dtype.name in tensor.dtypes and main.ndim in _ranks(tensor))
        require(tensor.is_defined_on(main))
        choices = USUAL | {"dtype": main.dtype.name, "shape": main.shape} | own
        try:
            drawn = op.recipe.draw(choices, self._rng.getrandbits(63))
            return self._options.plainer(drawn, main.shape)
        except (LookupError, ArithmeticError) as error:  # `derive` was not written for this shape
            raise ValueError(error) from None

    def _partners(self, move: Move, tip: str, fork: str) -> list[str]:
        """The values that the op's other operands should be, as far as they fit."""
        graph = self.graph
        if move.joins:
            loose = [name for name in graph.outputs[::-1] if name != tip]
            return loose or [fork]
        return [self._rng.choice(["x", *graph.made])] if self._often(0.08) else []

    def _wire(
        self, member: Member, drawn: Drawn, tip: str, partners: list[str]
    ) -> tuple[dict[str, str], Arrays]:
        """The value that each operand reads, and those values that are new to the graph."""
        values, fields = self.graph.values, _described(member).recipe.fields
        value, number = values[tip], len(self.graph.steps) + 1
        main = next(name for name, field in fields.items() if isinstance(field, Tensor))
        takes_tip = main in drawn.operands and drawn.operands[main].shape == value.shape
        require(takes_tip or number == 1)  # an op that makes its own data can only begin a graph
        reads, fresh, peers = {}, {}, []
        for key, array in drawn.operands.items():
            broadcasts = isinstance(fields.get(key), Broadcast)
            alike = is_float(array) and array.dtype == value.dtype and array.ndim == value.ndim
            if key == main and takes_tip:
                reads[key] = tip
                continue
            if (broadcasts or alike) and partners:
                reads[key] = partners.pop(0)
            else:
                reads[key] = f"{key}_{number}"
                new = self._partner(member, array) if broadcasts else self._varied(array)
                fresh[reads[key]] = new
            if broadcasts or (alike and array.shape == value.shape):
                peers.append(key)
        if takes_tip and peers:
            peer = self._rng.choice(peers)
            if self._often(0.25 if reads[peer] in fresh else 0.7):  # the earlier value goes first
                reads[main], reads[peer] = reads[peer], tip
        return reads, fresh

    def _partner(self, member: Member, array: Array) -> Array:
        """An operand that broadcasts, in place of one of the same shape."""
        rng, strict = self._rng, self._strict
        scalar = strict and self._often(0.6)
        shape = () if scalar else operands.partner_shape(rng, array.shape, odd=strict)
        return operands.constant(rng, array.dtype.name, shape, member.name if strict else "")

    def _varied(self, array: Array) -> Array:
        rng, dtype = self._rng, array.dtype.name
        if not is_float(array):  # any order of axes, and not only those that the op lists
            return self._numbers.permutation(array) if array.ndim and self._often(0.25) else array
        if not array.ndim and self._often(0.4):
            return operands.constant(rng, dtype, ())
        # Data for an op that only moves it is large, and would swamp the rest.
        return np.asarray(array / 32, dtype) if np.abs(array).max(initial=0) > 16 else array

    def _is_steady(self, result: Array, shadow: Array) -> bool:
        """Whether it is clear of ties, jumps and poles."""
        if result.shape != shadow.shape or not is_float(result):
            return np.array_equal(result, shadow)
        return bool((np.abs(shadow - result) <= 2 * self._noise**0.5 * (1 + np.abs(result))).all())

    def _disturbed(self, operand: Array) -> Array:
        return tf_steps.disturbed_operand(operand, self._noise, self._numbers)

    def _often(self, share: float) -> bool:
        return self._rng.random() < share


def _described(member: Member) -> Op:
    op = tf_steps.description(member)
    assert op is not None
    return op


def _ranks(tensor: Tensor) -> set[int]:
    listed = {len(shape) for shape in tensor.shapes}
    lowest, highest = (min(listed), max(listed)) if listed else tensor.rank
    return set(range(lowest, highest + 1))


def _keeps_sign(given: Array, described: Array) -> bool:
    """A negative size or shift means nothing, though TensorFlow may answer it."""
    return given.dtype.kind != "i" or bool((described < 0).any() or (given >= 0).all())


def _is_tame(result: Array) -> bool:
    return bool(
        result.dtype.name in operands.DTYPES
        and 0 < result.size <= LARGEST_RESULT
        and (np.abs(result.astype(np.float64)) <= LARGEST_VALUE).all()
    )
