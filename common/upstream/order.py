"""The order of an IR's inputs and outputs, which a program that passes them by place relies on."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from common.core.verdict import Finding

Names = Sequence[str] | None


def findings(ir: Path, input_names: Names, output_names: Names) -> list[Finding]:
    """As upstream, this asks nothing of a model with one input and one output."""
    if not (input_names or output_names):
        return []
    inputs, outputs = _ends(ElementTree.parse(ir).getroot())
    if len(inputs) < 2 and len(outputs) < 2:
        return []
    sides = (("input", inputs, input_names or ()), ("output", outputs, output_names or ()))
    return [
        Finding("convert", "error", _complaint(side, found, wanted))
        for side, found, wanted in sides
        if len(wanted) > len(found)
        or any(_plain(name) not in names for name, names in zip(wanted, found, strict=False))
    ]


def _ends(net: ElementTree.Element) -> tuple[list[list[str]], list[list[str]]]:
    """The names of each Parameter and each Result. Those of a loop's body do not count."""
    tensors = {
        (layer.get("id"), port.get("id")): re.split(r"(?<!\\),", port.get("names", ""))
        for layer in net.iterfind("layers/layer")
        for port in layer.iterfind("output/port")
    }
    sources = {
        edge.get("to-layer"): (edge.get("from-layer"), edge.get("from-port"))
        for edge in net.iterfind("edges/edge")
    }

    def names(layer: ElementTree.Element) -> list[str]:
        tensor = tensors[sources.get(layer.get("id"), (layer.get("id"), "0"))]
        return [_plain(name) for name in (layer.get("name", ""), *tensor) if name]

    return (
        [names(layer) for layer in net.iterfind("layers/layer[@type='Parameter']")],
        [names(layer) for layer in net.iterfind("layers/layer[@type='Result']")],
    )


def _plain(name: str) -> str:
    return re.sub(r"/sink_port_\d+$", "", name).removesuffix(":0")


def _complaint(side: str, found: list[list[str]], wanted: Sequence[str]) -> str:
    given = [*map(_plain, wanted)]
    shown = [next((name for name in names if name in given), names[0]) for names in found]
    return (
        f"the IR's {side}s stand in the order {', '.join(shown)}, "
        f"but {side}_names gives {', '.join(given)}"
    )
