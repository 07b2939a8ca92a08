"""OpenVINO's TensorFlow frontend, as `ovc` and `convert_model` use it."""

from pathlib import Path
from typing import Any

import openvino as ov

from common.core.frontend import NEW
from common.core.loading import load_name
from common.core.program import Program
from common.targets import undeclared


def convert(program: Program, scratch: Path) -> Any:
    options = NEW.options(program.input_names, program.input_shapes)
    if program.extension:
        undeclared.refuse()
        options["extension"] = load_name(Path(program.extension), "extension", "EXTENSIONS") or None
    return ov.convert_model(program.path, **options)
