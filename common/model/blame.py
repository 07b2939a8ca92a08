"""Turns the failing pieces of a model into culprits, each with a folder to replay."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from common.core.tensors import dtype_name, load_arrays, save_arrays
from common.engines.worker import StageFailedError
from common.model import causes, whole
from common.model.culprits import CulpritSearch, telling
from common.model.engines import Engines
from common.model.pieces import FailingPiece
from common.model.protocol import EXPECTED, Spread
from common.model.result import CULPRITS, Culprit
from common.reports import failure_folder, saved_folders

MAX_FOLDERS = 3  # for one op; more nodes of it are only named
MAX_SAMPLES = 3  # failing ones to search, since they tend to share their culprits


@dataclass
class Blame:
    culprits: list[Culprit] = field(default_factory=list)
    harmless: list[Culprit] = field(default_factory=list)  # wrong, but the outputs do not show it
    complete: bool = True


def find(
    engines: Engines,
    answer: whole.Answer,
    out: Path,
    own_data: bool,
    advance: Callable[[str], None],
) -> Blame:
    model, cell = answer.question.model, answer.question.cell
    assert model.outline is not None
    blame, counts, mattering = Blame(), Counter[tuple[str, ...]](), set[tuple[str, ...]]()
    search = CulpritSearch(engines, cell, "", model.strings, advance)
    for number in answer.failing[:MAX_SAMPLES]:
        search.sample = model.samples[number]
        for failure in search.failures(model.outline, model.outline.nodes):
            nodes = telling(failure.contents.nodes)
            ops = tuple(dict.fromkeys(node.op for node in nodes))
            counts[ops] += 1
            if counts[ops] > MAX_FOLDERS:
                last = next(c for c in reversed(blame.culprits) if tuple(c.ops) == ops)
                last.also += [node.label for node in nodes[-1:]]
            else:
                blame.culprits.append(
                    _save(engines, failure, len(blame.culprits) + 1, answer, out, own_data)
                )
            if ops not in mattering and _reaches_outputs(engines, answer, failure):
                mattering.add(ops)
    if mattering:
        blame.harmless = [c for c in blame.culprits if tuple(c.ops) not in mattering]
        blame.culprits = [c for c in blame.culprits if tuple(c.ops) in mattering]
        for culprit in blame.harmless:
            shutil.rmtree(culprit.folder)
    blame.complete = search.complete
    return blame


def untranslated(messages: Sequence[str]) -> list[str]:
    lists = (re.findall(r"No conversion rule found for operations: ([\w, ]+)", m) for m in messages)
    return sorted({op.split()[0] for found in lists for text in found for op in text.split(",")})


def _reaches_outputs(engines: Engines, answer: whole.Answer, failure: FailingPiece) -> bool:
    """Whether TensorFlow, given OpenVINO's values for this piece alone, ends up wrong."""
    outline = answer.question.model.outline
    unrolled = outline and failure.subject.graph != outline.folder  # one round says too little
    if unrolled or any(found.check != "values" for found in failure.outcome.verdict.findings):
        return True
    folder, sample = engines.folder(), failure.subject.sample
    save_arrays(folder / "answers.npz", failure.outcome.actual)
    request = Spread(failure.subject, str(folder / "answers.npz"), str(folder / "outputs.npz"))
    try:
        engines.ask(request)
        expected, outputs = load_arrays(Path(sample, EXPECTED)), load_arrays(Path(request.outputs))
    except StageFailedError:
        return True
    finally:
        shutil.rmtree(folder)
    judgements = whole.weigh(engines, answer, sample, expected, outputs)
    return any(judgement.wrong for judgement in judgements.values())


def _save(
    engines: Engines, failure: FailingPiece, number: int, answer: whole.Answer, out: Path, own: bool
) -> Culprit:
    nodes, outcome = telling(failure.contents.nodes), failure.outcome
    ops = list(dict.fromkeys(node.op for node in nodes))
    name = "-".join([str(number), *ops[-3:]])
    manifest = msgspec.structs.replace(outcome.reference.manifest, id=name)
    outcome = replace(outcome, reference=replace(outcome.reference, manifest=manifest))
    verdict = msgspec.structs.replace(outcome.verdict, id=name)
    weights, data = failure.contents.weights, own and bool(outcome.reference.inputs)
    files = failure_folder.pack(outcome, verdict)
    files["report.md"] += f"\n### Before you share it\n\n{contents(weights, data)}\n".encode()
    entry = next(causes.fitting(engines, failure), None)
    layers = (_layer(node.label, answer.question.model.layers) for node in nodes)
    return Culprit(
        ops=ops,
        nodes=[node.label for node in nodes],
        layers=list(dict.fromkeys(filter(None, layers))),
        stage=failure.finding.stage,
        operands=failure.contents.operands,
        results=[f"{dtype_name(x)}{list(x.shape)}" for x in outcome.reference.expected.values()],
        findings=list(verdict.findings),
        known=entry.name if entry else None,
        cause=entry.cause if entry else None,
        fixed_in=causes.fixed_in(entry) if entry else None,
        workaround=entry.workaround if entry else None,
        folder=str(out / saved_folders.write(out, name, files, CULPRITS)),
        holds_weights=weights,
        holds_data=data,
    )


def contents(weights: bool, data: bool) -> str:
    held = ["some of your model's weights"] * weights + ["values from your data"] * data
    if not held:
        return "The folder holds none of your model's weights, and none of your data."
    other = "" if weights and data else f", and none of your {'data' if weights else 'weights'}"
    return f"The folder holds {' and '.join(held)}{other}."


def _layer(label: str, layers: Sequence[str]) -> str | None:
    """Keras may add a number to a layer's name when it names the layer's nodes."""
    scopes = label.split("/")[-2::-1]
    names = (name for scope in scopes for name in (scope, re.sub(r"_\d+$", "", scope)))
    return next((name for name in names if name in layers), None)
