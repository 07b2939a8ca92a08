"""Runs the graph on OpenVINO and exits non-zero while the result differs from the right one.

Needs OpenVINO and NumPy, and openvino-tokenizers for strings. Usage: python repro.py [DEVICE]
"""

import faulthandler
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["CI"] = "true"  # no telemetry

import numpy as np
import openvino as ov

faulthandler.enable()  # so that a crash names its signal and line
here = Path(__file__).parent
case, failure = (json.loads((here / f"{n}.json").read_bytes()) for n in ("reference", "failure"))
inputs, expected, bounds = (np.load(here / f"{n}.npz") for n in ("inputs", "expected", "bounds"))
cell, half = failure["cell"], failure["cell"]["precision"] == "FP16"
engine, file = ("TFLite", "graph.tflite") if case.get("tflite") else ("TensorFlow", "graph.pb")
if cell.get("isa"):
    os.environ["ONEDNN_MAX_CPU_ISA"] = os.environ["OV_CPU_MAX_ISA"] = cell["isa"].upper()
if case["strings"] and cell["frontend"] == "new":
    importlib.import_module("openvino_tokenizers")

core = ov.Core()
ir = here / "model.xml"  # used only in place of the legacy converter, which later releases lack
if cell["frontend"] != "legacy" or not ir.exists():
    graph, names, shapes = str(here / file), case["input_names"], case["input_shapes"]
    if cell["frontend"] == "legacy":
        mo = importlib.import_module("openvino.tools.mo")
        model = mo.convert_model(graph, input=names, input_shape=shapes, use_legacy_frontend=True)
    else:
        rules = importlib.import_module("extension").EXTENSIONS if case["extension"] else None
        given = list(zip(names, shapes, strict=True)) if names and shapes else names or shapes
        model = ov.convert_model(graph, input=given, extension=rules)
    scratch = tempfile.TemporaryDirectory()
    ir = Path(scratch.name, "model.xml")
    ov.save_model(model, str(ir), compress_to_fp16=half)
device = sys.argv[1] if len(sys.argv) > 1 else cell["device"]
hint = {"INFERENCE_PRECISION_HINT": failure["environment"]["precision_hint"]}
compiled = core.compile_model(core.read_model(str(ir)), device, hint)


def find(ports: list[Any], name: str) -> Any:
    """A tensor of the model's second run is saved as `x:0@2`. A legacy IR may call it `x`."""
    name = name.partition("@")[0]
    return next((port for port in ports if {name, name[:-2], f"{name}:0"} & port.names), None)


request, answers = compiled.create_infer_request(), {}
for run in dict.fromkeys(name.partition("@")[2] for name in expected):
    for name in (name for name in inputs if name.partition("@")[2] == run):
        if (port := find(compiled.inputs, name)) is None:
            continue
        value = inputs[name]
        tensor = ov.Tensor(port.element_type, list(value.shape))
        if value.size and value.dtype.kind == "S":
            tensor.bytes_data = value.reshape(-1)
        elif value.size:  # bfloat16 and quantised types are stored as raw bytes
            tensor.data[...] = value.view(tensor.data.dtype) if value.dtype.kind == "V" else value
        request.set_tensor(port, tensor)
    for port in compiled.outputs:  # an element that is never written must not pass as a zero
        if port.partial_shape.is_static and port.element_type != ov.Type.string:
            request.get_tensor(port).data[...] = 77
    request.infer()
    for name in (name for name in expected if name.partition("@")[2] == run):
        if (port := find(compiled.outputs, name)) is None:
            sys.exit(f"{name} is not among the outputs")
        tensor = request.get_tensor(port)
        data = tensor.bytes_data if tensor.element_type == ov.Type.string else tensor.data
        answers[name] = (data.copy(), tensor.element_type == ov.Type.bf16)

# Only what went wrong is checked, so that the script passes once that is mended.
findings, stopped = failure["verdict"]["findings"], failure["verdict"]["stage"] != "compare"
reported = {(f["output"], f["check"]) for f in [f for f in findings if not f["known"]] or findings}
wrong = undecided = False
for name in expected:
    (got, is_bf16), want = answers[name], expected[name]
    same_dtype = got.dtype == want.dtype or got.dtype.kind == want.dtype.kind == "S"
    if want.dtype == "V2":  # bfloat16 is the upper half of a float32
        same_dtype = is_bf16
        want = (want.view("u2").astype("u4") << 16).view("f4")
    if is_bf16:
        got = (got.view("u2").astype("u4") << 16).view("f4")
    padded = got.size > want.size and got.ndim == want.ndim
    a, b = (got[tuple(map(slice, want.shape))] if padded else got).ravel(), want.ravel()
    same = a.size == b.size and a.tolist() == b.tolist()
    if a.size == b.size and (b.dtype.kind == "f" or name in bounds):  # whole steps have a bound too
        with np.errstate(invalid="ignore"):
            near = abs(a.astype("f8") - b) <= bounds[name].ravel() if name in bounds else False
        equal = (a == b) & (np.signbit(a) == np.signbit(b))
        same = bool(np.all(near | equal | (np.isnan(a) & np.isnan(b))))
    if case.get("promised_by") and not same:  # another answer may be right too, but not the saved
        saved = np.load(here / "actual.npz").get(name, got)
        same = answers[name][0].tobytes() != saved.tobytes()
        undecided |= same
    checks = {"dtype": same_dtype, "shape": got.shape == want.shape, "values": same}
    for check in (check for check, holds in checks.items() if not holds):
        if stopped or (name.partition("@")[0].removesuffix(":0"), check) in reported:
            shown = repr(name)[1:-1]  # a newline in it must not start a line
            print(f"{shown}: wrong {check}\n  {engine + ':':11} {want!r}\n  OpenVINO:   {got!r}")
            wrong = True
if undecided and not wrong:
    print(f"OpenVINO {ov.get_version()} gives neither {engine}'s answer nor the saved one.")
    print("The op leaves a choice, so it may be right. `layercheck replay` on this folder tells.")
    sys.exit(4)
print(f"OpenVINO {ov.get_version()}", "differs from" if wrong else "agrees with", engine)
sys.exit(wrong)
