"""Turns the failing pieces of a model into culprits, each with a folder to replay."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from common.core.tensors import Arrays, dtype_name, load_arrays, save_arrays
from common.core.verdict import Blame
from common.engines.worker import StageFailedError
from common.model import causes, lost_ports, pieces, whole
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.culprits import CulpritSearch, computing
from common.model.pieces import FailingPiece
from common.model.protocol import Spread, Subject
from common.model.result import CULPRITS, Culprit
from common.reports import saved_folders

MAX_FOLDERS = 3  # for one op; more nodes of it are only named
MAX_SAMPLES = 3  # failing ones to search, since they tend to share their culprits
LOST_STATE = (
    "OpenVINO's model does not hold what is written to these variables from one call to the next. "
    "Handed the right state, the same graph gives other outputs."
)


@dataclass
class CulpritList:
    checking: Checking
    answer: whole.Answer
    culprits: list[Culprit]  # grows as they are found
    harmless: list[Culprit] = field(default_factory=list)  # wrong, but the outputs do not show it
    complete: bool = True  # no limit cut the search short

    def search(self, advance: Callable[[str], None]) -> None:
        checking, answer, model = self.checking, self.answer, self.checking.model
        assert model.outline is not None
        counts, mattering = Counter[tuple[str, ...]](), set[tuple[str, ...]]()
        if lost := self._lost_state():
            self.culprits.append(lost)
        self.culprits += self._dropped_inputs()
        mattering.update(tuple(culprit.ops) for culprit in self.culprits)
        search = CulpritSearch(checking.engines, answer.form.cell, "", model.strings, advance)
        search.apart = answer.apart
        for call in self._calls_to_search():
            search.sample = model.samples[call]
            for failure in search.failures(model.outline, model.outline.nodes):
                nodes = computing(failure.contents.nodes)
                ops = tuple(dict.fromkeys(node.op for node in nodes))
                counts[ops] += 1
                if counts[ops] > MAX_FOLDERS:
                    last = next(c for c in reversed(self.culprits) if tuple(c.ops) == ops)
                    last.also += [node.label for node in nodes[-1:]]
                else:
                    self.culprits.append(_with_folder(checking, failure, len(self.culprits) + 1))
                if ops not in mattering and self._reaches_outputs(failure, call):
                    mattering.add(ops)
        if mattering:
            self.harmless = [c for c in self.culprits if tuple(c.ops) not in mattering]
            self.culprits[:] = [c for c in self.culprits if tuple(c.ops) in mattering]
        self.complete = search.complete

    def _calls_to_search(self) -> Iterator[int]:
        """Generated calls tend to share their culprits, so one that has any is enough."""
        calls = self.checking.model.calls
        for place, call in enumerate(self.answer.failing[:MAX_SAMPLES]):
            if not (place and self.culprits and calls[call].sample is None):
                yield call

    def _dropped_inputs(self) -> list[Culprit]:
        model, fresh = self.checking.model, self.checking.fresh
        if not isinstance(fresh, Conversion):
            return []
        return [
            Culprit(
                ops=[model.inner_inputs[port.name]],
                nodes=[port.tensor.partition(":")[0]],
                layers=[],
                stage=self.answer.findings[0].stage,
                operands=[],
                results=[],
                findings=[],
                cause=lost_ports.DROPPED,
                workaround=f"Export the model with a plain Placeholder for {port.name}.",
                folder=None,
                holds_weights=False,
                holds_data=False,
            )
            for port in lost_ports.dropped_inputs(model, fresh.plain)
        ]

    def _lost_state(self) -> Culprit | None:
        """The frozen graph is handed TensorFlow's state. If it then gives other outputs than the
        untouched model did, the fault lies in the state, whatever else is wrong with both."""
        checking, answer, model = self.checking, self.answer, self.checking.model
        if not (model.writes and model.outline) or answer.execution.failure:
            return None
        call, nodes = answer.failing[-1], tuple(node.name for node in model.outline.nodes)
        subject = Subject(model.outline.folder, model.samples[call], nodes)
        frozen = pieces.attempt(checking.engines, subject, answer.form.cell, model.strings)
        outputs = self._spread(frozen) if frozen else checking.expected(call)
        if outputs is None:
            return None
        expected, actual = checking.expected(call), answer.execution.outputs(call)
        judged = whole.weigh(checking, call, expected, actual, answer.used, outputs).values()
        if not (findings := [found for judgement in judged for found in judgement.findings]):
            return None
        labels = [node.label for node in model.writes]
        return Culprit(
            ops=["AssignVariableOp"],
            nodes=labels,
            layers=_layers(labels, model.layers),
            stage="compare",
            operands=[],
            results=[],
            findings=findings,
            cause=LOST_STATE,
            workaround="Make the state an input and an output of the model, and pass it along.",
            folder=None,
            holds_weights=False,
            holds_data=False,
        )

    def _reaches_outputs(self, failure: FailingPiece, call: int) -> bool:
        """Whether TensorFlow, given OpenVINO's values for this piece alone, ends up wrong."""
        checking, outline = self.checking, self.checking.model.outline
        unrolled = outline and failure.subject.graph != outline.folder  # one round says too little
        outputs = None
        if not (unrolled or checking.model.stateful or checking.model.in_steps):
            outputs = self._spread(failure)
        if outputs is None:
            return True
        judgements = whole.weigh(checking, call, checking.expected(call), outputs, self.answer.used)
        return any(judgement.wrong for judgement in judgements.values())

    def _spread(self, failure: FailingPiece) -> Arrays | None:
        """The model's outputs on TensorFlow, with OpenVINO's values for this piece."""
        if any(found.check != "values" for found in failure.outcome.verdict.findings):
            return None
        folder = self.checking.engines.folder()
        save_arrays(folder / "answers.npz", failure.outcome.actual)
        job = Spread(failure.subject, str(folder / "answers.npz"), str(folder / "outputs.npz"))
        try:
            self.checking.engines.ask(job)
            return load_arrays(Path(job.outputs))
        except StageFailedError:
            return None
        finally:
            shutil.rmtree(folder)


