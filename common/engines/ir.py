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
from common.engines.ir_graph import IrGraph, read_graphs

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
    def graph(self) -> IrGraph:
        """Without the bodies of its loops and branches."""
        return read_graphs(self.xml)[0]

    @functools.cached_property
    def constants(self) -> list[Constant]:
        """Those of floats. Their values are mapped from the disk."""
        return [constant for constant, _ in self._constants(read_graphs(self.xml))]

    @functools.cached_property
    def quantisers(self) -> int:
        """How many layers round values to a few steps, or make floats of quantised weights."""
        count = 0
        for graph in read_graphs(self.xml):
            for layer in graph.layers.values():
                count += layer.get("type") in ("FakeQuantize", "FakeConvert")
                if layer.get("type") == "Const" and _NARROW.fullmatch(_data(layer, "element_type")):
                    reader = _reader(graph, layer)
                    count += bool(_WIDE.fullmatch(_data(reader, "destination_type")))
        return count

    @functools.cached_property
    def rounding_graphs(self) -> list[bool]:
        """For the model and then each body, whether it quantises more than its weights."""
        return [
            any(graph.values(graph.sources(x)[0]) is None for x in graph.of_type("FakeQuantize"))
            for graph in read_graphs(self.xml)
        ]

    def with_values(self, values: Mapping[tuple[int, str], Array], xml: Path) -> "Ir":
        """Saves a copy. New values go at the end, since equal constants share their bytes."""
        graphs = read_graphs(self.xml)
        shutil.copyfile(self.xml.with_suffix(".bin"), xml.with_suffix(".bin"))
        with xml.with_suffix(".bin").open("ab") as file:
            for constant, data in self._constants(graphs):
                if constant.place in values:
                    file.write(bytes(-file.tell() % 64))  # kernels expect aligned weights
                    data.set("offset", str(file.tell()))
                    file.write(values[constant.place].astype(constant.values.dtype).tobytes())
        ElementTree.ElementTree(graphs[0].element).write(xml)
        return Ir(xml)

    def with_float32(self, constants: Iterable[Constant], xml: Path) -> "Ir":
        """Saves this compressed IR with these constants as the plain one has them."""
        graphs, wanted = read_graphs(self.xml), {each.place: each for each in constants}
        if xml != self.xml:
            shutil.copyfile(self.xml.with_suffix(".bin"), xml.with_suffix(".bin"))
        with xml.with_suffix(".bin").open("ab") as file:
            for number, graph in enumerate(graphs):
                for layer in graph.layers.values():
                    if _widens(layer) and (kept := wanted.get((number, layer.attrib["name"]))):
                        file.write(bytes(-file.tell() % 64))
                        _make_constant(graph, layer, kept.values, file.tell())
                        file.write(kept.values.tobytes())
        ElementTree.ElementTree(graphs[0].element).write(xml, "utf-8", xml_declaration=True)
        return Ir(xml)

    def restore_repairs(self, plain: "Ir") -> None:
        """A repair's constants are chosen for their exact values, so f16 never holds them."""
        own = (c for c in plain.constants if REPAIR_SCOPE in f"{c.place[1]} {c.layer}")
        self.with_float32(own, self.xml)

    def _constants(self, graphs: list[IrGraph]) -> Iterator[tuple[Constant, ElementTree.Element]]:
        file = self.xml.with_suffix(".bin")
        if not (file.is_file() and file.stat().st_size):
            return
        weights = np.memmap(file, np.uint8, "r")
        for number, graph in enumerate(graphs):
            for layer in graph.of_type("Const"):
                data = layer.find("data")
                if data is None or data.get("element_type") not in _FLOATS:
                    continue
                start, size = int(data.attrib["offset"]), int(data.attrib["size"])
                dtype = np.dtype(_FLOATS[data.attrib["element_type"]])
                size -= size % dtype.itemsize  # an empty constant takes one byte
                values = weights[start : start + size].view(dtype)
                reader = _reader(graph, layer)
                compressed = _widens(reader)
                if compressed:  # the layer that widens it has the name that the constant had
                    layer, reader = reader, _reader(graph, reader)
                place = number, layer.get("name", "")
                yield Constant(place, reader.get("name", ""), values, compressed), data


def _reader(graph: IrGraph, layer: ElementTree.Element) -> ElementTree.Element:
    """The layer itself, if nothing reads it."""
    reader = graph.reader(layer)
    return layer if reader is None else reader


def _widens(layer: ElementTree.Element) -> bool:
    return layer.find("rt_info/attribute[@name='decompression']") is not None


def _make_constant(graph: IrGraph, layer: ElementTree.Element, values: Array, offset: int) -> None:
    """In place of a layer that widens a constant, and of that constant."""
    edge = graph.element.findall(f"edges/edge[@to-layer='{layer.get('id')}']")[0]
    (narrow,) = graph.sources(layer)
    graph.element.findall("edges")[0].remove(edge)
    graph.element.findall("layers")[0].remove(narrow)
    layer[:] = [data := narrow.findall("data")[0], *layer.findall("output")]
    layer.set("type", "Const")
    kind = f"f{8 * values.itemsize}"
    data.attrib |= {"element_type": kind, "offset": str(offset), "size": str(values.nbytes)}


def _data(layer: ElementTree.Element, key: str) -> str:
    data = layer.find("data")
    return "" if data is None else data.get(key, "")
