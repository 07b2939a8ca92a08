"""The ways from a TensorFlow model into OpenVINO. Each has its converter in engines/frontends/."""

from collections.abc import Sequence
from dataclasses import dataclass

from common.core.precision import BF16, FP16, FP32, INT8, Precision


@dataclass(frozen=True)
class Frontend:
    name: str  # of its cells, and of its converter's module
    title: str  # in a bug report
    package: str  # on PyPI
    module: str  # where a script finds `convert_model`
    stack: str  # the extra that installs it
    precisions: tuple[Precision, ...] = (FP32, FP16, BF16)
    usual: bool = True  # its cells run without being named
    reads_tflite: bool = False  # and TFLite, not TensorFlow, gives the right answers
    switch: str | None = None  # an option of `convert_model` that must be True
    shapes_option: str | None = None  # without one, `input` takes each name with its shape
    extensible: bool = False  # it takes conversion extensions, such as the tokenizers
    follows_op_table: bool = False  # so op_table.cpp tells which ops a translator bears on
    loads_tensorflow: bool = False  # so it is slow to start, and may run what a model holds
    needs_an_input: bool = False  # it refuses a graph of constants alone
    last_release: str | None = None  # of OpenVINO, if later ones lack this frontend
    last_python: tuple[int, int] = (3, 99)

    def __str__(self) -> str:
        return self.name

    @property
    def has_repairs(self) -> bool:
        return self.extensible or self.reads_tflite

    def options(
        self, names: Sequence[str] | None, shapes: Sequence[Sequence[int]] | None
    ) -> dict[str, object]:
        """What `convert_model` is given beside the model, to fix its inputs' order and shapes."""
        options: dict[str, object]
        if self.shapes_option:
            options = {"input": names, self.shapes_option: shapes}
        elif names and shapes:
            options = {"input": list(zip(names, shapes, strict=True))}
        else:
            options = {"input": names or shapes}
        if self.switch:
            options[self.switch] = True
        return {option: value for option, value in options.items() if value}


NEW = Frontend(
    "new", "convert_model", "openvino", "openvino", "new", extensible=True, follows_op_table=True
)
LEGACY = Frontend(
    "legacy",
    "Model Optimizer's legacy frontend",
    "openvino-dev",
    "openvino.tools.mo",
    "legacy",
    switch="use_legacy_frontend",
    shapes_option="input_shape",
    loads_tensorflow=True,
    needs_an_input=True,
    last_release="2024.6.0",
    last_python=(3, 12),
)
TFLITE = Frontend(
    "tflite",
    "convert_model's TFLite frontend",
    "openvino",
    "openvino",
    "new",
    precisions=(FP32, FP16, INT8),
    usual=False,
    reads_tflite=True,
)

FRONTENDS = {frontend.name: frontend for frontend in (NEW, LEGACY, TFLITE)}
