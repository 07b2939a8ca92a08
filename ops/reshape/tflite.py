"""Old files have the shape as an option. Where it is an input too, the input decides."""

from ai_edge_litert import schema_py_generated as schema

from common.tflite.writer import Writer


def write(file: Writer, x: int, shape: int, y: int) -> None:
    if shape in file.file.main.inputs:
        file.operator("RESHAPE", [x, shape], [y], schema.ReshapeOptionsT([]))
    else:
        file.operator("RESHAPE", [x], [y], schema.ReshapeOptionsT(file.value(shape).tolist()))
