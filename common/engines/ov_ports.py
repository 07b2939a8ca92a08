"""In a worker: which input or output of OpenVINO's model is which of the program's."""

import re
from collections.abc import Sequence
from typing import Any

import openvino as ov

from common.core.errors import LayercheckError, UsageError
from common.core.port import Port
from common.core.program import Program

Matches = dict[str, Any]  # OpenVINO's port, by the name of ours

_NEVER_FED = "unused_control_flow_input"  # TensorFlow's freezer leaves these behind


def inputs_of(model: Any, program: Program) -> Matches:
    return _match(model.inputs, program.inputs, program.renamed)


def outputs_of(model: Any, program: Program) -> Matches:
    # A sole output that passes its input through keeps only that input's name.
    if len(program.outputs) == len(model.outputs) == 1 and any(
        port.names & model.outputs[0].names for port in model.inputs
    ):
        return {program.outputs[0].name: model.outputs[0]}
    return _match(model.outputs, program.outputs, program.renamed)


def require_data(model: Any, program: Program) -> None:
    """OpenVINO would read stray memory. Only the uncompiled model shows which inputs it reads."""
    fed = inputs_of(model, program).values()
    for port in model.inputs:
        has_data = any(port == other for other in fed) or port.names & {*_spellings(_NEVER_FED)}
        if not has_data and _is_read(port, program.outputs):
            raise LayercheckError(f"the model wants an input {sorted(port.names)} that has no data")


def require_same_inputs(model: Any, program: Program) -> None:
    """Of an IR that the user brought."""
    fed = inputs_of(model, program)
    fitting = [port for port in program.inputs if port.name in fed and _takes(fed[port.name], port)]
    if len(fitting) < len(model.inputs):
        takes = (f"{min(p.names)}: {_dtype(p)}{p.partial_shape}" for p in model.inputs if p.names)
        raise UsageError(
            f"{program.path} takes {'; '.join(takes)}, but the model is given "
            f"{'; '.join(map(str, program.inputs))}. "
            "Give this model's IR, or its sizes with --shape."
        )


def _match(theirs: Sequence[Any], ours: Sequence[Port], renamed: bool) -> Matches:
    """By name. Where the ports may have been renamed, the rest go by type and then in order."""
    by_name = {name: port for port in reversed(theirs) for name in port.names}

    def named(*names: str) -> Any:
        spellings = (spelling for name in names for spelling in _spellings(name))
        return next((by_name[name] for name in spellings if name in by_name), None)

    # Where only the tensors' names are all there, a name of ours is there by chance.
    by_tensor = all(named(p.tensor) is not None for p in ours) and any(
        named(p.name) is None for p in ours
    )
    found = {}
    for port in ours:
        aliases = [other.name for other in ours if other.tensor == port.tensor]  # one is kept
        match = named(port.tensor) if by_tensor else named(port.name, port.tensor, *aliases)
        if match is not None:
            found[port.name] = match
    unnamed = [port for port in ours if port.name not in found]
    if renamed and unnamed:
        left = [other for other in theirs if not any(other == taken for taken in found.values())]
        for port in unnamed if len(left) == len(unnamed) else ():
            found[port.name] = next((other for other in left if _takes(other, port)), left[0])
            left.remove(found[port.name])
    return found


def _spellings(name: str) -> tuple[str, ...]:
    """Legacy IRs may leave the `:0` off, and what a queue delivers gets a second one."""
    return name, name.removesuffix(":0"), f"{name}:0"


def _is_read(port: Any, outputs: Sequence[Port]) -> bool:
    """A placeholder that nothing reads becomes an output, which counts only if it is compared."""
    readers = {reader.get_node().get_type_name() for reader in port.get_target_inputs()}
    return bool(readers - {"Result"} or _match([port], outputs, renamed=False))


def _takes(theirs: Any, port: Port) -> bool:
    shape = ov.PartialShape.dynamic() if port.shape is None else ov.PartialShape(list(port.shape))
    return bool(theirs.partial_shape.compatible(shape)) and _dtype(theirs) == port.dtype


def _dtype(port: Any) -> str:
    name = port.element_type.get_type_name()
    words = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint", "boolean": "bool"}
    return re.sub(r"^\D+", lambda kind: words.get(kind[0], kind[0]), name)
