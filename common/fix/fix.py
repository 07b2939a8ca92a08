"""`fix` from end to end: the model as it is, then with its ranks known, then cut."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from common.core.errors import UsageError
from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.fix import cut, files
from common.fix.change import ModelChange
from common.fix.cut import Division
from common.fix.float32 import WeightChoice
from common.fix.mend import Mending
from common.fix.search import Search
from common.model import budget, check, plan, timing
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.engines import Engines
from common.model.judged import judge_form
from common.model.quantised.price import NEEDS_A_LIMIT
from common.model.request import CheckRequest
from common.model.result import Culprit, Hazard, Result

OWN_IR = "fix makes its own IR, unless yours is quantised where the model is not. Drop --ir."
FROZEN = ModelChange(
    "The whole model",
    "OpenVINO misreads its variables, functions or outputs.",
    "Converted as one frozen graph.",
)


@dataclass
class Fixed:
    result: Result  # the check of the last IR; its culprits are those with no cure
    changes: list[ModelChange] = field(default_factory=list)
    weights: WeightChoice | None = None
    uncured_hazards: list[Hazard] = field(default_factory=list)
    needs_tokenizers: bool = False
    front_outputs: list[str] | None = None  # if the model was cut, those that TensorFlow gives
    cut_for: list[str] = field(default_factory=list)  # the ops that made that necessary
    time_ratio: float | None = None
    lacks_only_a_limit: bool = False  # its kernels are cured, and nobody has said what it may cost

    @property
    def is_right(self) -> bool:
        return self.result.status == "passed" or self.lacks_only_a_limit

    @property
    def is_changed(self) -> bool:
        kept = self.weights and self.weights.kept
        return bool(self.changes or kept or self.front_outputs is not None)


def fix(
    engines: Engines,
    request: CheckRequest,
    to: Path,
    minutes: float,
    advance: Callable[[str], None],
    timed: bool = True,
) -> Fixed:
    """Writes the IR only if it is right. Raises budget.OutOfTime."""
    if request.ir and not Ir(request.ir).quantisers:
        raise UsageError(OWN_IR)
    if request.ir and request.ir.resolve() == to.resolve():
        raise UsageError(f"{to} is the IR to repair, and would be lost. Give another --to.")
    if not request.cell.frontend.has_repairs:
        raise UsageError(f"fix has no repairs for the {request.cell.frontend} frontend. Drop it.")
    with files.staging(to) as staged:
        with budget.within(minutes * 60):
            whole = check.begin(engines, request)
            if request.ir and not whole.ir_is_quantised:
                raise UsageError(OWN_IR)
            whole, rank_changes = (whole, []) if request.ir else _declare_ranks(whole)
            result, mending, division = _mend_or_cut(whole, to, staged, advance)
        fixed = _summarise(result, mending, rank_changes)
        if fixed.is_right:
            if division:
                front = files.front_of(staged)
                fixed.cut_for = [each.ops[-1] for each in division.culprits if each.ops]
                fixed.front_outputs = cut.save_front(whole, mending.checking, division, front)
            elif timed and fixed.is_changed:
                fixed.time_ratio = _time_ratio(whole, Ir(staged))
            files.deliver(staged, to)
    return fixed


def _mend_or_cut(
    whole: Checking, to: Path, staged: Path, advance: Callable[[str], None]
) -> tuple[Result, Mending, Division | None]:
    """Each time that text or a sparse feature has no cure, the cut moves past it."""
    checking, division = whole, None
    while True:
        mending = _mending(checking, whole, division, staged, advance)
        result = mending.run().result
        uncured = mending.search.uncured if result.status == "failed" else []
        features = list(filter(cut.handles_text_or_sparse, uncured))
        later = cut.later(whole, division, features) if features else None
        if later is None:
            return result, mending, division
        files.require_room_for_front(to)
        checking, division = later.part_of(whole), later


def _mending(
    checking: Checking,
    whole: Checking,
    so_far: Division | None,
    staged: Path,
    advance: Callable[[str], None],
) -> Mending:
    def must_cut(culprit: Culprit) -> bool:
        return cut.handles_text_or_sparse(culprit) and bool(cut.later(whole, so_far, [culprit]))

    return Mending(Search(checking, advance, must_cut), staged, advance)


def _declare_ranks(checking: Checking) -> tuple[Checking, list[ModelChange]]:
    """The plugins compile little of a model whose inputs have no rank."""
    model, request = checking.model, checking.request
    unranked = [
        fed for port, fed in zip(model.inputs, model.fed, strict=True) if port.shape is None
    ]
    if not unranked or not judge_form(checking, checking.float32).findings:
        return checking, []
    shapes = {port.name: (-1,) * len(port.shape or ()) for port in unranked}
    changes = [
        ModelChange(
            f"The input {name}",
            "It declares no rank, which OpenVINO needs.",
            f"It now takes tensors of rank {len(shape)}, as your data is, of any size.",
        )
        for name, shape in shapes.items()
    ]
    return check.begin(checking.engines, replace(request, shapes=request.shapes | shapes)), changes


def _summarise(result: Result, mending: Mending, rank_changes: list[ModelChange]) -> Fixed:
    model, changes = mending.checking.model, [*rank_changes, *mending.changes]
    if mending.rewritten and model.writes:
        changes.append(
            ModelChange(
                f"The state written at {', '.join(node.label for node in model.writes)}",
                "OpenVINO's own conversion does not always carry it from one call to the next.",
                "It is now OpenVINO's state, which reset_state() starts again.",
            )
        )
    elif mending.rewritten and not mending.changes and result.status != "failed":
        changes.append(FROZEN)
    result.ir = str(mending.checking.request.ir or "") or None  # and not the one that was staged
    result.kept_irs = []  # the one at --to is all that is kept
    if result.status == "failed":
        result.culprits = mending.search.uncured or result.culprits
        plan.complete(result)
    fixed = Fixed(result, changes, mending.weights, mending.uncured_hazards)
    fixed.needs_tokenizers = model.strings
    if mending.checking.request.ir:
        has_limit = mending.checking.tolerances or mending.checking.request.agreement
        only_that = len(result.reasons) == 1 and result.reasons[0].startswith(NEEDS_A_LIMIT)
        fixed.lacks_only_a_limit = only_that and fixed.is_changed and not has_limit
    elif result.status == "passed" and fixed.is_changed and model.inputs and not mending.unseen:
        result.status = "inconclusive"
        result.reasons.append(
            "The repaired IR agrees on the calls that it was made for, but no others could be "
            "made to try it on. Export the model with inputs that take other data too."
        )
    return fixed


def _time_ratio(untouched: Checking, repaired: Ir) -> float | None:
    """None if the unrepaired IR does not run."""
    fresh, cell = untouched.fresh, untouched.request.cell
    if untouched.request.ir:
        before = Ir(untouched.request.ir)
    elif isinstance(fresh, Conversion):
        is_plain = untouched.request.precision_named and not cell.precision.compressed
        before = fresh.plain if is_plain else fresh.compressed
    else:
        return None
    with contextlib.suppress(StageFailedError):
        # In turns, and the best of each, since other work on the machine comes and goes.
        times = [
            timing.on_openvino(untouched.with_ir(ir), ir, cell) for ir in (before, repaired) * 2
        ]
        return min(times[1::2]) / min(times[::2])
    return None
