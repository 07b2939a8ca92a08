"""In a worker: TensorFlow writes the reference of one case."""

from pathlib import Path

import tensorflow as tf

from common.core import package
from common.core.errors import BuildError
from common.core.reference import Manifest, Reference
from common.core.tensors import dtype_name, is_float, load_arrays
from common.core.tolerance import Exact, Rounded, Tolerance
from common.engines.protocol import OPERANDS, Record
from common.engines.serve import Announce
from common.engines.tf_graph import build_graph, run_graph, uses_strings


def record(request: Record, announce: Announce) -> object:
    folder, op_folder = Path(request.folder), Path(request.op_folder)
    operands = load_arrays(folder / OPERANDS)
    (folder / OPERANDS).unlink()
    builder = package.load_name(op_folder, "builder", "build")
    try:
        graph, inputs, outputs = build_graph(
            builder, operands, request.attrs, request.const, request.shapes
        )
    except Exception as error:
        raise BuildError(package.blame(error, op_folder / "builder.py")) from None

    announce("reference")
    expected = run_graph(graph, inputs, outputs)
    try:
        sums = package.sums(op_folder, operands, request.attrs, request.exact)
    except Exception as error:
        raise BuildError(package.blame(error, op_folder / "checks.py")) from None
    tolerances: dict[str, Tolerance] = dict.fromkeys(expected, Exact())
    magnitudes = {}
    for output, value in expected.items():
        name = output.removesuffix(":0")
        if (total := sums.get(name)) and is_float(value):
            tolerances[output] = Rounded(total.terms)
            magnitudes[output] = total.magnitude.reshape(value.shape)
    manifest = Manifest(
        id=request.id,
        op=op_folder.name,
        dtype=request.attrs.get("dtype") or next(map(dtype_name, operands.values()), None),
        tensorflow=tf.__version__,
        tolerances=tolerances,
        strings=uses_strings(graph),
        extension=op_folder.name if request.extension else None,
    )
    serialised = graph.as_graph_def().SerializeToString(deterministic=True)
    Reference(manifest, serialised, inputs, expected, magnitudes).save(folder)
    return None
