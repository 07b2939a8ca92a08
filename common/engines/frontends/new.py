"""In a worker: from a GraphDef file to the IR that users would deploy."""

from pathlib import Path
from typing import Any

import openvino as ov

from common.core.files import read_json
from common.core.loading import load_name
from common.core.reference import GRAPH, MANIFEST, Manifest
from common.engines.protocol import Convert
from common.targets import undeclared


def convert(request: Convert) -> None:
    folder = Path(request.folder)
    manifest = read_json(folder / MANIFEST, Manifest)
    if request.frontend.loads_tensorflow:
        from common.engines.frontends import legacy as ov_legacy

        if request.foreign:
            ov_legacy.refuse_side_effects((folder / GRAPH).read_bytes())
        model = ov_legacy.convert(folder / GRAPH, manifest)
    else:
        model = _convert_new(folder / GRAPH, manifest, request.ops_folder)
    for precision, name in sorted(request.irs.items(), reverse=True):  # compression comes last
        ov.save_model(model, str(folder / name), compress_to_fp16=precision == "FP16")


def _convert_new(graph: Path, manifest: Manifest, ops_folder: str | None) -> Any:
    extensions = None
    if manifest.extension and ops_folder:
        undeclared.refuse()
        extensions = load_name(Path(ops_folder, manifest.extension), "extension", "EXTENSIONS")
    names, shapes = manifest.input_names, manifest.input_shapes
    inputs = list(zip(names, shapes, strict=True)) if names and shapes else names or shapes
    return ov.convert_model(str(graph), input=inputs, extension=extensions or None)
