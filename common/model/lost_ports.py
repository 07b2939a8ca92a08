"""The inputs, and the names of outputs, that a model has and its IR has not."""

from common.core.port import Port
from common.engines.ir import Ir
from common.model.protocol import Model

DROPPED = (
    "The signature feeds a tensor that is no Placeholder. OpenVINO makes no input of it, and "
    "computes it as if it had not been fed."
)


def dropped_inputs(model: Model, ir: Ir) -> list[Port]:
    """Of those that feed the middle of the graph."""
    inner = [port for port in model.inputs if port.name in model.inner_inputs]
    theirs = ir.graph.inputs if inner else []
    return [port for port in inner if not any(x.answers_to(port.name, port.tensor) for x in theirs)]


def notes(model: Model, ir: Ir) -> list[str]:
    found = [
        f"OpenVINO's model has no input {port.name}, which is a {model.inner_inputs[port.name]} "
        "and no Placeholder. So it cannot be fed there."
        for port in dropped_inputs(model, ir)
    ]
    for tensor in dict.fromkeys(port.tensor for port in model.outputs):
        names = [port.name for port in model.outputs if port.tensor == tensor]
        kept = ir.graph.output_names().intersection(names) if len(names) > 1 else set()
        if 0 < len(kept) < len(names):
            found.append(
                f"The outputs {', '.join(names)} are one tensor, and OpenVINO keeps only one name "
                f"for it: this time {min(kept)}."
            )
    return found
