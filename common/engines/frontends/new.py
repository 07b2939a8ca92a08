"""OpenVINO's TensorFlow frontend, as `ovc` and `convert_model` use it."""

import json
from pathlib import Path
from typing import Any

import openvino as ov

from common.core.frontend import NEW
from common.core.loading import load_name
from common.core.program import OPENVINO_OP, Program
from common.targets import undeclared


def convert(program: Program, scratch: Path) -> Any:
    options: dict[str, Any] = NEW.options(program.input_names, program.input_shapes)
    if program.extension:
        undeclared.refuse()
        options["extension"] = load_name(Path(program.extension), "extension", "EXTENSIONS") or None
    if program.repaired:
        own = ov.frontend.ConversionExtension(OPENVINO_OP, _openvino_op)
        options["extension"] = [own, *(options.get("extension") or ())]
    return ov.convert_model(program.path, **options)


def _openvino_op(context: Any) -> list[Any]:
    """Makes the node that a repair asked for with `openvino_op`."""
    from openvino.utils.node_factory import NodeFactory  # only from 2025.0 on

    asked = json.loads(context.get_attribute("token"))
    inputs = [context.get_input(index) for index in range(context.get_input_size())]
    node = NodeFactory(asked["opset"]).create(asked["op"], inputs, asked["attributes"])
    node.friendly_name = f"{asked['name']}/{asked['op']}"
    return list(node.outputs())
