"""Judges every call of one run of the untouched model."""

from dataclasses import dataclass, field, replace

from common.core.arithmetic import Arithmetic
from common.core.tensors import Array, Arrays, is_float
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.judge import movement
from common.judge.compare import compare
from common.judge.elements import Expectation
from common.judge.movement import Judgement, UserTolerance
from common.model import weighing
from common.model.checking import Checking
from common.model.costs import Spread
from common.model.forms import Form
from common.model.protocol import Subject
from common.model.weighing import SUSPICIOUS, Judgements


@dataclass
class Tally:
    """One output, at its worst over the calls."""

    right: bool = True
    error: float = 0.0  # near-ties aside
    steady_error: float = 0.0  # only where no disturbed run jumps
    share: float = 0.0  # of the bound
    flipped: int = 0
    near_ties: int = 0
    refuses_zeros: bool = False  # in some call its bound does
    responds: bool = False  # it differs between two calls by more than its bound
    moves: bool = False  # or by a good part of its size, whatever its bound

    def add(self, found: Judgement, expected: Array) -> None:
        self.right &= not found.wrong
        self.error = max(self.error, found.error)
        self.steady_error = max(self.steady_error, found.steady_error)
        self.share = max(self.share, found.share)
        self.flipped += found.flipped
        self.near_ties += found.near_ties
        self.refuses_zeros |= bool(expected.size) and not found.accepts_zeros


@dataclass
class Answer:
    """How one form fared over all the calls. Its outputs are in `execution`."""

    form: Form
    execution: Execution
    findings: list[Finding] = field(default_factory=list)  # of the first call that has any
    failing: list[int] = field(default_factory=list)  # the calls, by number
    tallies: dict[str, Tally] = field(default_factory=dict)
    drawn: set[str] = field(default_factory=set)  # random outputs that differ
    too_coarse: str | None = None  # why it fails, if the precision is to blame and no op
    spread: Spread | None = None  # of a model that rounds to steps, if that was its bound
    apart: bool = False  # it fails when each op is run on the model's own quantised values

    @property
    def used(self) -> Arithmetic:
        return self.execution.arithmetic or Arithmetic()


def judge(
    checking: Checking,
    form: Form,
    execution: Execution,
    used: Arithmetic | None = None,
    centre: Execution | None = None,
) -> Answer:
    """`used` is what the bound allows for, if not all that the run used.

    With `centre`, the outputs are held to that run's, within the bound that TensorFlow's have.
    """
    model, answer = checking.model, Answer(form, execution)
    if execution.failure:
        stopped_at = min(execution.calls_answered, len(model.samples) - 1)
        return replace(answer, findings=[execution.failure], failing=[stopped_at])
    first: dict[str, tuple[Array, Array]] = {}  # each output's first values, and their bound
    for call in range(len(model.samples)):
        expected, actual = checking.expected(call), execution.outputs(call)
        for name in model.random:
            if name in actual and not movement.within(
                actual[name], expected[name], SUSPICIOUS["f32"]
            ):
                answer.drawn.add(name)
                del expected[name]
        around = centre.outputs(call) if centre else {}
        judgements = weigh(checking, call, expected, actual, used or answer.used, around)
        if found := _findings(expected, judgements):
            answer.findings = answer.findings or found
            answer.failing.append(call)
        for name, judgement in judgements.items():
            tally = answer.tallies.setdefault(name, Tally())
            tally.add(judgement, expected[name])
            if not tally.responds and expected[name].size:
                values, bound = first.setdefault(name, (expected[name], judgement.measured))
                tally.responds = movement.differs(values, expected[name], bound)
                tally.moves |= weighing.plainly_differs(values, expected[name])
    return answer


def weigh(
    checking: Checking,
    call: int,
    expected: Arrays,
    actual: Arrays,
    used: Arithmetic,
    centre: Arrays | None = None,
) -> Judgements:
    model, tolerances = checking.model, checking.tolerances
    centre = {
        name: values
        for name, values in (centre or {}).items()
        if not (
            name in tolerances and is_float(values)
        )  # the user's tolerance is from TensorFlow's
    }
    judgements = {}
    if outline := model.outline:
        # Each disturbed run would draw new random numbers.
        steady = {name: value for name, value in expected.items() if name not in model.random}
        earlier = model.samples[:call] if model.writes else []
        runs = checking.engines.disturbed(
            Subject(outline.folder, model.samples[call]), used, earlier
        )
        counts = weighing.run_counts(len(outline.nodes), call)
        judgements = weighing.weigh(
            steady, actual, runs, counts, used, tolerances, centre, model.engine
        )
    for name, values in expected.items():
        if name in actual and name not in judgements:
            wanted = centre.get(name, values)
            share = UserTolerance(0, SUSPICIOUS[used.narrowest] * movement.largest(wanted))
            judgements[name] = movement.judge(
                name, wanted, actual[name], [], used, tolerances.get(name, share), model.engine
            )
    return judgements


def _findings(expected: Arrays, judgements: Judgements) -> list[Finding]:
    lost = {name: Expectation(name, x) for name, x in expected.items() if name not in judgements}
    missing = compare(lost, {}, Arithmetic()).findings if lost else []
    return [found for judgement in judgements.values() for found in judgement.findings] + missing
