"""Finding a GPU before anything is installed, and setting up the emulated one."""

import ctypes
import functools
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from common.core.errors import MachineError
from common.engines import opencl
from common.sessions import environments
from common.sessions.together import announce

LAYER = Path(__file__).with_name("pretend_gpu.c")
DRIVER_HELP = (
    "For an Intel GPU, install its OpenCL driver (intel-opencl-icd on Debian and Ubuntu) and join "
    "the render group. Without one, `nox -s gpu -- --emulate` runs the GPU plugin on the processor."
)


@functools.cache
def why_absent() -> str | None:
    """None when OpenCL lists a GPU. In a process of its own, since a bad driver can crash."""
    probe = subprocess.run(
        [sys.executable, "-I", opencl.__file__], capture_output=True, text=True, check=False
    )
    if probe.returncode == 0:
        return None
    vendors = os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
    found = probe.stdout.strip() or "the driver crashed when asked"
    return f"No GPU. Looked for an OpenCL GPU device, with drivers from {vendors}: {found}."


def emulator_variables(libraries: str | None = None) -> dict[str, str]:
    """Installs the emulator under .nox/ if need be. These variables turn it on for one process.

    `libraries` is the LD_LIBRARY_PATH to add to, if not the present one.
    """
    pins = environments.REQUIREMENTS / "emulator.txt"
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise MachineError(
            f"--emulate cannot work on {platform.system()} {platform.machine()}: Intel builds its "
            "CPU OpenCL runtime for x86-64 only, and the loader layer is for Linux."
        )
    try:
        ctypes.CDLL(opencl.LOADER)
    except OSError:
        raise MachineError(
            f"--emulate needs the OpenCL loader, {opencl.LOADER}. "
            "On Debian or Ubuntu: apt install ocl-icd-libopencl1"
        ) from None
    if b"OPENCL_LAYERS" not in (loader := _loader_file()).read_bytes():
        raise MachineError(
            f"--emulate needs an OpenCL loader that takes layers, and {loader} does not. "
            "Install ocl-icd 2.3 or later, which Debian 12 and Ubuntu 24.04 have."
        )

    def install(folder: Path) -> None:
        _build_layer(folder / "pretend_gpu.so")
        announce(
            "Downloading Intel's CPU OpenCL runtime: about 250 MB, and 780 MB unpacked. It is "
            "under Intel's own licence, the Intel End User License Agreement for Developer Tools."
        )
        environments.uv("pip", "install", "--python", folder, "--requirements", pins)
        (folder / "vendors").mkdir()
        (folder / "vendors/cpu.icd").write_text(f"{folder / 'lib/libintelocl.so'}\n")

    folder = environments.refreshed("emulator", [pins.read_text(), LAYER.read_text()], install)
    libraries = os.environ.get("LD_LIBRARY_PATH") if libraries is None else libraries
    searched = [str(folder / "lib"), *filter(None, [libraries])]
    return {
        "OCL_ICD_VENDORS": str(folder / "vendors"),
        "OPENCL_LAYERS": str(folder / "pretend_gpu.so"),
        "LD_LIBRARY_PATH": os.pathsep.join(searched),
        # With OpenVINO's own TBB, the runtime lists no device. By name, as a path may hold spaces.
        "LD_PRELOAD": "libtbb.so.12",
        "CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION": "-1",  # or a 2-D MatMul gives mostly zeros
    }


def _loader_file() -> Path:
    """The loader that this process has opened."""
    mapped = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    return next(Path(line.split(maxsplit=5)[5]) for line in mapped if "/libOpenCL" in line)


def _build_layer(output: Path) -> None:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        raise MachineError(
            f"--emulate needs a C compiler, and found no {compiler[0]}. "
            "On Debian or Ubuntu: apt install gcc"
        )
    command = [*compiler, "-shared", "-fPIC", "-O1", "-o", str(output), str(LAYER)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise MachineError(
            "--emulate could not build its loader layer, which needs the OpenCL headers. On Debian "
            f"or Ubuntu: apt install opencl-c-headers. It said: {done.stderr.strip()[:500]}"
        )
