"""A reference is a graph, its inputs and TensorFlow's outputs: in memory, or in a folder."""

import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import xxhash

from common.core import released
from common.core.arithmetic import Arithmetic
from common.core.errors import UsageError
from common.core.facts import Facts
from common.core.files import SCHEMA, read_json, write_json
from common.core.tensors import MAX_ARRAY_BYTES, Arrays, load_arrays, save_arrays, split_runs
from common.core.tolerance import Measured, Stated, Steps, Tolerance

MANIFEST = "reference.json"
GRAPH, TFLITE_GRAPH = "graph.pb", "graph.tflite"
INPUTS = "inputs.npz"
ARRAYS = ("inputs", "expected")
OPTIONAL_ARRAYS = ("magnitudes", "truths", "constants", "predictions")  # saved if there are any
SCOPE = "op"  # of the builder's nodes, which leaves every plain name free for the outputs
SLACK = "slack"  # in place of a prediction's number: how far from it an element may be

PackageName = Annotated[str, msgspec.Meta(pattern=r"^\w+$")]


class Source(msgspec.Struct, frozen=True, kw_only=True):
    """The graph as Python, for a bug report. It is text here, and layercheck never runs it."""

    lines: list[str]  # none for a graph that is too large
    ops: list[str]  # but for constants, placeholders and identities
    settings: list[str]  # the attributes that are not at their defaults
    shapes: str  # of its placeholders: static, dynamic or unranked
    stripped: bool  # the attributes that are at their defaults have been left out
    runnable: bool  # TensorFlow's CPU kernels take the graph as it is


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    id: str
    op: str
    dtype: str | None = None
    tensorflow: str
    tflite: str | None = None  # LiteRT's release, where the graph is a TFLite file and it answered
    note: str | None = None  # for the verdict, whose status it leaves as it is
    tolerances: dict[str, Tolerance]  # for each output
    strings: bool = False  # the graph needs openvino-tokenizers
    # These two name an op's package, since a folder never carries code.
    extension: PackageName | None = None  # its extension.py converts the graph
    promised_by: PackageName | None = None  # its checks.py says what of the answer is fixed
    repaired: bool = False  # the graph has had repairs, and the rest is as it was before them
    input_names: list[str] | None = None  # for the converter, with input_shapes
    input_shapes: list[list[int]] | None = None
    attrs: dict[str, Any] = {}  # what the builder was given beside the operands
    facts: list[Facts] = []
    predicted: list[str] = []  # for a graph of no package, the predictions that could be had
    source: Source | None = None
    checksums: dict[str, str] = {}

    @property
    def graph_file(self) -> str:
        return TFLITE_GRAPH if self.tflite else GRAPH

    @property
    def engine(self) -> str:
        """The one that gave the right answers."""
        return "TFLite" if self.tflite else "TensorFlow"


@dataclass(frozen=True, eq=False)
class Reference:
    manifest: Manifest
    graph: bytes  # a serialised GraphDef, or a TFLite file
    inputs: Arrays  # by tensor name, such as "x:0"; those of a second run end in "@2"
    expected: Arrays
    magnitudes: Arrays = field(default_factory=dict)  # for each output that rounds
    truths: Arrays = field(default_factory=dict)  # the same outputs from a wider type
    constants: Arrays = field(default_factory=dict)  # the operands that are not fed
    predictions: Arrays = field(default_factory=dict)  # by "prediction number output"

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.manifest.graph_file).write_bytes(self.graph)
        saved = [*ARRAYS, *(name for name in OPTIONAL_ARRAYS if getattr(self, name))]
        for name in saved:
            save_arrays(folder / f"{name}.npz", getattr(self, name))
        checksums = {name: _checksum(folder / name) for name in _files(self.manifest, saved)}
        write_json(folder / MANIFEST, msgspec.structs.replace(self.manifest, checksums=checksums))

    @classmethod
    def load(cls, folder: Path, used: Arithmetic = Arithmetic()) -> "Reference":  # noqa: B008
        """A bound that the folder only gives a formula for is stated for this arithmetic."""
        stored = read_json(folder / MANIFEST, dict[str, Any])
        try:
            manifest = msgspec.convert(released.manifest(stored, used), Manifest)
            saved = [*ARRAYS, *(n for n in OPTIONAL_ARRAYS if f"{n}.npz" in manifest.checksums)]
            for name in _files(manifest, saved):
                if _checksum(folder / name) != manifest.checksums.get(name):
                    raise ValueError(f"{name} does not match its checksum")
            arrays = {name: load_arrays(folder / f"{name}.npz", mapping=True) for name in saved}
            reference = cls(manifest, (folder / manifest.graph_file).read_bytes(), **arrays)
            reference._check_outputs()
            reference.magnitudes.update(released.bounds(stored, arrays, used))
        except (OSError, ValueError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise UsageError(f"{folder} is damaged: {error}. Make or fetch it again.") from None
        return reference

    def repaired(self, graph: bytes) -> "Reference":
        manifest = msgspec.structs.replace(self.manifest, repaired=True, source=None)
        return replace(self, manifest=manifest, graph=graph)

    def digest(self) -> str:
        """Equal for two references that ask the same question."""
        digest = xxhash.xxh3_64(self.graph)
        for array in self.inputs.values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def operands(self, run: int = 1) -> Arrays:
        """What the op's builder was given, with complex operands in one piece again."""
        runs = split_runs({**self.constants, **self.inputs})
        tensors = {**self.constants, **runs[min(run, len(runs)) - 1]}
        given = (name for name in tensors if not name.startswith(f"{SCOPE}/"))
        named = {name.removesuffix(":0"): tensors[name] for name in given}
        for name in [name.removesuffix("_real") for name in named if name.endswith("_real")]:
            if f"{name}_imag" in named:
                real = named.pop(f"{name}_real")
                named[name] = real.astype(np.result_type(real, np.complex64))
                named[name].imag = named.pop(f"{name}_imag")
        return named

    def _check_outputs(self) -> None:
        if self.manifest.tolerances.keys() != self.expected.keys():
            raise ValueError("its outputs and their tolerances differ")
        split_runs(self.inputs), split_runs(self.expected)  # which refuse a name with no run in it
        for name, rule in self.manifest.tolerances.items():
            if isinstance(rule, Measured | Stated | Steps):
                expected = self.expected[name]
                arrays = (self.magnitudes.get(name), self.truths.get(name, expected))
                sound = not isinstance(rule, Measured) or rule.units > 0
                if not sound or any(a is None or a.shape != expected.shape for a in arrays):
                    raise ValueError(f"the bound of {name} does not fit that output")


def _files(manifest: Manifest, arrays: list[str]) -> list[str]:
    return [manifest.graph_file, *(f"{name}.npz" for name in arrays)]


def _checksum(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"{path.name} is missing")
    if path.stat().st_size > MAX_ARRAY_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_ARRAY_BYTES >> 30} GiB")
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
