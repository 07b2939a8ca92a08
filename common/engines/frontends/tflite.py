"""OpenVINO's TFLite frontend, which `convert_model` chooses for a .tflite file."""

import functools
import inspect
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from common.core.frontend import TFLITE
from common.core.layout import package_folder
from common.core.loading import load_name
from common.core.program import REPAIR_SCOPE, Program
from common.core.stand_in import StandIn, stand_ins
from common.engines.ov_quantised import key, opset
from common.known.repairs import TFLITE_FILE_NAME
from common.targets.workspace import find_ops_folder


def convert(program: Program, scratch: Path) -> Any:
    options = TFLITE.options(program.input_names, program.input_shapes)
    if program.repaired:
        return _with_repairs(program.path, options)
    return ov.convert_model(program.path, **options)


def _with_repairs(path: str, options: dict[str, object]) -> Any:
    rules = [
        ov.frontend.ConversionExtension(each.op, functools.partial(_build, each))
        for each in stand_ins(Path(path).read_bytes())
    ]
    return ov.convert_model(path, extension=rules or None, **options)


def _build(asked: StandIn, context: Any) -> list[Any]:
    inputs = [context.get_input(index) for index in range(context.get_input_size())]
    if asked.package:
        folder = package_folder(find_ops_folder(), asked.package)
        function = load_name(folder, Path(TFLITE_FILE_NAME).stem, asked.function)
    else:
        function = {"fence": _fence, "copy": _copy}[asked.function]
    taken = inspect.signature(function).parameters
    given = {name: value for name, value in asked.options.items() if name in taken}
    given |= {name: _with_repairs(path, {}) for name, path in asked.branches.items()}
    results = [x.output(0) if isinstance(x, ov.Node) else x for x in function(*inputs, **given)]
    _name_new_nodes(results, inputs, asked.name)
    return results


def _name_new_nodes(results: list[Any], inputs: list[Any], name: str) -> None:
    """By that name, the constants among them stay float32."""
    seen, pending = {key(port.node) for port in inputs}, [port.node for port in results]
    while pending:
        if key(node := pending.pop()) not in seen:
            seen.add(key(node))
            node.friendly_name = f"{name}{REPAIR_SCOPE}{len(seen)}"
            pending += [port.node for port in node.input_values()]


def _fence(tensor: Any) -> list[Any]:
    zero = opset.constant(np.zeros(1, np.int32))
    return [opset.roll(tensor, zero, zero)]


def _copy(tensor: Any) -> list[Any]:
    return [opset.convert_like(tensor, tensor)]
