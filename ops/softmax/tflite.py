"""SOFTMAX can scale its input, which the converter leaves to a MUL."""

from ai_edge_litert import schema_py_generated as schema

from common.tflite.writer import Writer


def write(file: Writer, logits: int, softmax: int, beta: float) -> None:
    file.operator("SOFTMAX", [logits], [softmax], schema.SoftmaxOptionsT(beta))
