"""In a worker: what became of a graph, in the words that a Rewrite's `shows` goes by."""

from collections import Counter
from typing import Any

_PLUMBING = ("Parameter", "Result", "Constant", "Input", "Output", "Const", "Reorder")


def layers(model: Any, compiled: Any) -> list[str]:
    type_of = {op.get_friendly_name(): op.get_type_name() for op in model.get_ops()}
    counts = Counter(f"ir:{kind}" for kind in type_of.values() if kind not in _PLUMBING)
    details = set()
    for layer in compiled.get_runtime_model().get_ops():
        about = layer.get_rt_info()
        if (kind := about["layerType"].astype(str)) not in _PLUMBING:
            counts[kind] += 1
            sources = about["originalLayersNames"].astype(str).split(",")
            details.add(f"{kind}:{about['runtimePrecision'].astype(str)}")
            details |= {f"{kind}+{type_of[name]}" for name in sources if name in type_of}
    return sorted([*counts, *(f"{kind}={count}" for kind, count in counts.items()), *details])
