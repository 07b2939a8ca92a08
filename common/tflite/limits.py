"""Reads a stranger's TFLite file, and refuses one that is damaged or absurd before it runs."""

import math
import struct
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.errors import UsageError
from common.core.tensors import MAX_ARRAY_BYTES
from common.tflite import file as stored
from common.tflite import parts
from common.tflite.file import ABSENT, IDENTIFIER, TfliteFile

MAX_PARTS = 200_000  # subgraphs, tensors, operators, buffers and entries of signatures, together
MAX_LISTED = 64 << 20  # bytes of names, and numbers in lists. Many parts may share one long list
MAX_RANK = 32
MAX_DEPTH = 64  # of loops and branches inside one another
MAX_ELEMENTS = 2**31  # of all tensors together

_DAMAGED = "it is cut short or damaged"


def read(content: bytes) -> TfliteFile:
    """The error's message says what is wrong with "it"."""
    if content[4:8] != IDENTIFIER:
        raise UsageError("it lacks the mark TFL3, with which every TFLite file begins")
    try:
        _require_few_parts(schema.Model.GetRootAs(content, 0))
        file = TfliteFile.read(content)
    except (struct.error, IndexError, TypeError, ValueError, OverflowError):
        raise UsageError(_DAMAGED) from None
    if not file.model.subgraphs:
        raise UsageError("it holds no graph")
    for buffer in (each for each in file.model.buffers or () if each.offset > 1):
        if buffer.offset + buffer.size > len(content):  # these weights follow the flatbuffer
            raise UsageError(_DAMAGED)
        buffer.data = np.frombuffer(content, np.uint8, buffer.size, buffer.offset)
        buffer.offset = buffer.size = 0
    tensors = [tensor for graph in file.model.subgraphs for tensor in graph.tensors or ()]
    if sum(_elements(tensor, len(file.model.buffers or ())) for tensor in tensors) > MAX_ELEMENTS:
        raise UsageError(f"its tensors have over {MAX_ELEMENTS:,} elements in all")
    for graph in file.model.subgraphs:
        _require_wiring(graph, len(file.model.operatorCodes or ()))
    _require_signatures(file.model)
    _require_shallow(file)
    return file


def _require_few_parts(model: Any) -> None:
    """Before anything is unpacked, since that takes time and memory for each."""
    counted = listed = 0

    def each(table: Any, vector: str) -> Any:
        nonlocal counted
        counted += (count := getattr(table, f"{vector}Length")())
        if counted > MAX_PARTS:
            raise UsageError(f"it claims over {MAX_PARTS:,} tensors, operators and other parts")
        return map(getattr(table, vector), range(count))

    def add(*lengths: int) -> None:
        nonlocal listed
        if (listed := listed + sum(lengths)) > MAX_LISTED:
            raise UsageError(f"its names and lists take over {MAX_LISTED >> 20} MiB")

    each(model, "Buffers")
    for code in each(model, "OperatorCodes"):
        add(len(code.CustomCode() or b""))
    for entry in each(model, "Metadata"):
        add(len(entry.Name() or b""))
    for signature in each(model, "SignatureDefs"):
        add(len(signature.SignatureKey() or b""))
        for port in (*each(signature, "Inputs"), *each(signature, "Outputs")):
            add(len(port.Name() or b""))
    for graph in each(model, "Subgraphs"):
        add(len(graph.Name() or b""), graph.InputsLength(), graph.OutputsLength())
        for op in each(graph, "Operators"):
            add(op.InputsLength(), op.OutputsLength(), op.IntermediatesLength())
        for tensor in each(graph, "Tensors"):
            add(len(tensor.Name() or b""), tensor.ShapeLength(), tensor.ShapeSignatureLength())
            each(tensor, "VariantTensors")
            if steps := tensor.Quantization():
                add(steps.ScaleLength(), steps.ZeroPointLength())
            if sparsity := tensor.Sparsity():
                each(sparsity, "DimMetadata")


def _elements(tensor: Any, buffers: int) -> int:
    name, shape = stored.text_of(tensor.name)[:100], stored.listed(tensor.shape)
    if tensor.buffer >= max(buffers, 1) or tensor.type not in stored.names_of(schema.TensorType):
        raise UsageError(f"its tensor {name} has a buffer or a type that does not exist")
    if max(len(shape), len(stored.declared_shape(tensor))) > MAX_RANK:
        raise UsageError(f"its tensor {name} has over {MAX_RANK} axes")
    if min(shape, default=0) < -1 or 4 * abs(math.prod(shape)) > MAX_ARRAY_BYTES:
        raise UsageError(f"its tensor {name} has the shape {shape}, and the limit is 2 GiB")
    scales = stored.scales_of(tensor)
    if stored.is_quantised(tensor) and not (
        np.isfinite(scales).all() and stored.zero_points_of(tensor) and scales.min() >= 0
    ):
        raise UsageError(f"its tensor {name} has no usable scale and zero point")
    return abs(math.prod(shape))


def _require_wiring(graph: Any, codes: int) -> None:
    count = len(graph.tensors or ())
    ends = [*stored.listed(graph.inputs), *stored.listed(graph.outputs)]
    for op in graph.operators or ():
        ends += (place for place in stored.listed(op.inputs) if place != ABSENT)
        ends += [*stored.listed(op.outputs), *stored.listed(op.intermediates)]
        if op.opcodeIndex >= codes:
            raise UsageError("one of its operators has a code that does not exist")
    if not all(0 <= place < count for place in ends):
        raise UsageError("it refers to a tensor that does not exist")


def _require_signatures(model: Any) -> None:
    for signature in model.signatureDefs or ():
        if signature.subgraphIndex >= len(model.subgraphs):
            raise UsageError("one of its signatures names a graph that does not exist")


def _require_shallow(file: TfliteFile) -> None:
    count = len(file.model.subgraphs)
    calls = [{n for op in file.operators(at) for n in parts.bodies_of(op)} for at in range(count)]
    if not all(0 <= number < count for called in calls for number in called):
        raise UsageError("one of its loops or branches names a graph that does not exist")
    reached = set(range(count))
    for _ in range(MAX_DEPTH + 1):
        reached = {number for at in reached for number in calls[at]}
    if reached:
        raise UsageError(f"its loops and branches call themselves, or lie over {MAX_DEPTH} deep")
