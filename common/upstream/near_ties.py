"""Integers that a Keras model makes of floats, where the last bit of the float decides them.

An image that is resized and rounded has many such pixels, and either neighbour is right for them.
"""

from dataclasses import replace

import pytest

from common.core.tensors import is_float, load_arrays
from common.engines.outcome import Outcome
from common.model import bound
from common.model.protocol import Model, Shake, Subject, variant
from common.upstream import onednn

RUNS = 32  # each flips a tie about every other time, and an image has hundreds of them


def accept(config: pytest.Config, outcome: Outcome, model: Model, with_onednn: bool) -> Outcome:
    """Passes over the elements that TensorFlow too gives when its roundings are disturbed."""
    expected, used = outcome.reference.expected, outcome.arithmetic
    wrong = {found.output for found in outcome.verdict.findings if found.check == "values"}
    names = [name for name in expected if name in wrong and not is_float(expected[name])]
    names = [name for name in names if outcome.actual[name].shape == expected[name].shape]
    if not (names and used and model.outline):
        return outcome
    subject = Subject(model.outline.folder, model.samples[0])
    _shake(config, Shake(subject, used, list(range(RUNS)), str(outcome.folder)), with_onednn)
    files = (variant(outcome.folder, "run", number) for number in range(RUNS))
    runs = [load_arrays(file) for file in files if file.exists()]
    judged = {
        name: bound.judge(expected[name], outcome.actual[name], [run[name] for run in runs], None)
        for name in names
    }
    if any(judgement.wrong for judgement in judged.values()):
        return outcome
    accepted = outcome.answered(outcome.actual | {name: expected[name] for name in names}, None)
    flipped = sum(judgement.flipped for judgement in judged.values())
    note = f"{flipped} values differ at near-ties, which TensorFlow's own rounding can flip too."
    return replace(accepted, actual=outcome.actual).amended(warnings=(note,))


def _shake(config: pytest.Config, request: Shake, with_onednn: bool) -> None:
    from common.model import tf_pieces

    if with_onednn:
        onednn.call(config, "common.model.tf_pieces:shake", request, type(None))
    else:
        tf_pieces.shake(request)
