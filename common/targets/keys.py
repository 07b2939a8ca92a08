"""Cache keys: digests of everything that can change a reference or a verdict."""

import contextlib
import functools
import importlib.util
import os
import platform
import re
import site
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from common.core.layout import ANSWERS
from common.targets import inputs
from common.targets.cache import Cache
from common.targets.workspace import HARNESS, KNOWN_FAILURES, Target

# With what they import, these modules make every reference.
REFERENCE_HARNESS = {
    "common.targets.package",
    "common.engines.references.writer",
    "common.engines.serve",
    "common.engines.references.tf_cases",
}

# Prefixes of the environment variables that the engines and the libraries under them read.
TENSORFLOW_VARIABLES = (
    "TF_", "XLA_", "ONEDNN_", "DNNL_", "MKL", "OMP_", "GOMP_", "KMP_", "OPENBLAS_", "EIGEN_",
    "NPY_", "NUMPY_", "PROTOCOL_BUFFERS_", "PYTHONPATH", "PYTHONHOME", "PYTHONHASHSEED",
    "PYTHONOPTIMIZE", "PYTHONWARNINGS",
)  # fmt: skip
OPENVINO_VARIABLES = (
    "OV_", "OPENVINO", "INTEL_", "IE_", "MO_", "NGRAPH_", "TBB", "LD_", "DYLD_", "MALLOC_",
    "GLIBC_", "OCL_", "OPENCL_", "CL_", "NEO", "IGC_", "ZE_", "OVERRIDE",
)  # fmt: skip


class SourceDigests(NamedTuple):
    files: str  # the same in any checkout of them
    surroundings: str  # what else they reach for on this machine


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(parts, order="deterministic"))


def verdict_sources(target: Target) -> SourceDigests:
    """The harness is left out, so that a run over many targets need look at it only once."""
    found = inputs.of(target)
    shared = [content(str(file)) for file in inputs.others_failures(target)]
    return SourceDigests(digest(_own(found), shared), _surroundings(found))


def reference_sources(target: Target) -> str:
    """The op's files, what they declare or import, and the harness as far as it builds graphs."""
    found = inputs.of(target)
    harness = inputs.harness_files(REFERENCE_HARNESS | found.harness_modules)
    return digest(
        _own(found, without=(KNOWN_FAILURES, ANSWERS, "repairs.py")),
        _surroundings(found),
        [content(str(file)) for file in sorted(harness)],
    )


def harness() -> str:
    return digest([_tree(root) for root in HARNESS])


def tensorflow_side(cache: Cache) -> str:
    """What a reference depends on. Cells with the same TensorFlow build agree on it."""
    packages = ("tensorflow", "numpy", "ml_dtypes")
    return digest(
        [native_files(cache, _package_files(name)) for name in packages],
        [name for name in _distributions() if name.startswith(("protobuf", "ai_edge_litert"))],
        _variables(TENSORFLOW_VARIABLES),
        _processor(),
        sys.version,
    )


def openvino_side(cache: Cache) -> str:
    """What else a verdict depends on, short of the libraries and driver that a worker loads."""
    packages = ("openvino", "openvino_tokenizers")
    return digest(
        [native_files(cache, _package_files(name)) for name in packages],
        native_files(cache, _startup_files()),
        _distributions(),
        _variables(OPENVINO_VARIABLES),
    )


def native_files(cache: Cache, paths: Iterable[str]) -> str:
    """A digest of large files' contents, read again only when one of them has been touched.

    No program can set a file's ctime back, so a library replaced in place is noticed even when
    its size and mtime are kept.
    """
    stamps = []
    for path in sorted(paths):
        with contextlib.suppress(OSError):
            stamps.append((path, _stamp(path)))
    key = digest(repr(stamps))
    found = cache.read("builds", key, str)
    if found is None:
        found = digest([(os.fsencode(Path(path).name), content(path)) for path, _ in stamps])
        cache.write("builds", key, found)
    return found


def _own(found: inputs.Inputs, without: tuple[str, ...] = ()) -> list[tuple[bytes, str]]:
    named = ((name, file) for file, name in found.files.items() if file.name not in without)
    return sorted((os.fsencode(name), content(str(file))) for name, file in named)


def _surroundings(found: inputs.Inputs) -> str:
    """Nothing tells which variable or package an op's code uses, so all of them count."""
    ours = ("PYTEST_", "LAYERCHECK_")  # these differ from test to test, and from run to run
    variables = os.environ.items() if found.reads_environment else ()
    return digest(
        ascii(sorted(item for item in variables if not item[0].startswith(ours))),
        found.imports_packages and _distributions(),
    )


def _tree(root: Path) -> list[tuple[bytes, str]]:
    files, start = map(str, inputs.source_files(root)), len(str(root.parent))
    return [(os.fsencode(file[start:]), content(file)) for file in files]


def _stamp(path: str) -> tuple[int, ...]:
    stat = os.stat(path)  # noqa: PTH116 (thousands of files; Path would double the time)
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def content(path: str) -> str:
    """Reads a file once in a process, and again only when it has been touched."""
    try:
        stamp = _stamp(path)
        # A second edit within the clock's tick would leave the same stamp.
        settled = time.time_ns() - stamp[-1] > 2e9
        return (_read if settled else _read.__wrapped__)(path, stamp)
    except (FileNotFoundError, NotADirectoryError):
        return "absent"


@functools.cache
def _read(path: str, stamp: tuple[int, ...]) -> str:
    hasher = xxhash.xxh3_128()
    with Path(path).open("rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            hasher.update(chunk)
    return hasher.hexdigest()


def _package_files(name: str) -> Iterator[str]:
    """Wherever `import name` would look, so a source build on PYTHONPATH counts too."""
    spec = importlib.util.find_spec(name)
    for root in (spec and spec.submodule_search_locations) or []:
        for parent, folders, files in os.walk(root):
            folders[:] = [f for f in folders if f not in ("__pycache__", "include", "tests")]
            yield from (f"{parent}/{file}" for file in files)


def _startup_files() -> Iterator[str]:
    """Loose modules and .pth files, which can patch an engine as Python starts."""
    for folder in [*site.getsitepackages(), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]:
        for pattern in ("*.pth", "*.py") if folder else ():
            yield from map(str, Path(folder).glob(pattern))


def _distributions() -> list[str]:
    return sorted(p.name for top in site.getsitepackages() for p in Path(top).glob("*.dist-info"))


def _variables(prefixes: tuple[str, ...]) -> str:
    return repr(sorted(item for item in os.environ.items() if item[0].upper().startswith(prefixes)))


def _processor() -> list[object]:
    """Its model and instruction sets choose the kernels, and the core count splits the sums."""
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else platform.processor()
    fields = re.findall(r"^(?:model name|flags|Features|CPU part|microcode)\s*:.*", text, re.M)
    return [platform.machine(), sorted(set(fields)) or text, usable_cores()]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
