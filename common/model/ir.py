"""What can be read from an IR's XML, without OpenVINO."""

import re
from pathlib import Path
from xml.etree import ElementTree

_NARROW_WEIGHTS = re.compile(r"[iu][2346]|[iu]8|u1|nf4|f[48]e.*", re.IGNORECASE)


def is_quantised(ir: Path) -> bool:
    """Whether it rounds values to a few steps, or makes floats of constants of 8 bits or fewer."""
    for layer in ElementTree.parse(ir).iter("layer"):
        if layer.get("type") in ("FakeQuantize", "FakeConvert"):
            return True
    return any(map(_widens_weights, ElementTree.parse(ir).iterfind(".//layers/..")))


def _widens_weights(graph: ElementTree.Element) -> bool:
    def layers(kind: str, key: str, types: re.Pattern[str]) -> set[str | None]:
        found = graph.iterfind(f"layers/layer[@type='{kind}']")
        return {
            x.get("id")
            for x in found
            for data in x.iter("data")
            if types.fullmatch(data.get(key, ""))
        }

    narrow = layers("Const", "element_type", _NARROW_WEIGHTS)
    widening = layers("Convert", "destination_type", re.compile(r"b?f\d+"))
    edges = graph.iterfind("edges/edge")
    return any(e.get("from-layer") in narrow and e.get("to-layer") in widening for e in edges)
