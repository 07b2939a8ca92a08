"""A reference is a graph, its inputs and TensorFlow's outputs: in memory, or in a folder."""

import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
import xxhash

from common.core.errors import UsageError
from common.core.files import SCHEMA, read_json, write_json
from common.core.tensors import MAX_ARRAY_BYTES, Arrays, load_arrays, save_arrays
from common.core.tolerance import Rounded, Tolerance

MANIFEST = "reference.json"
GRAPH = "graph.pb"
ARRAYS = ("inputs", "expected", "magnitudes")
FILES = (GRAPH, *(f"{name}.npz" for name in ARRAYS))


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    id: str
    op: str
    dtype: str | None = None
    tensorflow: str
    tolerances: dict[str, Tolerance]  # for each output
    strings: bool = False  # the graph needs openvino-tokenizers
    # The op whose extension.py converts the graph. A name, since a folder never carries code.
    extension: Annotated[str, msgspec.Meta(pattern=r"^\w+$")] | None = None
    input_names: list[str] | None = None  # for the converter, with input_shapes
    input_shapes: list[list[int]] | None = None
    checksums: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Reference:
    manifest: Manifest
    graph: bytes  # a serialised GraphDef
    inputs: Arrays  # by tensor name, such as "x:0"
    expected: Arrays
    magnitudes: Arrays = field(default_factory=dict)  # for outputs with a Rounded tolerance

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / GRAPH).write_bytes(self.graph)
        for name in ARRAYS:
            save_arrays(folder / f"{name}.npz", getattr(self, name))
        checksums = {name: _checksum(folder / name) for name in FILES}
        write_json(folder / MANIFEST, msgspec.structs.replace(self.manifest, checksums=checksums))

    @classmethod
    def load(cls, folder: Path) -> "Reference":
        manifest = read_json(folder / MANIFEST, Manifest)
        try:
            for name in FILES:
                if _checksum(folder / name) != manifest.checksums.get(name):
                    raise ValueError(f"{name} does not match its checksum")
            arrays = [load_arrays(folder / f"{name}.npz") for name in ARRAYS]
            reference = cls(manifest, (folder / GRAPH).read_bytes(), *arrays)
            reference._check_outputs()
        except (OSError, ValueError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise UsageError(f"{folder} is damaged: {error}. Make or fetch it again.") from None
        return reference

    def digest(self) -> str:
        """Equal for two references that ask the same question."""
        digest = xxhash.xxh3_64(self.graph)
        for array in self.inputs.values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _check_outputs(self) -> None:
        if self.manifest.tolerances.keys() != self.expected.keys():
            raise ValueError("its outputs and their tolerances differ")
        for name, rule in self.manifest.tolerances.items():
            magnitude = self.magnitudes.get(name)
            if isinstance(rule, Rounded) and (
                rule.terms < 0 or magnitude is None or magnitude.shape != self.expected[name].shape
            ):
                raise ValueError(f"the bound of {name} does not fit that output")


def _checksum(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"{path.name} is missing")
    if path.stat().st_size > MAX_ARRAY_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_ARRAY_BYTES >> 30} GiB")
    return xxhash.xxh3_64_hexdigest(path.read_bytes())
