"""Repairs a model until the saved IR passes the whole check, on data that the search never saw."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from common.core.verdict import Finding
from common.engines.ir import Ir
from common.fix import files, float32
from common.fix.assembly import Assembler
from common.fix.change import ModelChange
from common.fix.hazards import HazardSearch
from common.fix.int8 import Int8Repair
from common.fix.protocol import DrawUnseen
from common.fix.search import Search
from common.model import check, forms
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.judged import Judged, judge_form
from common.model.protocol import call_folder
from common.model.quantised.price import Pricing
from common.model.quantised.price_verdict import OVER_LIMIT
from common.model.result import Hazard
from common.model.whole import Answer
from common.repairs.edits import Edit

UNSEEN = 20  # calls
MOST_ROUNDS = 4  # in each, the data that was unseen in the last is searched too
MOST_INT8_ROUNDS = 8


@dataclass
class Mending:
    search: Search
    stage: Path  # where the IR is saved for its last check
    advance: Callable[[str], None]
    rewritten: bool = False  # the IR comes from the flat graph, and not from the untouched model
    made: list[Edit] = field(default_factory=list)
    weights: float32.WeightChoice | None = None
    unseen: int = 0
    int8_changes: list[ModelChange] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.checking = self.search.checking
        self._assembler = Assembler(self.checking)
        self._hazards = HazardSearch(self.search, self.checking.float32.cell)

    @property
    def changes(self) -> list[ModelChange]:
        """A repair that fitted a piece may not fit the whole model, and is then no change."""
        made = [each for each in self.search.changes if set(each.edits) & set(self.made)]
        return made + self.int8_changes

    @property
    def uncured_hazards(self) -> list[Hazard]:
        unmade = (each for each in self.search.changes if not set(each.edits) <= set(self.made))
        return [*self._hazards.uncured.values(), *(each.hazard for each in unmade if each.hazard)]

    def run(self) -> Judged:
        """The verdict on the last IR. Only one that has passed is the file at `stage`."""
        if self.checking.ir_is_quantised:
            return self._check_quantised()
        for _ in range(MOST_ROUNDS):
            if not self._repair_in_float32():
                return self._not_cured()
            judged = self._check_quantised() if self.checking.is_quantised else self._check_saved()
            if judged.result.status != "failed" or judged.explained:
                return judged
            last = judged.answers[-1]
            self.checking = self.search.checking = self.checking.but(model=judged.checking.model)
            if last.used.computed == "f32":
                may_improve = bool(self.unseen)  # the next round searches those calls
            else:
                may_improve = not last.too_coarse and self._cure(last)
            if not may_improve:
                break
        return judged

    def _not_cured(self) -> Judged:
        judged = check.judge(self.checking)
        if judged.result.status == "passed":
            judged.result.status = "inconclusive"
            judged.result.reasons.append("OpenVINO was wrong in one run, and right in the next.")
        return judged

    def _repair_in_float32(self) -> bool:
        form = self.checking.float32
        while True:
            answer = judge_form(self.checking, form)
            if answer.findings and not self._cure(answer):
                return False
            if not answer.findings:
                before = len(self.search.edits)
                self._hazards.run()
                if len(self.search.edits) == before and not self._has_lost_a_name():
                    return True
                self._convert()

    def _has_lost_a_name(self) -> bool:
        """The check finds an output by its place if it must, but a user's program cannot."""
        model, fresh = self.checking.model, self.checking.fresh
        if self.rewritten or model.outline is None or not isinstance(fresh, Conversion):
            return False
        names = {name.removesuffix(":0") for name in fresh.plain.graph.output_names()}
        wanted = (model.converter_names.get(port.name, port.name) for port in model.outputs)
        return any(name.removesuffix(":0") not in names for name in wanted)

    def _cure(self, answer: Answer) -> bool:
        """Returns True if it made a new IR. Freezing alone cures some faults, and lost state."""
        if self.checking.model.outline is None:
            return False
        if not self.search.cure_culprits(answer) and (self.rewritten or self.search.uncured):
            return False
        self._convert()
        return True

    def _convert(self) -> None:
        conversion, self.made = self._assembler.convert(self.search.edits)
        self.checking = self.search.checking = _with(self.checking, conversion)
        self.checking.repair, self.rewritten = self.search.rewriter(), True

    def _check_saved(self) -> Judged:
        checking, right = self.checking, self.checking.fresh
        assert isinstance(right, Conversion)
        request = checking.request
        if request.precision_named and not request.cell.precision.compressed:
            saved = replace(right, plain=files.stage(right.plain, self.stage, checking))
        else:
            self.weights = float32.choose(checking, right, self.advance)
            mixed = self.weights.conversion.compressed
            saved = replace(right, compressed=files.stage(mixed, self.stage, checking))
        wider = self._with_unseen_calls(checking)
        checking.engines.pipeline.openvino.replace_workers(request.cell)
        return check.judge(_with(wider, saved))

    def _check_quantised(self) -> Judged:
        """A kernel may stray only on rare values, so calls that show one are searched too."""
        checking, fresh = self.checking, self.checking.fresh
        if checking.request.ir:
            ir = Ir(checking.request.ir)
            if checking.execute(ir, forms.in_floats(checking.request.cell)).failure:
                return check.judge(checking)
        else:
            assert isinstance(fresh, Conversion)
            ir = fresh.compressed
        repair = Int8Repair(Pricing(checking, ir), self.advance)
        for _ in range(MOST_INT8_ROUNDS):
            saved = files.stage(repair.repaired(checking), self.stage, checking)
            checking, self.int8_changes = self._with_unseen_calls(checking), repair.changes
            checking.engines.pipeline.openvino.replace_workers(checking.request.cell)
            judged = check.judge(checking.with_ir(saved))
            is_generated = not checking.request.data
            is_over = any(form.too_coarse == OVER_LIMIT for form in judged.result.forms)
            if not (self.unseen and (judged.result.culprits or (is_over and is_generated))):
                break
            if is_generated:  # then every call counts towards the limit
                repair = Int8Repair(Pricing(checking, ir), self.advance)
        return judged

    def _with_unseen_calls(self, checking: Checking) -> Checking:
        model = checking.model
        if model.outline is None or model.ir_inputs:
            return checking
        folder, seed = checking.engines.folder(), checking.request.seed
        job = DrawUnseen(
            model.outline.folder, model.inputs, model.samples, UNSEEN, seed, str(folder)
        )
        calls = checking.engines.ask(job)
        self.unseen = len(calls)
        samples = [
            *model.samples,
            *(str(call_folder(folder, number)) for number in range(len(calls))),
        ]
        longer = msgspec.structs.replace(model, samples=samples, calls=[*model.calls, *calls])
        return checking.but(model=longer)


def _with(checking: Checking, conversion: Conversion | Finding) -> Checking:
    """The same model and calls, with this conversion in place of a fresh one."""
    other = replace(checking)
    other.fresh = conversion
    return other
