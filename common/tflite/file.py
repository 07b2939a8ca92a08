"""A TFLite file, unpacked into the classes of LiteRT's schema."""

import functools
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.errors import UsageError
from common.core.tensors import Array

IDENTIFIER = b"TFL3"
ABSENT = -1  # in place of an optional input


@functools.cache
def names_of(enumeration: type) -> dict[int, str]:
    return {value: name for name, value in vars(enumeration).items() if name[0].isupper()}


@dataclass(frozen=True)
class Operator:
    builtin: str  # or a custom op's own name
    inputs: list[int]  # places among its subgraph's tensors
    outputs: list[int]
    stored: Any  # the schema's OperatorT

    @property
    def options(self) -> dict[str, Any]:
        """By the schema's own names, with words for what it numbers."""
        fields = vars(self.stored.builtinOptions) if self.stored.builtinOptions else {}
        return dict(_option(re.sub("[A-Z]", r"_\g<0>", k).lower(), v) for k, v in fields.items())


@dataclass(frozen=True)
class TfliteFile:
    model: Any  # the schema's ModelT

    @classmethod
    def read(cls, content: bytes) -> "TfliteFile":
        if content[4:8] != IDENTIFIER:
            raise UsageError("it is not a TFLite file, since it lacks the mark TFL3")
        try:
            return cls(schema.ModelT.InitFromPackedBuf(content, 0))
        except (struct.error, IndexError, TypeError, ValueError):
            raise UsageError("the TFLite file is cut short or damaged") from None

    def packed(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=IDENTIFIER)
        return bytes(builder.Output())

    @property
    def main(self) -> Any:
        return self.model.subgraphs[0]

    def operators(self, subgraph: int = 0) -> list[Operator]:
        return [
            Operator(self._builtin(op.opcodeIndex), listed(op.inputs), listed(op.outputs), op)
            for op in self.model.subgraphs[subgraph].operators or ()
        ]

    def all_operators(self) -> Iterator[Operator]:
        for subgraph in range(len(self.model.subgraphs)):
            yield from self.operators(subgraph)

    def _builtin(self, index: int) -> str:
        code = self.model.operatorCodes[index]
        if code.customCode:
            return text_of(code.customCode)
        number = max(code.builtinCode, code.deprecatedBuiltinCode)  # old files have only the latter
        return names_of(schema.BuiltinOperator).get(number, f"BUILTIN_{number}")


def listed(vector: Any) -> list[int]:
    """The schema has None for a vector that is left out."""
    return [] if vector is None else list(map(int, vector))


def text_of(name: bytes | str | None) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else name or ""


def dtype_of(tensor: Any) -> str:
    """As TensorFlow names it, so a quantised int8 is a qint8."""
    name = names_of(schema.TensorType)[tensor.type].lower()
    return f"q{name}" if is_quantised(tensor) else name


def is_quantised(tensor: Any) -> bool:
    return scales_of(tensor).size > 0 and "INT" in names_of(schema.TensorType)[tensor.type]


def scales_of(tensor: Any) -> Array:
    scale = tensor.quantization and tensor.quantization.scale
    return np.array([] if scale is None else scale, np.float32)


def zero_points_of(tensor: Any) -> list[int]:
    return listed(tensor.quantization and tensor.quantization.zeroPoint)


def declared_shape(tensor: Any) -> list[int]:
    """With -1 for a size that is open."""
    return listed(tensor.shapeSignature) or listed(tensor.shape)


def quantised(values: Array, tensor: Any) -> Array:
    """Real numbers as the whole ones that stand for them in this tensor."""
    limits = np.iinfo(dtype_of(tensor).removeprefix("q"))
    steps = np.round(values / scales_of(tensor)[0]) + zero_points_of(tensor)[0]
    return np.asarray(np.clip(steps, limits.min, limits.max)).astype(limits.dtype)


def _option(name: str, value: Any) -> tuple[str, Any]:
    enumerations = {
        "padding": schema.Padding,
        "fused_activation_function": schema.ActivationFunctionType,
        "mode": schema.MirrorPadMode,
    }
    if name in enumerations:
        return name, names_of(enumerations[name]).get(value, value)
    if name.endswith("_type") and value in names_of(schema.TensorType):
        return name, names_of(schema.TensorType)[value].lower()
    return name, value.tolist() if isinstance(value, np.ndarray) else value
