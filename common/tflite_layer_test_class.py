"""The base class of upstream's TFLite layer tests."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from common.core.cell import Cell
from common.core.errors import BuildError
from common.core.frontend import TFLITE
from common.core.reference import TFLITE_GRAPH
from common.upstream import layer_test, tflite_test

# What `kwargs_to_prepare_input` may name: whole numbers from the first to just below the second.
KINDS_OF_DATA = {
    "positive": (1, 10),
    "int32_positive": (1, 10),
    "short_range": (-1, 1),
    "boolean": (0, 2),
}


class TFLiteLayerTest(layer_test.LayerTestBase):
    _layercheck_frontend = TFLITE

    inputs: Sequence[str] | None = None
    outputs: Sequence[str] | None = None
    allowed_ops: Sequence[str] | Sequence[Sequence[str]] | None = None

    def make_model(self, params: Mapping[str, Any]) -> Any:
        raise BuildError(f"{type(self).__name__} needs a make_model that returns a GraphDef.")

    def _prepare_input(
        self, inputs_dict: dict[str, Any], kind: str | None = None
    ) -> dict[str, Any]:
        if kind and kind not in KINDS_OF_DATA:
            raise BuildError(
                f"kwargs_to_prepare_input is {kind!r}. Use one of {', '.join(KINDS_OF_DATA)}."
            )
        return layer_test.whole_numbers(inputs_dict, *KINDS_OF_DATA.get(kind or "", ()))

    def produce_tflite_model(self, framework_model: Any, save_path: str) -> str:
        """Returns the file's path. A test that has a file already may return that."""
        path = Path(save_path, TFLITE_GRAPH)
        path.write_bytes(tflite_test.converted(framework_model, self.inputs, self.outputs))
        return str(path)

    def _test(
        self, ie_device: str, precision: str, temp_dir: str, params: Mapping[str, Any]
    ) -> None:
        __tracebackhide__ = True
        model = self.make_model(params)  # first, as it may set the three lists
        kind = params.get("kwargs_to_prepare_input")
        call = tflite_test.TfliteCall(
            model,
            lambda: self.produce_tflite_model(model, temp_dir),
            lambda shapes: self._prepare_input(shapes, *([kind] if kind else [])),
            self.allowed_ops,
            params.get("custom_eps"),
        )
        cell = Cell.parse(ie_device, precision, None, layer_test.RUNNING.get()[1])
        tflite_test.check(call, cell, params.get("infer_timeout", 60))
