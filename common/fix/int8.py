"""Keeps straying layers out of int8, and returns the fewest to float that meet the user's limit."""

import bisect
import functools
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from common.core.environment import Environment
from common.core.tensors import Array, is_float
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.fix.change import ModelChange
from common.judge.movement import largest
from common.model import forms
from common.model.checking import Checking
from common.model.judged import judge_form
from common.model.quantised import asking, kernels
from common.model.quantised.price import Pricing
from common.model.quantised.protocol import LayerEdits

MOST_EDITS = 6  # of straying layers, one after another; each takes them further from int8

KEPT_OUT = "Kept out of int8: it now computes the same in floats."
TURNED_OFF = "The IR now turns that off."
COSTLY = "Quantising costs more than your limit."


@dataclass
class Int8Repair:
    """Of one quantised IR. It can be asked again with more calls."""

    pricing: Pricing
    advance: Callable[[str], None]
    changes: list[ModelChange] = field(default_factory=list)

    def repaired(self, checking: Checking) -> Ir:
        """The best that was found, which the check may still refuse. The kernels see all calls."""
        pricing = self.pricing
        if not pricing.applies:  # TFLite quantises such layers' inputs too, so that may be right
            form = forms.on_int8_kernels(checking.request, _environment(checking))[0]
            if not judge_form(checking, form).findings:
                return pricing.ir
        ir = self._without_strays(checking, pricing.ir)
        if not self._is_over_limit(ir):
            return ir
        floats = self._fewest_floats(in_floats=bool(self.changes))
        spare = [place for place in self._ranking if place not in floats]
        while floats:  # the search may have been in floats, whose roundings fall a little otherwise
            ir = self._without_strays(checking, pricing.with_floats(floats))
            if not (spare and self._is_over_limit(ir)):
                break
            floats.append(spare.pop(0))
        remedy = (
            f"Returned to float, with {len(floats)} of the {len(pricing.layers)} layers in all."
        )
        named = [pricing.noise[place] for place in floats]
        self.changes += [ModelChange(f"{x.op} at {x.node}", COSTLY, remedy) for x in named]
        return ir

    def _is_over_limit(self, ir: Ir) -> bool:
        pricing, checking = self.pricing, self.pricing.checking
        if not (pricing.has_limit and pricing.applies):
            return False
        if checking.request.data and pricing.out_of_range():  # it must be calibrated again
            return False
        return bool(pricing.bill(pricing.run(ir, in_floats=False)).findings)

    def _without_strays(self, checking: Checking, ir: Ir) -> Ir:
        cell = forms.float32(checking.request.cell).cell
        where = _environment(checking)
        changes: dict[str, ModelChange] = {}
        for _ in range(MOST_EDITS):
            strays = kernels.check(checking.with_ir(ir), ir, cell).strays
            self.advance("wrong" if strays else "right")
            if not strays:
                break
            names = {each.layer: (each.node, each.op) for each in self.pricing.noise}
            for stray in kernels.worst_first(strays):
                node, op = kernels.named(stray, names)
                remedy = TURNED_OFF if stray.dynamic else KEPT_OUT
                changes.setdefault(
                    node, ModelChange(f"{op} at {node}", kernels.cause_of(stray, where), remedy)
                )
            places = [stray.place for stray in strays if not stray.dynamic]
            edits = LayerEdits(off_int8=places, no_dynamic_quantisation=len(places) < len(strays))
            ir = asking.edited(checking, ir, edits)
        self.changes = list(changes.values())
        return ir

    def _fewest_floats(self, in_floats: bool) -> list[int]:
        """The shortest head of the ranking that will do, without those that it can spare."""

        def will_do(places: Sequence[int]) -> bool:
            ir = self.pricing.with_floats(places)
            is_within = not self.pricing.bill(run := self.pricing.run(ir, in_floats)).findings
            _discard(ir, run)
            self.advance("right" if is_within else "wrong")
            return is_within

        ranking = self._ranking
        if not will_do(ranking):
            return []
        count = bisect.bisect_left(range(len(ranking)), True, 1, key=lambda n: will_do(ranking[:n]))
        kept = ranking[:count]
        for place in reversed(kept[:-1]):
            if will_do(rest := [other for other in kept if other != place]):
                kept = rest
        return kept

    @functools.cached_property
    def _ranking(self) -> list[int]:
        """By how far each moves the outputs when it alone is quantised."""
        pricing, places, harms = self.pricing, range(len(self.pricing.layers)), []
        for place in places:
            ir = pricing.with_floats([other for other in places if other != place])
            run, harm = pricing.run(ir, in_floats=True), 0.0
            for call in range(0 if run.failure else pricing.calls):
                exact, moved = pricing.unquantised.outputs(call), run.outputs(call)
                harm += sum(_distance(values, moved[name]) for name, values in exact.items())
            harms.append(harm)
            _discard(ir, run)
            self.advance("layers")
        return sorted(places, key=lambda place: (-harms[place], -pricing.layers[place].added))


def _discard(ir: Ir, run: Execution) -> None:
    shutil.rmtree(ir.xml.parent)
    shutil.rmtree(run.folder)


def _environment(checking: Checking) -> Environment:
    return checking.engines.pipeline.machine(checking.request.cell).environment


def _distance(exact: Array, moved: Array) -> float:
    """A mean square, as a share of the largest value's, or the share of values that differ."""
    if exact.shape != moved.shape or not exact.size:
        return float(exact.shape != moved.shape)
    if not is_float(exact):
        return float(np.mean(exact != moved))
    return float(np.mean(np.square(np.nan_to_num(moved - exact) / (largest(exact) or 1))))
