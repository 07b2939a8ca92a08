"""Writes a TFLite file operator by operator, for what TFLite's converter never emits."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.tensors import Array, dtype_name
from common.tflite.file import ABSENT, TfliteFile, dtype_of, listed

SCHEMA_VERSION = 3
LARGEST_OLD_CODE = 127  # the first field for an operator's code has one byte


class Writer:
    """Adds to a file's main subgraph. A tensor is known by its place there."""

    def __init__(self, file: TfliteFile | None = None) -> None:
        empty = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.file = file or TfliteFile(
            schema.ModelT(SCHEMA_VERSION, [], [empty], buffers=[schema.BufferT()])
        )

    def tensor(self, dtype: str, shape: Sequence[int], name: str = "", **fields: Any) -> int:
        """`fields` are those of the schema's Tensor, such as `quantization`."""
        tensors, kind = self.file.main.tensors, getattr(schema.TensorType, dtype.upper())
        name = name or f"tensor_{len(tensors)}"
        tensors.append(schema.TensorT(list(shape), kind, name=name, hasRank=True, **fields))
        return len(tensors) - 1

    def tensor_like(self, place: int, name: str) -> int:
        """Of the same type, shape and scale, but with no values of its own."""
        tensors = self.file.main.tensors
        tensors.append(tensor := copy.copy(tensors[place]))
        tensor.name, tensor.buffer, tensor.sparsity, tensor.isVariable = name, 0, None, False
        return len(tensors) - 1

    def input(self, dtype: str, shape: Sequence[int], name: str = "", **fields: Any) -> int:
        place = self.tensor(dtype, shape, name, **fields)
        self.file.main.inputs = [*listed(self.file.main.inputs), place]
        return place

    def constant(self, value: Array, name: str = "", **fields: Any) -> int:
        buffers = self.file.model.buffers
        buffers.append(schema.BufferT(np.frombuffer(value.tobytes(), np.uint8)))
        return self.tensor(dtype_name(value), value.shape, name, buffer=len(buffers) - 1, **fields)

    def shape(self, place: int) -> list[int]:
        return listed(self.file.main.tensors[place].shape)

    def value(self, place: int) -> Array:
        """Of a tensor that `constant` has added."""
        tensor = self.file.main.tensors[place]
        stored = self.file.model.buffers[tensor.buffer].data
        return np.frombuffer(stored, dtype_of(tensor)).reshape(tensor.shape)

    def operator(
        self, builtin: str, inputs: Sequence[int | None], outputs: Sequence[int],
        options: Any = None, at: int | None = None,
    ) -> None:  # fmt: skip
        """`options` is one of the schema's, such as AddOptionsT. It goes last, or else `at`.

        Any other name than a builtin's is a custom op's.
        """
        codes = self.file.model.operatorCodes
        code = getattr(schema.BuiltinOperator, builtin, schema.BuiltinOperator.CUSTOM)
        custom = builtin if code == schema.BuiltinOperator.CUSTOM else None
        codes.append(schema.OperatorCodeT(min(code, LARGEST_OLD_CODE), custom, builtinCode=code))
        kind = options and getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        taken = [ABSENT if place is None else place for place in inputs]
        operators = self.file.main.operators
        operator = schema.OperatorT(len(codes) - 1, taken, list(outputs), kind or 0, options)
        operators.insert(len(operators) if at is None else at, operator)
