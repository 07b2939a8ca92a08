"""The forms in which a model is shipped: what its IR holds, and what the device computes in."""

from dataclasses import dataclass, replace

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.precision import FP16, FP32, INT8, PRECISIONS
from common.model.request import CheckRequest


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    cell: Cell


def float32(cell: Cell, quantised: bool = False) -> Form:
    if quantised:
        return Form(FP32.name, "the conversion, computed in floats", in_floats(cell))
    return Form(FP32.name, "the float32 conversion", replace(cell, precision=FP32))


def in_floats(cell: Cell) -> Cell:
    """Where a quantised IR is computed as it is written, and not on int8 kernels."""
    return replace(cell, precision=replace(INT8, in_floats=True))


def f16_weights(cell: Cell) -> Form:
    computed_in_f32 = replace(cell, precision=replace(FP16, hint="f32"))
    return Form(FP16.name, "ovc's default IR, with f16 weights", computed_in_f32)


def to_check(request: CheckRequest, environment: Environment) -> list[Form]:
    """The float32 conversion comes first, since it tells a fault from the cost of a precision."""
    cell = request.cell
    if request.precision_named:
        asked = Form(
            cell.precision.name,
            f"{'your IR' if request.ir else 'the IR'} at {cell.precision}",
            cell,
        )
        if request.ir:
            return [asked]
        return [float32(cell)] if cell.precision == FP32 else [float32(cell), asked]
    if request.ir:
        forms = [replace(float32(cell), title="your IR, computed in f32")]
    else:
        forms = [float32(cell), f16_weights(cell)]
    return forms + _default(cell, environment)


def on_int8_kernels(request: CheckRequest, environment: Environment) -> list[Form]:
    """Those of a quantised IR. ovc holds none of its weights in f16."""
    cell, whose = request.cell, "your IR" if request.ir else "that IR"
    int8 = Form(INT8.name, f"{whose} on int8 kernels", replace(cell, precision=INT8))
    if not request.precision_named:
        return [int8, *_default(cell, environment)]
    asked = Form(cell.precision.name, f"that IR at {cell.precision}", cell)
    return [int8] if cell.precision.hint == "f32" else [int8, asked]


def _default(cell: Cell, environment: Environment) -> list[Form]:
    forms = []
    for precision in PRECISIONS.values():
        if precision.hint == environment.default_precision != "f32":
            unhinted = replace(cell, precision=replace(precision, compressed=True))
            title = f"that IR in {precision.hint}, this device's default"
            forms.append(Form("default", title, unhinted))
    return forms
