"""Has TFLite's converter make a file of a graph, in one of the forms."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from common.core import tflite_forms as forms
from common.core.errors import InexpressibleError
from common.core.tensors import Array, Arrays
from common.tflite.file import TfliteFile, listed

UNLIKE = 5.0  # how many times wider each operand's range is than the one before


def convert(
    graph: Any, inputs: Sequence[str], outputs: Sequence[str], form: str = forms.FLOAT32,
    calls: Sequence[Arrays] = (),
) -> bytes:  # fmt: skip
    """With builtin ops only, and these names for its ports. `calls` calibrate a quantised form."""
    ports = ([graph.get_tensor_by_name(name) for name in names] for names in (inputs, outputs))
    converter = tf.compat.v1.lite.TFLiteConverter(graph.as_graph_def(), *ports)
    converter.exclude_conversion_metadata = True  # which takes a tenth of the time
    if form != forms.FLOAT32:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == forms.FLOAT16:
        converter.target_spec.supported_types = [tf.float16]
    if form in forms.ALL_INTEGER:
        # The calibrator resizes one input at a time, so it cannot go on to other shapes.
        alike = [call for call in calls if all(call[n].shape == calls[0][n].shape for n in inputs)]
        samples = [[_calibration(call[name], form) for name in inputs] for call in alike]
        converter.representative_dataset = lambda: samples
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        edges = {forms.UINT8_EDGES: tf.uint8, forms.SATURATED: tf.float32}.get(form, tf.int8)
        converter.inference_input_type = converter.inference_output_type = edges
        converter._experimental_disable_per_channel = form == forms.PER_TENSOR
    try:
        content = converter.convert()
    except Exception as error:  # of many types, from its Python and from MLIR
        raise InexpressibleError(f"TFLite's converter refuses it: {_reason(error)}") from None
    return _with_port_names(content, inputs, outputs)


def data_for(form: str, operands: Arrays, const: Sequence[str]) -> Arrays:
    """The operands, moved to where calibration gives the scales that the form is about."""
    fed = [name for name, x in operands.items() if x.dtype == np.float32 and name not in const]
    moved = {name: _moved(operands[name], form, place) for place, name in enumerate(fed)}
    return operands | {name: np.asarray(x, np.float32) for name, x in moved.items()}


def _moved(value: Array, form: str, place: int) -> Any:
    if form == forms.UNLIKE_SCALES:
        return value * UNLIKE ** (place % 3 - 1)
    sign = {forms.LOWEST_ZERO: 1, forms.HIGHEST_ZERO: -1}.get(form)
    return sign * np.abs(value) if sign else value


def _calibration(value: Array, form: str) -> Array:
    """To saturate, inputs get half their range, and sums of them less than that."""
    if form != forms.SATURATED or value.dtype != np.float32:
        return value
    is_extreme = (value == value.min()) | (value == value.max())
    return np.asarray(np.where(is_extreme, value / 2, value / 4), np.float32)


def _with_port_names(content: bytes, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
    file = TfliteFile.read(content)
    places = [*listed(file.main.inputs), *listed(file.main.outputs)]
    if len(places) != len(inputs) + len(outputs):
        raise InexpressibleError("TFLite's converter changes its inputs or outputs")
    renamed = False
    for place, name in reversed(list(zip(places, [*inputs, *outputs], strict=True))):
        tensor, wanted = file.main.tensors[place], name.removesuffix(":0").encode()
        renamed |= tensor.name != wanted
        tensor.name = wanted
    return file.packed() if renamed else content


def _reason(error: Exception) -> str:
    if lacking := re.findall(r"'tf\.(\w+)' op is neither a custom op nor a flex op", str(error)):
        return f"no builtin op does this {min(lacking)}"
    first = str(error).strip().partition("\n")[0]
    return re.sub(r"^.*error: (loc\(.*?\): )?", "", first)[:200] or type(error).__name__
