"""The script in a bug report on a TFLite file, which needs LiteRT in place of TensorFlow."""

import base64
import textwrap
import zlib
from collections.abc import Iterator

from common.core.tensors import BFLOAT16, split_name
from common.known.literal import BFLOAT16_SOURCE, TooLongError
from common.reports.short_script import ScriptWriter, one_or_list

MAX_BYTES = 1 << 20  # of a file, before it is compressed
_ANSWER = """\
kernels = Interpreter(model_content=file, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
for port in kernels.get_input_details():
    kernels.resize_tensor_input(port['index'], {feed}[port['name']].shape)
kernels.allocate_tensors()
for port in kernels.get_input_details():
    if {feed}[port['name']].size:
        kernels.set_tensor(port['index'], {feed}[port['name']])
kernels.invoke()
ports = {{port['name']: port for port in kernels.get_output_details()}}
want = {want}
print("TFLite's reference kernels", repr(want), flush=True)"""


class TfliteScript(ScriptWriter):
    def _lines(self) -> Iterator[str]:
        """Without TensorFlow, ml_dtypes gives NumPy and LiteRT their bfloat16."""
        return (line.replace(BFLOAT16_SOURCE, "ml_dtypes.bfloat16") for line in super()._lines())

    def _imports(self) -> Iterator[str]:
        variables = {"CI": "true", **self.outcome.cell.isa_variables}
        yield "import base64, faulthandler, os, pathlib, tempfile, zlib"
        yield f"os.environ.update({variables!r})  # CI: no telemetry"
        yield "import numpy as np, openvino as ov"
        arrays = self.outcome.reference.inputs | self.outcome.reference.expected
        if any(array.dtype == BFLOAT16 for array in arrays.values()):
            yield "import ml_dtypes"
        yield "from ai_edge_litert.interpreter import Interpreter, OpResolverType"
        yield ""
        yield "faulthandler.enable()  # so that a crash names its signal and line"

    def _graph(self) -> Iterator[str]:
        yield f"file = {bytes_source(self.outcome.reference.graph)}"

    def _tensor(self, name: str) -> str:
        return name_in_file(split_name(name)[0], self.outcome.reference.graph)

    def _right_answer(self) -> Iterator[str]:
        feed = "feeds[-1]" if self.run > 1 else "feed"
        yield _ANSWER.format(feed=feed, want=one_or_list(list(map(self._wanted, self.checks))))

    def _wanted(self, name: str) -> str:
        """LiteRT cannot read a tensor that has no elements."""
        port = f"ports[{self._tensor(name)!r}]"
        if self.outcome.reference.expected[name].size:
            return f"kernels.get_tensor({port}['index'])"
        return f"np.zeros({port}['shape'], {port}['dtype'])"

    def _convert(self) -> Iterator[str]:
        yield "pathlib.Path('model.tflite').write_bytes(file)"
        yield "model = ov.convert_model('model.tflite')"


def bytes_source(content: bytes) -> str:
    """Python that gives these bytes, with `base64` and `zlib`."""
    if len(content) > MAX_BYTES:
        raise TooLongError
    rows = textwrap.wrap(base64.b64encode(zlib.compress(content, 9)).decode(), 92)
    return "\n".join(["zlib.decompress(base64.b64decode(", *(f"    {row!r}" for row in rows), "))"])


def name_in_file(port: str, file: bytes) -> str:
    """A reference adds `:0` to a name with no port. The file holds each text after its length."""
    stored = len(port.encode()).to_bytes(4, "little") + port.encode()
    return port if stored in file else port.removesuffix(":0")
