"""The converter makes GATHER of a lookup in a table of floats."""

from common.tflite.writer import Writer


def write(file: Writer, params: int, indices: int, gathered: int, **_: object) -> None:
    file.operator("EMBEDDING_LOOKUP", [indices, params], [gathered])
