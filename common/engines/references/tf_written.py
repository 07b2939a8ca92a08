"""The file of a case that its package's tflite.py writes, since the converter would not."""

from collections.abc import Sequence

from common.core.errors import BuildError, InexpressibleError
from common.core.loading import blaming, load_name
from common.core.tensors import Arrays, dtype_name
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_graph import run_graph
from common.tflite.reference import Answered
from common.tflite.writer import Writer


def answered(drawn: DrawnCase, calls: Sequence[Arrays]) -> Answered:
    """Such a case was picked by hand, so a file that TFLite refuses is the package's fault."""
    path = drawn.folder / "tflite.py"
    if drawn.case.shapes != "static":
        raise BuildError(f"{path} writes static shapes only. Drop `shapes` from this case.")
    writer = Writer()
    ports = _add_ports(writer, drawn)
    with blaming(path):
        load_name(drawn.folder, "tflite", "write")(writer, **ports, **drawn.case.attrs)
        content = writer.file.packed()
    if not writer.file.operators():
        raise BuildError(f"{path} adds no operator for this case. Call `file.operator` in it.")
    try:
        return Answered.of(content, calls)
    except InexpressibleError as error:
        raise BuildError(f"{path} writes a wrong file. {error}") from None


def _add_ports(writer: Writer, drawn: DrawnCase) -> dict[str, int]:
    """The operands, and the outputs with the types and shapes that TensorFlow gives them."""
    operands = {
        name: writer.constant(x, name)
        if name in drawn.case.const
        else writer.input(dtype_name(x), x.shape, name)
        for name, x in drawn.runs[0].items()
    }
    answers = {name.removesuffix(":0"): x for name, x in run_graph(*drawn.build()).items()}
    outputs = {name: writer.tensor(dtype_name(x), x.shape, name) for name, x in answers.items()}
    writer.file.main.outputs = list(outputs.values())
    return operands | outputs
