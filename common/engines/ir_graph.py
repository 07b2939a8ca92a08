"""An IR's inputs, outputs and wiring, read from its own files without OpenVINO."""

import math
import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import msgspec
import numpy as np

from common.core.errors import UsageError
from common.core.tensors import Array, Shape

_WORDS = {"f": "float", "i": "int", "u": "uint"}


class IrInput(msgspec.Struct, frozen=True):
    layer: str  # its id
    names: tuple[str, ...]
    dtype: str  # as TensorFlow calls it, if it holds plain numbers
    shape: Shape | None  # as for a Port
    largest: Shape | None  # the same, with the upper bound of each size that has one

    def answers_to(self, *names: str) -> bool:
        own = {name.removesuffix(":0") for name in self.names}
        return any(name.removesuffix(":0") in own for name in names)


class IrGraph:
    """The model, or the body of one of its loops and branches."""

    def __init__(self, element: Element, weights: Path) -> None:
        self.element, self._weights = element, weights
        self.layers = {layer.get("id"): layer for layer in element.iterfind("layers/layer")}
        self._sources: dict[Element, list[Element]] = defaultdict(list)
        self._readers: dict[Element, list[Element]] = defaultdict(list)
        edges = element.iterfind("edges/edge")
        for edge in sorted(edges, key=lambda edge: int(edge.attrib["to-port"])):
            source, reader = self.layers[edge.get("from-layer")], self.layers[edge.get("to-layer")]
            self._sources[reader].append(source)
            self._readers[source].append(reader)
        self.inputs = [_input(layer) for layer in self.of_type("Parameter")]

    def output_names(self) -> set[str]:
        ends = (layer for result in self.of_type("Result") for layer in self.sources(result))
        return {name for layer in ends for name in _names(layer)}

    def sources(self, layer: Element) -> list[Element]:
        return self._sources[layer]

    def reader(self, layer: Element) -> Element | None:
        """The first that reads its values."""
        return next((each for each in self._readers[layer] if each.get("type") != "ShapeOf"), None)

    def values(self, layer: Element) -> Array | None:
        """If it is a constant, or widens one."""
        if layer.get("type") == "Convert":
            (layer,) = self.sources(layer)
        if layer.get("type") != "Const" or not (dtype := _plain_type(layer)):
            return None
        data = layer.findall("data")[0].attrib
        shape = [int(size) for size in re.findall(r"\d+", data["shape"])]
        values = np.fromfile(self._weights, dtype, math.prod(shape), offset=int(data["offset"]))
        return values.reshape(shape)

    def of_type(self, kind: str) -> list[Element]:
        return [layer for layer in self.layers.values() if layer.get("type") == kind]


def read_graphs(xml: Path) -> list[IrGraph]:
    """The model's comes first. Its element is the whole document."""
    try:
        root = ElementTree.parse(xml).getroot()
        bodies = (each for each in root.iterfind(".//*") if each.find("layers") is not None)
        return [IrGraph(each, xml.with_suffix(".bin")) for each in (root, *bodies)]
    except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
        raise UsageError(f"Cannot read {xml}: {error}. Give the .xml of a whole IR.") from None


def _input(layer: Element) -> IrInput:
    text = layer.findall("data")[0].get("shape", "").strip("[] ")
    sizes = [size.strip() for size in text.split(",") if size.strip()]
    shape, largest = (
        None if text == "..." else tuple(int(word) if word.isdecimal() else -1 for word in words)
        for words in (sizes, [size.rpartition("..")[2] for size in sizes])
    )
    names = tuple(_names(layer) or [layer.get("name", "")])
    return IrInput(layer.attrib["id"], names, _plain_type(layer), shape, largest)


def _plain_type(layer: Element) -> str:
    typed = layer.findall("data")[0].get("element_type", "")
    plain = re.fullmatch(r"([fiu])(16|32|64|(?<!f)8)", typed)
    return _WORDS[plain[1]] + plain[2] if plain else ""


def _names(layer: Element) -> list[str]:
    lists = (port.get("names", "") for port in layer.iterfind("output/port"))
    names = (name for text in lists for name in re.split(r"(?<!\\),", text))
    return [name.replace("\\,", ",") for name in names if name]
