"""The second question: what does quantising cost, and is that within the user's limit?"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from common.core.tensors import Arrays
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.model import evidence, forms, naming, narrow, summary, whole
from common.model.checking import Checking
from common.model.costs import Cost
from common.model.forms import Form
from common.model.protocol import FEWEST_VALUES
from common.model.quantised import asking
from common.model.quantised.protocol import LayerEdits, MeasuredLayer, MeasureLayers
from common.model.result import LayerNoise, OutOfRange, OutputCost
from common.model.weighing import SUSPICIOUS

# A tensor's range does not suit its data where that takes this share from it, in root mean square.
MOST_CLIPPING = 0.25  # calibrating leaves the rarest values out on purpose
MOST_CLIPPING_OF_INPUTS = 0.1
MOST_NOISE_OF_INPUTS = 0.25  # as when the data takes only a few of the steps

NEEDS_A_LIMIT = "OpenVINO computes what the IR says, but only you know what quantising may cost"


@dataclass(frozen=True)
class Bill:
    """What one run costs."""

    costs: list[OutputCost]
    findings: list[Finding]  # where that is over the limit
    reasons: list[str] = field(default_factory=list)  # why being within it proves too little
    doubts: list[str] = field(default_factory=list)  # the same, for any check on these calls

    @property
    def worst(self) -> float:
        return max((cost.relative_error for cost in self.costs), default=0.0)


class Pricing:
    """Of one quantised IR, on the user's samples if there are any. Other calls are unlike them."""

    def __init__(self, checking: Checking, ir: Ir) -> None:
        model = checking.model
        self.calls = sum(call.sample is not None for call in model.calls) or len(model.calls)
        own = msgspec.structs.replace(model, samples=model.samples[: self.calls])
        self.checking, self.ir = checking.but(model=own), ir
        self.in_floats = forms.in_floats(checking.request.cell)

    @property
    def has_limit(self) -> bool:
        return bool(self.checking.tolerances) or self.checking.request.agreement is not None

    @property
    def applies(self) -> bool:
        """A file with only its weights quantised has no float form to compare with."""
        return self.checking.ir_is_quantised or self.checking.model.in_steps

    @property
    def against(self) -> str:
        model = self.checking.model
        return "the file without its rounding to steps" if model.in_steps else model.engine

    @functools.cached_property
    def layers(self) -> list[MeasuredLayer]:
        calls = asking.calls_of(self.checking, self.ir, self.in_floats)
        return asking.ask(self.checking, MeasureLayers(calls, asking.unquantised(self.checking)))

    @functools.cached_property
    def noise(self) -> list[LayerNoise]:
        names = naming.of_quantised(self.checking, self.layers)
        return [
            LayerNoise(node, op, layer.name, layer.added, layer.total)
            for layer, (node, op) in zip(self.layers, names, strict=True)
        ]

    @functools.cached_property
    def unquantised(self) -> Execution:
        """The run with every layer returned to float."""
        return self.run(self.with_floats(range(len(self.layers))), in_floats=True)

    @functools.cached_property
    def truth(self) -> Callable[[int], Arrays]:
        return self.unquantised.outputs if self.checking.model.in_steps else self.checking.expected

    def with_floats(self, places: Sequence[int]) -> Ir:
        return asking.edited(self.checking, self.ir, LayerEdits(to_float=list(places)))

    def run(self, ir: Ir, in_floats: bool) -> Execution:
        cell = self.in_floats if in_floats else forms.float32(self.checking.request.cell).cell
        return self.checking.with_ir(ir).execute(ir, cell)

    def out_of_range(self) -> list[OutOfRange]:
        found = [*self.checking.model.clipped_inputs]
        for layer, named in zip(self.layers, self.noise, strict=True):
            if span := layer.span:
                op, ends = "input" if layer.is_input else named.op, (span.calibrated, span.seen)
                found.append(
                    OutOfRange(named.node, op, *ends, span.outside, span.clipping, layer.added)
                )
        return list(filter(_is_unsuited, found))

    def bill(self, execution: Execution) -> Bill:
        if execution.failure:
            return Bill([], [execution.failure])
        tolerances, least = self.checking.tolerances, self.checking.request.agreement
        held = self.checking.held_to(self.truth, tolerances)
        spent = narrow.costs_of(held, execution)
        answer = whole.judge(held, Form("", "", self.in_floats), execution)
        costs, findings = [], []
        for name, cost in spent.items():
            over, limited = [], False
            if name in tolerances and cost.floats:
                limited = True
                over += [] if answer.tallies[name].right else [_over_tolerance(cost)]
            if least is not None and (share := _agreement(cost)) is not None:
                limited = True
                over += [_under_agreement(share, least)] * (share < least)
            findings += [
                Finding("compare", "values", said, name.removesuffix(":0")) for said in over
            ]
            error = summary.finite(cost.error) if cost.floats else None
            figures = error, summary.finite(cost.relative), _agreement(cost), _rows(cost)
            costs.append(OutputCost(name, *figures, not over if limited else None))
        reasons = [*self._unlimited(costs), *self._too_few(costs)]
        return Bill(costs, findings, reasons, list(evidence.doubts(held, answer, spent)))

    def _unlimited(self, costs: list[OutputCost]) -> Iterator[str]:
        """A file that came quantised needs no limit. Its price was paid before OpenVINO saw it."""
        names = [c.name for c in costs if c.within is None and c.relative_error > SUSPICIOUS["f32"]]
        if names and not self.checking.model.in_steps:
            yield (
                f"{NEEDS_A_LIMIT} in {', '.join(names)}. "
                "Give a limit with --rtol and --atol, or with --agreement."
            )

    def _too_few(self, costs: list[OutputCost]) -> Iterator[str]:
        for cost in costs:
            by_agreement = cost.within and cost.name not in self.checking.tolerances
            if by_agreement and cost.error is not None and cost.rows < FEWEST_VALUES:
                yield (
                    f"Only {cost.rows} top classes of {cost.name} were compared, which could agree "
                    f"by chance. Give samples for {FEWEST_VALUES} or more, with --input."
                )


def _is_unsuited(found: OutOfRange) -> bool:
    if found.op == "input":
        return found.clipping > MOST_CLIPPING_OF_INPUTS or found.noise > MOST_NOISE_OF_INPUTS
    return found.clipping > MOST_CLIPPING


def _agreement(cost: Cost) -> float | None:
    if cost.floats or not cost.elements:
        return cost.agreement
    return 1 - cost.differing / cost.elements


def _rows(cost: Cost) -> int:
    return cost.rows if cost.floats else cost.elements


def _over_tolerance(cost: Cost) -> str:
    if cost.differing:
        return "quantising changes its shape"
    return f"quantising moves it by up to {cost.error:.3g}, beyond --rtol and --atol"


def _under_agreement(share: float, least: float) -> str:
    return f"quantising leaves {share:.1%} in agreement, and --agreement asks for {least:.1%}"
