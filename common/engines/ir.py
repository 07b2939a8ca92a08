"""An IR's constants, read and replaced in its own two files, without OpenVINO."""

import functools
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from common.core.program import REPAIR_SCOPE
from common.core.tensors import Array

_FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
_NARROW = re.compile(r"[iu][23468]|u1|nf4|f[48]e.*")  # types that hold quantised weights
_WIDE = re.compile(r"b?f(16|32|64)")


@dataclass(frozen=True, eq=False)
class Constant:
    place: tuple[int, str]  # the number of its graph or body, and its name there
    layer: str  # the name of the first layer that reads it
    values: Array
    compressed: bool  # it is held in f16, and widened before it is read


@dataclass(frozen=True)
class Ir:
    xml: Path

    @functools.cached_property
    def constants(self) -> list[Constant]:
        """Those of floats. Their values are mapped from the disk."""
        return [constant for constant, _ in self._constants(ElementTree.parse(self.xml))]

    @functools.cached_property
    def quantisers(self) -> int:
        """How many layers round values to a few steps, or make floats of quantised weights."""
        count = 0
        for graph in _graphs(ElementTree.parse(self.xml)):
            readers = _readers(graph)
            for layer in graph.iterfind("layers/layer"):
                count += layer.get("type") in ("FakeQuantize", "FakeConvert")
                if layer.get("type") == "Const" and _NARROW.fullmatch(_data(layer, "element_type")):
                    reader = readers.get(layer.get("id"), layer)
                    count += bool(_WIDE.fullmatch(_data(reader, "destination_type")))
        return count

    def with_values(self, values: Mapping[tuple[int, str], Array], xml: Path) -> "Ir":
        """Saves a copy. New values go at the end, since equal constants share their bytes."""
        tree = ElementTree.parse(self.xml)
        shutil.copyfile(self.xml.with_suffix(".bin"), xml.with_suffix(".bin"))
        with xml.with_suffix(".bin").open("ab") as file:
            for constant, data in self._constants(tree):
                if constant.place in values:
                    file.write(bytes(-file.tell() % 64))  # kernels expect aligned weights
                    data.set("offset", str(file.tell()))
                    file.write(values[constant.place].astype(constant.values.dtype).tobytes())
        tree.write(xml)
        return Ir(xml)

    def with_float32(self, constants: Iterable[Constant], xml: Path) -> "Ir":
        """Saves this compressed IR with these constants as the plain one has them."""
        tree, wanted = ElementTree.parse(self.xml), {each.place: each for each in constants}
        if xml != self.xml:
            shutil.copyfile(self.xml.with_suffix(".bin"), xml.with_suffix(".bin"))
        with xml.with_suffix(".bin").open("ab") as file:
            for number, graph in enumerate(_graphs(tree)):
                for layer in graph.findall("layers/layer"):
                    if _widens(layer) and (kept := wanted.get((number, layer.attrib["name"]))):
                        file.write(bytes(-file.tell() % 64))
                        _make_constant(graph, layer, kept.values, file.tell())
                        file.write(kept.values.tobytes())
        tree.write(xml, xml_declaration=True, encoding="utf-8")
        return Ir(xml)

    def restore_repairs(self, plain: "Ir") -> None:
        """A repair's constants are chosen for their exact values, so f16 never holds them."""
        own = (c for c in plain.constants if REPAIR_SCOPE in f"{c.place[1]} {c.layer}")
        self.with_float32(own, self.xml)

    def _constants(
        self, tree: "ElementTree.ElementTree[ElementTree.Element]"
    ) -> Iterator[tuple[Constant, ElementTree.Element]]:
        file = self.xml.with_suffix(".bin")
        if not (file.is_file() and file.stat().st_size):
            return
        weights = np.memmap(file, np.uint8, "r")
        for number, graph in enumerate(_graphs(tree)):
            readers = _readers(graph)
            for layer in graph.iterfind("layers/layer[@type='Const']"):
                data = layer.find("data")
                if data is None or data.get("element_type") not in _FLOATS:
                    continue
                start, size = int(data.attrib["offset"]), int(data.attrib["size"])
                dtype = np.dtype(_FLOATS[data.attrib["element_type"]])
                size -= size % dtype.itemsize  # an empty constant takes one byte
                values = weights[start : start + size].view(dtype)
                reader = readers.get(layer.get("id"), layer)
                compressed = _widens(reader)
                if compressed:  # the layer that widens it has the name that the constant had
                    layer, reader = reader, readers.get(reader.get("id"), reader)
                place = number, layer.get("name", "")
                yield Constant(place, reader.get("name", ""), values, compressed), data


def _graphs(tree: "ElementTree.ElementTree[ElementTree.Element]") -> list[ElementTree.Element]:
    """The model, and the bodies of its loops and branches."""
    return [element for element in tree.iter() if element.find("layers") is not None]


def _readers(graph: ElementTree.Element) -> dict[str | None, ElementTree.Element]:
    """For each layer's id, the first layer that reads it."""
    layers = {layer.get("id"): layer for layer in graph.iterfind("layers/layer")}
    edges = reversed(graph.findall("edges/edge"))
    return {edge.get("from-layer"): layers[edge.get("to-layer")] for edge in edges}


def _widens(layer: ElementTree.Element) -> bool:
    return layer.find("rt_info/attribute[@name='decompression']") is not None


def _make_constant(
    graph: ElementTree.Element, layer: ElementTree.Element, values: Array, offset: int
) -> None:
    """In place of a layer that widens a constant, and of that constant."""
    edge = graph.findall(f"edges/edge[@to-layer='{layer.get('id')}']")[0]
    narrow = graph.findall(f"layers/layer[@id='{edge.get('from-layer')}']")[0]
    graph.findall("edges")[0].remove(edge)
    graph.findall("layers")[0].remove(narrow)
    layer[:] = [data := narrow.findall("data")[0], *layer.findall("output")]
    layer.set("type", "Const")
    kind = f"f{8 * values.itemsize}"
    data.attrib |= {"element_type": kind, "offset": str(offset), "size": str(values.nbytes)}


def _data(layer: ElementTree.Element, key: str) -> str:
    data = layer.find("data")
    return "" if data is None else data.get(key, "")
