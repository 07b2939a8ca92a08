"""Asks OpenCL for what OpenVINO does not report: a GPU's driver, and whether it is a real GPU."""

import ctypes
from collections.abc import Iterator

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_DEVICE_NAME = 0x102B
CL_DRIVER_VERSION = 0x102D
EMULATED = 0x7F01  # only the emulator's layer answers this query


def identify(openvino_name: str) -> tuple[str | None, bool]:
    """The driver's version for the device that OpenVINO calls so, and whether it is emulated."""
    library = ctypes.CDLL("libOpenCL.so.1")

    def text(device: ctypes.c_void_p, query: int) -> str:
        buffer = ctypes.create_string_buffer(1024)
        library.clGetDeviceInfo(device, query, ctypes.c_size_t(len(buffer)), buffer, None)
        return buffer.value.decode(errors="replace").strip()

    for device in _devices(library):
        if text(device, CL_DEVICE_NAME) in openvino_name:
            return text(device, CL_DRIVER_VERSION), bool(text(device, EMULATED))
    return None, False


def _devices(library: ctypes.CDLL) -> Iterator[ctypes.c_void_p]:
    platforms, devices = (ctypes.c_void_p * 64)(), (ctypes.c_void_p * 64)()
    count = ctypes.c_uint()
    library.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
    for platform in map(ctypes.c_void_p, platforms[: count.value]):
        count = ctypes.c_uint()
        every = ctypes.c_uint64(CL_DEVICE_TYPE_ALL)
        library.clGetDeviceIDs(platform, every, len(devices), devices, ctypes.byref(count))
        yield from map(ctypes.c_void_p, devices[: count.value])
