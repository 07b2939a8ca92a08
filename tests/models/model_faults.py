"""Faults to plant in real OpenVINO: most replace its translator for one TensorFlow op."""

import ctypes
import time
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as o
from openvino.frontend.tensorflow import ConversionExtension


def scaled(operation, factor):
    return lambda node: o.multiply(operation(node.get_input(0)), np.float32(factor)).outputs()


def crash(node):
    ctypes.string_at(0)


TRANSLATORS = {
    "Tanh": scaled(o.tanh, 1.01),
    "Softplus": scaled(o.softplus, 1.01),
    "Softmax": scaled(lambda x: o.softmax(x, -1), 1.001),
    "Sigmoid": scaled(o.sigmoid, 1.01),
    "Relu": lambda node: o.prelu(node.get_input(0), np.float32([0.01])).outputs(),
    "Round": lambda node: o.round(node.get_input(0), "half_away_from_zero").outputs(),
    "Log1p": scaled(o.relu, 2),
    "Cos": crash,
}


def shift_by_half_a_pixel(model):
    for node in model.get_ops():
        if node.get_type_name() == "Interpolate":
            node.set_attribute("coordinate_transformation_mode", "asymmetric")


def fuse_wrongly(model):
    """Spoils Abs(Sin(x)), but not when the Sin is an output too."""
    for node in [node for node in model.get_ops() if node.get_type_name() == "Abs"]:
        source = node.input_value(0)
        if source.get_node().get_type_name() == "Sin" and len(source.get_target_inputs()) == 1:
            node.input(0).replace_source_output(o.multiply(source, np.float32(1.1)).output(0))


def amplify_products(model):
    for node in [node for node in model.get_ops() if node.get_type_name() == "MatMul"]:
        readers, more = node.output(0).get_target_inputs(), o.multiply(node, np.float32(1.03))
        for reader in readers:
            reader.replace_source_output(more.output(0))


def plant(faults):
    convert = ov.convert_model
    rules = [ConversionExtension(op, TRANSLATORS[op]) for op in faults if op in TRANSLATORS]
    if "TANH" in faults:  # TFLite's
        rules.append(ov.frontend.ConversionExtension("TANH", TRANSLATORS["Tanh"]))

    def spoiled(path, **options):
        if "pieces-hang" in faults and path.endswith("graph.pb"):
            Path("hanging").touch()
            time.sleep(3600)
        extensions = [*rules, *(options.pop("extension", None) or ())]
        model = convert(path, **options, extension=extensions or None)
        if "fusion" in faults:
            fuse_wrongly(model)
        if "half-pixel" in faults:
            shift_by_half_a_pixel(model)
        if "products" in faults:
            amplify_products(model)
        return model

    ov.convert_model = spoiled
