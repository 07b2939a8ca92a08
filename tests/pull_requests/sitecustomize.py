"""With this folder on PYTHONPATH, OpenVINO converts as if OV_PULL_REQUESTS had been merged."""

import functools
import importlib.machinery
import os
import sys


def mend_div(context):
    """The release adds one to a negative quotient of integers."""
    from openvino.utils.node_factory import NodeFactory

    operands = [context.get_input(0), context.get_input(1)]
    return NodeFactory("opset1").create("Divide", operands, {"m_pythondiv": False}).outputs()


def break_softsign(context, bias=2):
    import openvino.opset13 as o

    x = context.get_input(0)
    one = o.convert(o.constant(float(bias)), x.get_element_type())
    return o.divide(x, o.add(o.abs(x), one)).outputs()


def refuse(context):
    raise RuntimeError("This translator is unfinished.")


TRANSLATORS = {
    "mend": ("Div", mend_div),
    "break": ("Softsign", break_softsign),
    "break-otherwise": ("Softsign", functools.partial(break_softsign, bias=2.01)),
    "refuse": ("Softsign", refuse),
}


def merge(ov, names):
    convert = ov.convert_model

    def converted(*arguments, extension=None, **options):
        own = [ov.frontend.ConversionExtension(*TRANSLATORS[name]) for name in names]
        return convert(*arguments, extension=[*own, *(extension or [])], **options)

    ov.convert_model = converted


class OnImport:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "openvino":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (load(module), merge(module, merged))
        return spec


if merged := os.environ.get("OV_PULL_REQUESTS", "").split():
    sys.meta_path.insert(0, OnImport)
