"""The converter folds every Rank to a constant."""

from common.tflite.writer import Writer


def write(file: Writer, x: int, rank: int) -> None:
    file.operator("RANK", [x], [rank])
