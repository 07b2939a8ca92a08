"""TensorFlow writes the reference of one case."""

from pathlib import Path

import tensorflow as tf

from common.core import package
from common.core.case import Case
from common.core.errors import BuildError
from common.core.reference import Manifest, Reference
from common.core.tensors import dtype_name, is_float, load_arrays
from common.core.tolerance import Exact, Rounded, Tolerance
from common.engines.protocol import OPERANDS, Record, announce
from common.engines.tf_graph import build_graph, run_graph, uses_strings


def record(request: Record) -> None:
    folder = Path(request.folder)
    case = Case(**request.case, operands=load_arrays(folder / OPERANDS))
    (folder / OPERANDS).unlink()
    make_reference(Path(request.op_folder), case).save(folder)


def make_reference(op_folder: Path, case: Case) -> Reference:
    """The case's operands must already be drawn."""
    operands, builder = case.arrays(0), package.load_name(op_folder, "builder", "build")
    try:
        graph, inputs, outputs = build_graph(builder, operands, case.attrs, case.const, case.shapes)
    except Exception as error:
        raise BuildError(package.blame(error, op_folder / "builder.py")) from None

    announce("reference")
    expected = run_graph(graph, inputs, outputs)
    try:
        sums = package.sums(op_folder, operands, case.attrs, case.exact)
    except Exception as error:
        raise BuildError(package.blame(error, op_folder / "checks.py")) from None
    tolerances: dict[str, Tolerance] = dict.fromkeys(expected, Exact())
    magnitudes = {}
    for output, value in expected.items():
        if (total := sums.get(output.removesuffix(":0"))) and is_float(value):
            tolerances[output] = Rounded(total.terms)
            magnitudes[output] = total.magnitude.reshape(value.shape)
    manifest = Manifest(
        id=case.id,
        op=case.op,
        dtype=case.attrs.get("dtype") or next(map(dtype_name, operands.values()), None),
        tensorflow=tf.__version__,
        tolerances=tolerances,
        strings=uses_strings(graph),
        extension=case.op if case.extension else None,
    )
    serialised = graph.as_graph_def().SerializeToString(deterministic=True)
    return Reference(manifest, serialised, inputs, expected, magnitudes)
