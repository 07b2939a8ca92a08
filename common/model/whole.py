"""The verdict on the untouched model, over all its samples."""

from dataclasses import dataclass, field
from pathlib import Path

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.errors import MachineError
from common.core.tensors import Arrays, dtype_name, is_float, load_arrays
from common.core.verdict import Finding
from common.engines.runner import NO_TOKENIZERS
from common.judge import movement
from common.judge.compare import compare
from common.judge.elements import Expectation
from common.model.engines import ALL_RUNS, SUSPICIOUS, Engines, Judgements, first_runs
from common.model.ir import is_quantised
from common.model.protocol import EXPECTED, INPUTS, PROBES, Model, Subject
from common.model.result import Output


@dataclass(frozen=True)
class Question:
    model: Model
    cell: Cell
    ir: Path | None
    shapes: bool  # tell the converter the inputs' shapes
    given: movement.Given | None


@dataclass
class Answer:
    question: Question
    used: Arithmetic = field(default_factory=Arithmetic)
    quantised: bool = False
    findings: list[Finding] = field(default_factory=list)  # of the first sample that has any
    failing: list[int] = field(default_factory=list)  # the samples, by number
    outputs: dict[str, Output] = field(default_factory=dict)
    checked: set[str] = field(default_factory=set)  # outputs where a bound refuses zeros
    zero: set[str] = field(default_factory=set)  # outputs that never held another finite number
    drawn: set[str] = field(default_factory=set)  # random outputs that differ
    responds: bool = True  # to its inputs


def ask(engines: Engines, question: Question) -> Answer:
    model, cell, openvino = question.model, question.cell, engines.pipeline.openvino
    if openvino.lacks_tokenizers(model.strings, cell):
        raise MachineError(f"The model works on text, and {NO_TOKENIZERS}. Install it.")
    calls = [Path(sample, INPUTS) for sample in model.samples]
    program = model.program(question.ir, question.shapes)
    execution = openvino.execute(program, calls, cell, engines.folder(), engines.timeout)
    openvino.replace_workers(cell)
    if execution.failure:
        stopped_at = min(execution.calls_answered, len(calls) - 1)
        return Answer(question, findings=[execution.failure], failing=[stopped_at])
    assert execution.arithmetic is not None
    answer = Answer(question, execution.arithmetic, bool(question.ir and is_quantised(question.ir)))
    answer.zero = {port.name for port in model.outputs}
    for number, sample in enumerate(model.samples):
        expected = load_arrays(Path(sample, EXPECTED))
        actual = execution.outputs(number)
        for name in model.random:
            if name in actual and not movement.within(
                actual[name], expected[name], SUSPICIOUS["f32"]
            ):
                answer.drawn.add(name)
                del expected[name]
        judgements = weigh(engines, answer, sample, expected, actual)
        if found := findings(expected, judgements):
            answer.findings = answer.findings or found
            answer.failing.append(number)
        _tally(answer, expected, judgements)
        if number == 0:
            answer.responds = _responds(model, expected, judgements)
    return answer


def weigh(
    engines: Engines, answer: Answer, sample: str, expected: Arrays, actual: Arrays
) -> Judgements:
    model, given = answer.question.model, answer.question.given
    judgements = {}
    if outline := model.outline:
        # Each disturbed run would draw new random numbers.
        steady = {name: value for name, value in expected.items() if name not in model.random}
        subject, runs = Subject(outline.folder, sample), (first_runs(len(outline.nodes)), ALL_RUNS)
        judgements = engines.weigh(subject, (steady, actual), answer.used, runs, given)
    share = SUSPICIOUS[answer.used.narrowest]
    return {
        name: judgements.get(name)
        or movement.judge(
            name,
            x,
            actual[name],
            [],
            answer.used,
            given or movement.Given(0, share * movement.largest(x)),
        )
        for name, x in expected.items()
        if name in actual
    }


def findings(expected: Arrays, judgements: Judgements) -> list[Finding]:
    lost = {name: Expectation(name, x) for name, x in expected.items() if name not in judgements}
    missing = compare(lost, {}, Arithmetic()).findings if lost else []
    return [found for judgement in judgements.values() for found in judgement.findings] + missing


def _tally(answer: Answer, expected: Arrays, judgements: Judgements) -> None:
    for name, found in judgements.items():
        value, old = expected[name], answer.outputs.get(name)
        if not found.accepts_zeros and value.size:
            answer.checked.add(name)
        if found.largest or (value.size and not is_float(value)):
            answer.zero.discard(name)
        errors = [found.error, found.error / (found.largest or 1), found.share]
        if old:
            earlier = [old.error, old.relative_error, old.bound_used]
            errors = [max(new, before or 0) for new, before in zip(errors, earlier, strict=True)]
        error, relative, share = errors if is_float(value) else (None, None, None)
        answer.outputs[name] = Output(
            name,
            f"{dtype_name(value)}{list(value.shape)}",
            not found.wrong and (old is None or old.right),
            error,
            relative,
            share,
            found.flipped + (old.flipped if old else 0),
            found.near_ties + (old.near_ties if old else 0),
        )


def _responds(model: Model, expected: Arrays, judgements: Judgements) -> bool:
    """Yes too when TensorFlow accepts no other input to try."""
    first, *rest = map(Path, model.samples)
    files = [*first.glob(PROBES), *(sample / EXPECTED for sample in rest)]
    return not files or any(
        movement.moved(expected[name], other[name], found.measured)
        for other in map(load_arrays, files)
        for name, found in judgements.items()
    )
