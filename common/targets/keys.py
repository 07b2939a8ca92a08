"""Cache keys: digests of everything that can change a reference or a verdict."""

import contextlib
import importlib.util
import os
import platform
import re
import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import xxhash

from common.targets.cache import Cache
from common.targets.workspace import HARNESS, Target, source_files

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


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(parts, order="deterministic"))


def sources(target: Target, without: str = "") -> str:
    """The op's files, its deps and the harness, by content."""
    deps = [_tree(root, docs=True) for root in target.deps]
    return digest(_tree(target.folder, without=without), deps, harness())


def harness() -> str:
    return digest([_tree(root) for root in HARNESS])


def tensorflow_side(cache: Cache) -> str:
    """What a reference depends on. Cells with the same TensorFlow build agree on it."""
    packages = ("tensorflow", "numpy", "ml_dtypes")
    return digest(
        [native_files(cache, _package_files(name)) for name in packages],
        [name for name in _distributions() if name.startswith("protobuf")],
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
            stat = os.stat(path)  # noqa: PTH116 (thousands of files; Path would double the time)
            stamps.append((path, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    key = digest(repr(stamps))
    content = cache.read("builds", key, str)
    if content is None:
        content = digest([(os.fsencode(Path(path).name), _content(path)) for path, *_ in stamps])
        cache.write("builds", key, content)
    return content


def _tree(root: Path, *, docs: bool = False, without: str = "") -> list[tuple[bytes, str]]:
    files = (path for path in source_files(root, docs=docs) if path.name != without)
    return [(os.fsencode(path.relative_to(root.parent)), _content(str(path))) for path in files]


def _content(path: str) -> str:
    hasher = xxhash.xxh3_128()
    with contextlib.suppress(FileNotFoundError), Path(path).open("rb") as file:
        while chunk := file.read(1 << 20):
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
