"""With the option `offset`, each end counts from its begin."""

from ai_edge_litert import schema_py_generated as schema

from common.tflite.writer import Writer


def write(file: Writer, x: int, begin: int, end: int, strides: int, y: int) -> None:
    lengths = file.constant(file.value(end) - file.value(begin))
    options = schema.StridedSliceOptionsT(offset=True)
    file.operator("STRIDED_SLICE", [x, begin, lengths, strides], [y], options)
