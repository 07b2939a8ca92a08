"""The converter makes RESHAPE of a Squeeze whose sizes it knows."""

from ai_edge_litert import schema_py_generated as schema

from common.tflite.writer import Writer


def write(file: Writer, x: int, y: int, axis: list[int]) -> None:
    file.operator("SQUEEZE", [x], [y], schema.SqueezeOptionsT(axis))
