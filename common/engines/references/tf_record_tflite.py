"""The reference of a case in a TFLite cell: a file made of its graph, and what TFLite answers."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import tensorflow as tf

from common.core import tflite_forms as forms
from common.core.arithmetic import Arithmetic
from common.core.errors import InexpressibleError
from common.core.reference import SLACK, Manifest, Reference
from common.core.tensors import Array, Arrays, is_float, split_runs
from common.engines.protocol import announce
from common.engines.references import tf_record, tf_to_tflite, tf_written
from common.engines.references.tf_case import DrawnCase
from common.judge import checks
from common.judge.compare import AS_TENSORFLOW, compare_reference
from common.judge.elements import Expectation
from common.tflite import file as stored
from common.tflite.file import TfliteFile
from common.tflite.reference import Answered, port_names

CANCELLING = 16  # how many times the largest result its terms may be
ABSURD = 1e6  # a step this many times the largest input or output
EMPTY_STEP = 1e-8  # the converter gives a tensor of zeros the range from -1e-6 to 1e-6


def make_reference(drawn: DrawnCase) -> Reference:
    """Raises InexpressibleError where TFLite has no such file, or cannot run it."""
    case = drawn.case
    answered = _answered(drawn)
    if case.tflite in forms.QUANTISED:
        reference = answered.in_steps(answered.reference(_manifest(drawn), case=case.id))
        constants = {f"{name}:0": drawn.runs[0][name] for name in case.const}
        return replace(reference, constants=constants)
    return _with_bound_of(tf_record.make_reference(drawn), answered, drawn)


def _answered(drawn: DrawnCase) -> Answered:
    form, const = drawn.case.tflite, drawn.case.const
    assert form
    drawn = replace(drawn, runs=[tf_to_tflite.data_for(form, run, const) for run in drawn.runs])
    graph, inputs, outputs = drawn.build()
    calls = split_runs(inputs)
    if not inputs:
        raise InexpressibleError("TFLite's converter folds a graph without inputs to nothing")
    announce("reference")
    largest = _largest_real(inputs, drawn.answer() or {}) if form in forms.QUANTISED else 0
    if form == forms.WRITTEN:
        return tf_written.answered(drawn, calls)
    content = tf_to_tflite.convert(graph, list(calls[0]), outputs, form, calls)
    file = TfliteFile.read(content)
    _require_work(file, form)
    if form in forms.QUANTISED:
        _require_ranges(file, largest)
    return Answered.of(content, [_as_the_file_takes(file, call) for call in calls])


def _largest_real(inputs: Arrays, outputs: Arrays) -> float:
    """Raises InexpressibleError unless they can be quantised."""
    if not any(x.dtype == np.float32 for x in inputs.values()):
        raise InexpressibleError("it has no float32 input to quantise")
    reals = [x for x in (*inputs.values(), *outputs.values()) if is_float(x)]
    if not all(np.isfinite(x).all() for x in reals):
        raise InexpressibleError("its values are not all finite, so they cannot be quantised")
    return max(float(np.abs(x).max(initial=0)) for x in reals)


def _require_work(file: TfliteFile, form: str) -> None:
    added = ("QUANTIZE", "DEQUANTIZE") if form in forms.QUANTISED else ("DEQUANTIZE",)
    working = [op for op in file.operators() if op.builtin not in added]
    if not working:
        raise InexpressibleError("TFLite's converter folds it to nothing")
    used = (file.main.tensors[at] for op in working for at in (*op.inputs, *op.outputs) if at >= 0)
    if form in forms.QUANTISED and not any(map(stored.is_quantised, used)):
        raise InexpressibleError("TFLite's converter leaves it in float32")


def _require_ranges(file: TfliteFile, largest: float) -> None:
    made = (place for op in file.operators() for place in op.outputs)
    computed = (file.main.tensors[x] for x in (*stored.listed(file.main.inputs), *made))
    scales = np.concatenate(list(map(stored.scales_of, computed)))
    if np.any(scales < EMPTY_STEP):  # rescaling to which overflows in TFLite's kernels
        raise InexpressibleError("a tensor is zero throughout, so it has no range to quantise")
    if np.any(scales > ABSURD * largest):  # as after some splits, where it differs in each run
        raise InexpressibleError("TFLite's converter gives a tensor a range far beyond its data")


def _as_the_file_takes(file: TfliteFile, call: Arrays) -> Arrays:
    places = stored.listed(file.main.inputs)

    def taken(value: Array, tensor: Any) -> Array:
        is_real = stored.is_quantised(tensor) and value.dtype == np.float32
        return stored.quantised(value, tensor) if is_real else value

    named = zip(port_names(file, places), places, strict=True)
    return {name: taken(call[name], file.main.tensors[place]) for name, place in named}


def _manifest(drawn: DrawnCase) -> Manifest:
    """It has no `promised`, which would take quantised levels for real numbers."""
    case = drawn.case
    return Manifest(
        id=case.id,
        op=case.op,
        dtype="int8",
        tensorflow=tf.__version__,
        tolerances={},
        attrs=dict(case.attrs),
    )


def _with_bound_of(original: Reference, answered: Answered, drawn: DrawnCase) -> Reference:
    """TensorFlow's graph and the file round alike, so the bound of the one serves the other."""
    held = Arithmetic(compressed=int(drawn.case.tflite == forms.FLOAT16))
    promised = checks.promised(drawn.folder, original) if original.manifest.promised_by else None
    expected = answered.outputs
    found = compare_reference(original, expected, held, promised=promised).findings
    unlike = [each for each in found if each.check != "bound"]
    manifest = msgspec.structs.replace(original.manifest, strings=False, extension=None)
    reference = answered.reference(manifest, case=drawn.case.id, unlike_tensorflow=bool(unlike))
    tolerances, magnitudes, truths = dict(reference.manifest.tolerances), {}, {}
    for name in expected.keys() & original.expected.keys():
        theirs, ours = Expectation.of(original, name), expected[name]
        if theirs.answer.dtype != ours.dtype:
            continue
        tolerances[name] = theirs.rule
        if theirs.magnitudes is None or theirs.truths is None:
            continue
        if theirs.answer.shape != ours.shape:  # no element has a counterpart
            magnitudes[name] = np.full(ours.shape, np.nan_to_num(theirs.magnitudes).max(initial=0))
        else:
            differs = theirs.wrong(ours.reshape(-1), held)[0].reshape(ours.shape)
            own_size = np.nan_to_num(np.abs(ours.astype(np.float64)), posinf=0)
            # Small moves do not get past a quantiser, so they miss the size of terms that cancel.
            largest = own_size.max(initial=0)
            least = largest if answered.is_quantised else own_size * differs
            # Where TFLite's answer is far smaller, TensorFlow's bound would swallow it.
            most = np.where(differs, CANCELLING * largest, np.inf)
            magnitudes[name] = np.fmax(np.fmin(theirs.magnitudes, most), least)
            truths[name] = np.where(differs, ours, theirs.truths)
    note = f"TFLite differs from TensorFlow: {unlike[0]}" if unlike else None
    predictions = dict(original.predictions)
    if unlike:
        predictions |= _as_tensorflow(original, held)
    return replace(
        reference,
        manifest=msgspec.structs.replace(reference.manifest, tolerances=tolerances, note=note),
        magnitudes=magnitudes,
        truths=truths,
        constants=original.constants,
        predictions=predictions,
    )


def _as_tensorflow(original: Reference, held: Arithmetic) -> Arrays:
    """TensorFlow's answer as a prediction, with the bound that it has in TensorFlow's cells."""
    predictions = {}
    for name, answer in original.expected.items():
        theirs = Expectation.of(original, name)
        predictions[f"{AS_TENSORFLOW} 0 {name}"] = answer
        if (bound := theirs.bound(slice(None), theirs.values, held)) is not None:
            predictions[f"{AS_TENSORFLOW} {SLACK} {name}"] = np.nan_to_num(bound, posinf=0)
    return predictions
