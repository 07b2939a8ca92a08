"""Asks OpenCL what OpenVINO does not report. As a script, exits 0 if there is a GPU."""

import ctypes
import sys
from collections.abc import Iterator

LOADER = "libOpenCL.so.1"
CL_DEVICE_TYPE = 0x1000
CL_DEVICE_TYPE_GPU = 4
CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_DEVICE_NAME = 0x102B
CL_DRIVER_VERSION = 0x102D
EMULATED = 0x7F01  # only the emulator's layer answers this query


def identify(openvino_name: str) -> tuple[str | None, bool]:
    """The driver's version for the device that OpenVINO calls so, and whether it is emulated."""
    library = ctypes.CDLL(LOADER)

    def text(device: ctypes.c_void_p, query: int) -> str:
        buffer = ctypes.create_string_buffer(1024)
        library.clGetDeviceInfo(device, query, ctypes.c_size_t(len(buffer)), buffer, None)
        return buffer.value.decode(errors="replace").strip()

    for device in _devices(library):
        if text(device, CL_DEVICE_NAME) in openvino_name:
            return text(device, CL_DRIVER_VERSION), bool(text(device, EMULATED))
    return None, False


def _why_no_gpu() -> str | None:
    try:
        library = ctypes.CDLL(LOADER)
    except OSError:
        return f"the loader, {LOADER}, is not installed"
    for device in _devices(library):
        kind = ctypes.c_uint64()
        size = ctypes.c_size_t(ctypes.sizeof(kind))
        library.clGetDeviceInfo(device, CL_DEVICE_TYPE, size, ctypes.byref(kind), None)
        if kind.value & CL_DEVICE_TYPE_GPU:
            return None
    return "none is listed"


def _devices(library: ctypes.CDLL) -> Iterator[ctypes.c_void_p]:
    platforms, devices = (ctypes.c_void_p * 64)(), (ctypes.c_void_p * 64)()
    count = ctypes.c_uint()
    library.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
    for platform in map(ctypes.c_void_p, platforms[: count.value]):
        count = ctypes.c_uint()
        every = ctypes.c_uint64(CL_DEVICE_TYPE_ALL)
        library.clGetDeviceIDs(platform, every, len(devices), devices, ctypes.byref(count))
        yield from map(ctypes.c_void_p, devices[: count.value])


if __name__ == "__main__" and (reason := _why_no_gpu()):
    print(reason)
    sys.exit(1)
