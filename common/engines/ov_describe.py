"""In a worker: check that a cell can work on this machine, and say what it runs on."""

import importlib.metadata
import os
import platform
import re
from pathlib import Path

import numpy as np
import openvino as ov

from common.core.cell import Cell
from common.core.environment import Environment, Machine
from common.core.errors import MachineError
from common.core.oldest import why_too_old
from common.engines import opencl, ov_run
from common.targets import keys


def describe(cell: Cell) -> Machine:
    if why := why_too_old(_openvino_version()):
        raise MachineError(why)
    listed = ov_run.core().available_devices if cell.device != "CPU" else ["CPU"]
    aliases = {*listed, *(f"{name}.0" for name in listed), *(n.partition(".")[0] for n in listed)}
    if cell.device not in aliases:
        raise MachineError(f"OpenVINO lists no {cell.device}, only {', '.join(listed)}")
    computed = _check_known_answer(cell)
    if cell.precision.needs and computed != cell.precision.hint:
        held = f" held to {cell.isa}" if cell.isa else ""
        raise MachineError(
            f"this processor{held} ignores a request for {cell.precision.hint}, and computes in "
            f"{computed}. Run the {cell.precision} cell on one with {cell.precision.needs}"
        )
    name = ov_run.core().get_property(cell.device, "FULL_DEVICE_NAME").strip()
    driver, is_processor = opencl.identify(name) if cell.device_kind == "GPU" else (None, False)
    unhinted = ov_run.core().get_property(cell.device, "INFERENCE_PRECISION_HINT")
    libraries = _loaded_libraries()
    own = (path for path in libraries if Path(path).name.startswith("libopenvino"))
    environment = Environment(
        openvino=ov.get_version(),
        tensorflow=_installed("tensorflow", "tensorflow-cpu", "tf-nightly", "tf-nightly-cpu"),
        device_name=name,
        device=cell.device,
        driver=driver,
        tokenizers=_tokenizers_version(),
        emulated=is_processor,
        precision_used=computed,
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        isa=cell.isa,
        kernels=_kernels() if cell.device == "CPU" else None,
        vnni=cell.device == "CPU" and _has_vnni(),
        default_precision=ov_run.type_name(unhinted),
        precision_hint=ov_run.precision_hint(cell),
        dynamic_quantisation=_dynamic_quantisation(cell),
        litert=_installed("ai-edge-litert"),
        build=keys.digest(sorted(set(map(keys.content, own))))[:8],
    )
    return Machine(environment, libraries)


def _openvino_version() -> str:
    """Before 2023.1 only openvino.runtime tells it."""
    module = ov if hasattr(ov, "get_version") else importlib.import_module("openvino.runtime")
    return str(module.get_version())


def _check_known_answer(cell: Cell) -> str:
    """Multiplies small whole numbers, which is exact at any precision. Returns that precision."""
    opset = getattr(ov, "opset13", None) or ov.runtime.opset13  # where 2024 releases keep it
    a = np.arange(32 * 32, dtype=np.float32).reshape(32, 32) % 5
    left, right = (opset.parameter(a.shape, np.float32) for _ in range(2))
    model = ov.Model([opset.matmul(left, right, False, False)], [left, right])
    compiled = ov_run.compile_model(model, cell)
    answer = compiled([a, a])[0]
    # On the CPU a wrong product is a finding for the cases to explain, not a broken driver.
    if cell.device_kind == "GPU" and not np.array_equal(answer, a @ a):
        raise MachineError("it multiplies two 32 × 32 matrices wrongly")
    return ov_run.computed_in(compiled, cell)


def _dynamic_quantisation(cell: Cell) -> int | None:
    """The CPU plugin reports a size always, and uses it only with VNNI."""
    name = "DYNAMIC_QUANTIZATION_GROUP_SIZE"
    if name not in ov_run.core().get_property(cell.device, "SUPPORTED_PROPERTIES"):
        return None
    is_able = cell.device != "CPU" or _has_vnni()
    return int(ov_run.core().get_property(cell.device, name)) if is_able else 0


def _installed(*names: str) -> str | None:
    """The version of a package that has one of these names, without importing it."""
    for name in names:
        for found in importlib.metadata.distributions(name=name):
            return found.version
    return None


def _kernels() -> str:
    """The widest family of kernels that both the processor and ONEDNN_MAX_CPU_ISA allow."""
    flags = _processor_flags()
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "avx512_core_bf16").lower()
    if "avx512bw" in flags and limit.startswith(("avx512", "avx10", "all", "default")):
        with_bf16 = "avx512_bf16" in flags and limit not in ("avx512_core", "avx512_core_vnni")
        return "avx512_bf16" if with_bf16 else "avx512"
    if "avx2" in flags and limit not in ("sse41", "avx"):
        return "avx2"
    return "sse41" if "sse4_1" in flags else platform.machine()


def _has_vnni() -> bool:
    """Whether the processor has VNNI in a form that ONEDNN_MAX_CPU_ISA allows."""
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "all").lower()
    if limit in ("sse41", "avx", "avx2", "avx512_core"):
        return False
    return ("avx_vnni" if _kernels() == "avx2" else "avx512_vnni") in _processor_flags()


def _processor_flags() -> list[str]:
    listing = Path("/proc/cpuinfo")
    return listing.read_text().split() if listing.exists() else []


def _tokenizers_version() -> str | None:
    """None when it is missing, or was built for another OpenVINO."""
    try:
        import openvino_tokenizers

        ov.Core()  # loads the extension
    except Exception as error:
        release = ov.get_version().partition("-")[0]
        for found in importlib.metadata.distributions(name="openvino-tokenizers"):
            if found.version.startswith(f"{release}."):  # so string cases must not be skipped
                raise MachineError(
                    f"openvino-tokenizers {found.version} matches it, but fails to import "
                    f"({type(error).__name__}: {error}). Reinstall or remove that package"
                ) from None
        return None
    usable = getattr(openvino_tokenizers, "is_openvino_tokenizers_compatible", True)
    return str(openvino_tokenizers.__version__) if usable else None


def _loaded_libraries() -> list[str]:
    """A source build and a GPU driver keep their libraries outside any Python package."""
    maps = Path("/proc/self/maps")
    text = maps.read_text() if maps.exists() else ""
    loaded = set(map(Path, re.findall(r" (/.*\.so[.\d]*)$", text, re.MULTILINE)))
    # Frontends and extensions lie beside the core library, and are loaded only while in use.
    homes = {path.parent for path in loaded if path.name.startswith("libopenvino")}
    return sorted(map(str, loaded.union(*(home.glob("libopenvino*") for home in homes))))
