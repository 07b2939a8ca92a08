"""OpenVINO's TFLite frontend, which `convert_model` chooses for a .tflite file."""

from pathlib import Path
from typing import Any

import openvino as ov

from common.core.frontend import TFLITE
from common.core.program import Program


def convert(program: Program, scratch: Path) -> Any:
    return ov.convert_model(
        program.path, **TFLITE.options(program.input_names, program.input_shapes)
    )
