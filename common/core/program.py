"""A program is whatever OpenVINO is given to run: a GraphDef, a SavedModel or an IR."""

from pathlib import Path

import msgspec

from common.core.port import Port

# In a repaired graph: the op that stands for one of OpenVINO's, and a part of each new node's name.
OPENVINO_OP = "LayercheckOpenVinoOp"
REPAIR_SCOPE = "/layercheck_repair_"


class Program(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    path: str
    inputs: list[Port]
    outputs: list[Port]  # those that are compared
    strings: bool = False  # it needs openvino-tokenizers
    # What the converter is told of the inputs, and the package whose extension.py it takes.
    input_names: list[str] | None = None
    input_shapes: list[list[int]] | None = None
    extension: str | None = None
    repaired: bool = False
    foreign: bool = False  # nothing has checked yet that it is safe to load
    renamed: bool = False  # OpenVINO's model may rightly have other names for its ports

    @property
    def is_ir(self) -> bool:
        return Path(self.path).suffix.lower() == ".xml"
