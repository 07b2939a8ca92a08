"""Work that the two precisions share through the cache, and that a rerun of a case finds again.

A graph is converted once for both. Where compression leaves its IR as it was, and the device
computes in f32 anyway, the second precision would also repeat the very same inference.
"""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from common.core.environment import Environment
from common.core.frontend import Frontend
from common.core.reference import INPUTS, Reference
from common.core.verdict import Finding
from common.engines.protocol import IR
from common.targets import keys
from common.targets.cache import Cache

LARGEST = 1 << 20  # bytes; the time of a larger case is not worth its place in the cache


class Product(msgspec.Struct):
    """What one step made, or how it failed."""

    files: dict[str, bytes] = {}
    failure: Finding | None = None


@dataclass(frozen=True)
class SharedWork:
    cache: Cache
    build_key: str  # a digest of the installed OpenVINO

    def conversion_key(self, reference: Reference, frontend: Frontend) -> str | None:
        """None for one that is not kept. An extension is code, and may read anything."""
        about = reference.manifest
        if (about.extension and frontend.extensible) or len(reference.graph) > LARGEST:
            return None
        given = (about.id, about.strings, about.input_names, about.input_shapes)
        code = _code("frontends/new.py", "frontends/legacy.py", "serve.py")
        return keys.digest(self.build_key, code, frontend, reference.graph, given)

    def inference_key(self, folder: Path, reference: Reference, where: Environment) -> str | None:
        paths = [folder / IR, (folder / IR).with_suffix(".bin"), folder / INPUTS]
        answers = sum(array.nbytes for array in reference.expected.values())
        if answers + sum(path.stat().st_size for path in paths) > LARGEST:
            return None
        given = (reference.manifest.id, reference.manifest.strings, list(reference.expected))
        files = [path.read_bytes() for path in paths]
        return keys.digest(self.build_key, _code("ov_run.py", "serve.py"), where, files, given)

    def get(self, key: str) -> Product | None:
        return self.cache.read("work", key, Product)

    def put(self, key: str, product: Product) -> None:
        self.cache.write("work", key, product)


def _code(*names: str) -> list[bytes]:
    return [(Path(__file__).parent / name).read_bytes() for name in names]