def untranslated(messages: Sequence[str]) -> list[str]:
    lacking = r"No (?:conversion rule found for operations:|translator found for(?= \w+ node))"
    lists = (re.findall(rf"{lacking} ([\w, ]+)", message) for message in messages)
    return sorted({op.split()[0] for found in lists for text in found for op in text.split(",")})


def describe(checking: Checking, failure: FailingPiece) -> Culprit:
    nodes, reference = computing(failure.contents.nodes), failure.outcome.reference
    entry = match.entry if (match := causes.best_match(checking.engines, failure)) else None
    return Culprit(
        ops=list(dict.fromkeys(node.op for node in nodes)),
        nodes=[node.label for node in nodes],
        layers=_layers([node.label for node in nodes], checking.model.layers),
        stage=failure.finding.stage,
        operands=failure.contents.operands,
        results=[f"{dtype_name(x)}{list(x.shape)}" for x in reference.expected.values()],
        findings=list(failure.outcome.verdict.findings),
        known=entry.name if entry else None,
        cause=entry.cause if entry else None,
        fixed_in=causes.fixed_in(entry) if entry else None,
        workaround=entry.workaround if entry else None,
        blame=entry.blame if entry else Blame(),
        folder=None,
        holds_weights=failure.contents.weights,
        holds_data=bool(checking.request.data and reference.inputs),
    )


def _with_folder(checking: Checking, failure: FailingPiece, number: int) -> Culprit:
    culprit, outcome, out = describe(checking, failure), failure.outcome, checking.request.out
    name = "-".join([str(number), *culprit.ops[-3:]])
    manifest = msgspec.structs.replace(outcome.reference.manifest, id=name)
    outcome = replace(outcome, reference=replace(outcome.reference, manifest=manifest))
    packer, verdict = checking.engines.packer, msgspec.structs.replace(outcome.verdict, id=name)
    if culprit.blame == Blame():
        culprit.blame = packer.blame(outcome, outcome.verdict) or Blame()
    files = packer.pack(outcome, verdict, culprit.blame)
    held = contents(culprit.holds_weights, culprit.holds_data)
    files["report.md"] += f"\n### Before you share it\n\n{held}\n".encode()
    culprit.folder = str(out / saved_folders.write(out, name, files, CULPRITS))
    return culprit


def contents(weights: bool, data: bool) -> str:
    held = ["some of your model's weights"] * weights + ["values from your data"] * data
    if not held:
        return "The folder holds none of your model's weights, and none of your data."
    other = "" if weights and data else f", and none of your {'data' if weights else 'weights'}"
    return f"The folder holds {' and '.join(held)}{other}."


def _layers(labels: Sequence[str], layers: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (_layer(label, layers) for label in labels))))


def _layer(label: str, layers: Sequence[str]) -> str | None:
    """Keras may add a number to a layer's name when it names the layer's nodes."""
    scopes = label.split("/")[-2::-1]
    names = (name for scope in scopes for name in (scope, re.sub(r"_\d+$", "", scope)))
    return next((name for name in names if name in layers), None)
