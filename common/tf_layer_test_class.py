"""The base class of upstream's TensorFlow layer tests, over our pipeline."""

from collections.abc import Sequence
from typing import Any

from common.core.cell import Cell
from common.upstream import layer_test


class CommonTFLayerTest(layer_test.LayerTestBase):
    _layercheck_run = staticmethod(layer_test.check)

    def _prepare_input(self, inputs_info: dict[str, Any], *_: object) -> dict[str, Any]:
        return layer_test.whole_numbers(inputs_info)

    def _test(
        self,
        framework_model: Any,
        ref_net: object,
        ie_device: str,
        precision: str,
        ir_version: object = None,
        temp_dir: object = None,
        *_: object,
        use_legacy_frontend: bool | None = None,
        use_new_frontend: bool | None = None,
        custom_eps: float | None = None,
        kwargs_to_prepare_input: object = None,
        infer_timeout: float = 60,
        input_names: Sequence[str] | None = None,
        input_shapes: Sequence[Sequence[int]] | None = None,
        output_names: Sequence[str] | None = None,
        **ignored: object,
    ) -> None:
        __tracebackhide__ = True
        if use_legacy_frontend is None and use_new_frontend is not None:
            use_legacy_frontend = not use_new_frontend
        frontend = {True: "legacy", False: "new", None: None}[use_legacy_frontend]
        extra = [kwargs_to_prepare_input] if kwargs_to_prepare_input else []
        self._layercheck_run(
            layer_test.LayerCall(
                framework_model, custom_eps, input_names, input_shapes, output_names
            ),
            lambda shapes: self._prepare_input(shapes, *extra),
            Cell.parse(ie_device, precision, frontend, layer_test.RUNNING.get()[1]),
            infer_timeout,
        )
