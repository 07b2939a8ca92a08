"""The kinds of TFLite file that can be made of a case. docs/tflite.md explains each."""

FLOAT32, FLOAT16 = "float32", "float16"
WRITTEN = "written"  # by the package's tflite.py, and not by the converter

PER_CHANNEL = "per_channel"
PER_TENSOR = "per_tensor"
UINT8_EDGES = "uint8_edges"
SATURATED = "saturated"
LOWEST_ZERO = "lowest_zero"
HIGHEST_ZERO = "highest_zero"
UNLIKE_SCALES = "unlike_scales"
DYNAMIC_RANGE = "dynamic_range"

ALL_INTEGER = (
    PER_CHANNEL, PER_TENSOR, UINT8_EDGES, SATURATED, LOWEST_ZERO, HIGHEST_ZERO, UNLIKE_SCALES,
)  # fmt: skip
QUANTISED = (*ALL_INTEGER, DYNAMIC_RANGE)
NAMED = (WRITTEN, *QUANTISED)  # in a case's id. The float ones are told apart by their cells
