"""Runs each folder's fixed.xml with OpenVINO alone, and prints those whose answers are wrong."""

import multiprocessing
import sys
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import openvino as ov

RTOL, ATOL = 2e-2, 2e-3  # the second is of the largest value; both leave room for f16 weights


def is_right(folder: Path) -> bool:
    request = (
        ov.Core()
        .compile_model(folder / "fixed.xml", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        .create_infer_request()
    )
    for sample in sorted((folder / "samples").glob("*.npz")):
        data, answers = np.load(sample), np.load(folder / "answers" / sample.name)
        for port in request.model_inputs:
            name = next(name for name in port.names if name in data)
            request.set_tensor(name, _tensor(data[name], port.element_type))
        request.infer()
        if not all(_agree(_array(request.get_tensor(n)), _plain(answers[n])) for n in answers):
            return False
    return True


def _tensor(array: Any, kind: Any) -> Any:
    if kind == ov.Type.string:
        return ov.Tensor(array)
    tensor = ov.Tensor(kind, ov.Shape(array.shape))
    if array.size:
        tensor.data.reshape(-1).view(np.uint8)[:] = np.frombuffer(array.tobytes(), np.uint8)
    return tensor


def _array(tensor: Any) -> Any:
    if tensor.element_type == ov.Type.string:
        # With no element, `bytes_data` takes the width of its texts from stray memory.
        return tensor.bytes_data if tensor.size else np.empty(list(tensor.shape), "S1")
    is_bf16 = tensor.element_type == ov.Type.bf16
    return tensor.data.view(ml_dtypes.bfloat16).astype(np.float32) if is_bf16 else tensor.data


def _plain(array: Any) -> Any:
    """NumPy saves bfloat16 as two bytes of no type."""
    return array.view(ml_dtypes.bfloat16).astype(np.float32) if array.dtype.kind == "V" else array


def _agree(actual: Any, expected: Any) -> bool:
    if actual.shape != expected.shape or expected.dtype.kind != "f":
        return np.array_equal(actual, expected)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return np.allclose(actual, expected, RTOL, ATOL * float(largest), equal_nan=True)


def check(folder: Path) -> None:
    if (folder / "needs_tokenizers").exists():
        import openvino_tokenizers  # noqa: F401
    sys.exit(not is_right(folder))


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):  # each in a process of its own, since one may crash
        process = multiprocessing.get_context("fork").Process(target=check, args=[folder])
        process.start()
        process.join()
        if process.exitcode:
            print(folder.name, flush=True)
