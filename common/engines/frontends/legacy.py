"""The legacy frontend, Model Optimizer. Importing this takes seconds."""

import logging.handlers
import os
import re
from pathlib import Path
from typing import Any

import tensorflow as tf
from openvino.tools.mo import convert_model
from tensorflow.python.framework import op_def_registry

from common.core.errors import LayercheckError
from common.core.frontend import LEGACY
from common.core.program import Program
from common.engines import tf_reach
from common.engines.frontends import mo_shortcuts

_ADVICE = re.compile(r"It can happen|Or because|Run Model|Cannot infer shapes or values for node")


def convert(program: Program, scratch: Path) -> Any:
    path = Path(program.path)
    if program.foreign:
        _refuse_side_effects(path.read_bytes())
    if path.parent != scratch:  # it writes beside the model
        path = scratch / ("linked.pb" if path.is_file() else "linked")
        path.symlink_to(Path(program.path).absolute())
    options = LEGACY.options(program.input_names, program.input_shapes)
    complaints = logging.handlers.BufferingHandler(capacity=10_000)
    complaints.setLevel(logging.ERROR)
    logging.root.addHandler(complaints)
    home = Path.cwd()
    os.chdir(scratch)  # it writes a temporary IR in the current folder, which cells share
    try:
        model = convert_model(str(path), **options)
    except Exception as error:  # it says where Model Optimizer stopped; only the log says why
        lines = [record.getMessage().strip() for record in complaints.buffer]
        reasons = [line for line in lines if line and not _ADVICE.match(line)][:4]
        raise LayercheckError(f"Model Optimizer: {' '.join([str(error), *reasons])}") from None
    finally:
        os.chdir(home)
        logging.root.removeHandler(complaints)
    if not (
        model.has_rt_info("legacy_frontend")
        and model.get_rt_info("legacy_frontend").astype(str) == "True"
    ):
        raise LayercheckError("Model Optimizer did not use its legacy frontend")
    return model


def _refuse_side_effects(graph: bytes) -> None:
    """Model Optimizer has TensorFlow run the ops that it does not know, whoever wrote them."""
    parsed = tf.compat.v1.GraphDef.FromString(graph)
    bodies = [parsed.node, *(function.node_def for function in parsed.library.function)]
    for node in (node for body in bodies for node in body):
        if op_def_registry.get(node.op) and tf_reach.reaches_out(node):
            raise LayercheckError(
                f"the graph has a {node.op} op, which Model Optimizer could run on this machine. "
                "Replay it on the new frontend."
            )


mo_shortcuts.take()
