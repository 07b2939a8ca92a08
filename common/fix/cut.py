"""Leaves the text and sparse features of a model to TensorFlow, where they cannot be cured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from common.core.errors import InternalError
from common.core.tensors import load_arrays
from common.fix.protocol import FindCutAfter, SaveFront
from common.model import check
from common.model.checking import Checking
from common.model.protocol import INPUTS, variant
from common.model.request import CheckRequest
from common.model.result import Culprit, TextCut

_TEXT_OR_SPARSE = re.compile("Sparse|Ragged|Lookup|String|Hash")


@dataclass(frozen=True)
class Division:
    place: TextCut
    culprits: list[Culprit]  # for whose sake it is made

    def part_of(self, whole: Checking) -> Checking:
        """What follows the cut, on the same calls as the whole."""
        request, model = whole.request, whole.model
        asked = CheckRequest(
            source=request.source,
            cell=request.cell,
            out=request.out,
            data=[Path(sample, INPUTS) for sample in model.samples],
            signature=request.signature,
            inputs=tuple(self.place.inputs),
            outputs=tuple(self.place.outputs),
            trust=request.trust,
            seed=request.seed,
        )
        part = check.begin(whole.engines, asked).model
        calls = [*model.calls, *part.calls[len(model.calls) :]]
        as_typed = replace(request, inputs=asked.inputs, outputs=asked.outputs, shapes={})
        return Checking(whole.engines, as_typed, msgspec.structs.replace(part, calls=calls))


def handles_text_or_sparse(culprit: Culprit) -> bool:
    tensors = (*culprit.operands, *culprit.results)
    has_text = any(tensor.startswith("string") for tensor in tensors)
    return has_text or any(map(_TEXT_OR_SPARSE.search, culprit.ops))


def later(
    whole: Checking, earlier: Division | None, culprits: Sequence[Culprit]
) -> Division | None:
    """One that leaves these out too. None if there is none, or nothing would be left."""
    outline, request = whole.model.outline, whole.request
    if outline is None or request.inputs or request.outputs:
        return None
    culprits = [*(earlier.culprits if earlier else ()), *culprits]
    after = [culprit.nodes[-1] for culprit in culprits if culprit.nodes]
    place = whole.engines.ask(FindCutAfter(outline.folder, after))
    if place is None or (earlier and place == earlier.place):
        return None
    is_left = any(
        node.data and node.op != "Identity" and node.label not in place.outside
        for node in outline.nodes
    )
    return Division(place, culprits) if is_left else None


def save_front(whole: Checking, part: Checking, cut: Division, folder: Path) -> list[str]:
    """Checks that it gives just what the IR was fed, and returns the outputs that it gives too."""
    model, answers = whole.model, whole.engines.folder()
    assert model.outline is not None
    named = {name.replace(":", "_"): name for name in cut.place.inputs}
    fed = {port.tensor: port.name for port in part.model.inputs}  # by their names in the IR
    in_ir = {port.name for port in part.model.outputs}
    own = [port.name for port in model.outputs if port.name not in in_ir]
    outputs = {key: named.get(name, name) for key, name in fed.items()} | {n: n for n in own}
    whole.engines.ask(
        SaveFront(model.outline.folder, outputs, str(folder), model.samples, str(answers))
    )
    for call, sample in enumerate(part.model.samples[: len(model.samples)]):
        given = load_arrays(Path(sample, INPUTS))
        wanted = {key: given[name] for key, name in fed.items()}
        wanted |= {name: whole.expected(call)[name] for name in own}
        answered = load_arrays(variant(answers, "front", call))
        for key, values in wanted.items():
            if not np.array_equal(answered[key], values, equal_nan=values.dtype.kind == "f"):
                raise InternalError(
                    f"The part before the cut gives another {key} once it is saved."
                )
    return own
