"""The converter makes MINIMUM and MAXIMUM of a clip."""

from common.tflite.writer import Writer


def write(file: Writer, x: int, y: int, **_: object) -> None:
    file.operator("RELU_0_TO_1", [x], [y])
