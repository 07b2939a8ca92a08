"""A case as source code, to paste into cases.py."""

import math

from common.core.case import Case
from common.core.tensors import Array, Arrays, dtype_name


def source(case: Case, rounds: bool = False) -> str:
    """`rounds` is for a package with no description to say so."""
    operands, *later = map(_operands, case.runs(0))
    plain = Case(case.name, {})
    options = [
        f"{option}={getattr(case, option)!r}"
        for option in ("attrs", "const", "shapes", "extension", "exact", "only", "stripped")
        if getattr(case, option) != getattr(plain, option)
    ]
    options += ["rounding=Rounding()"] * rounds
    options += [f"later=[{', '.join(later)}]"] * bool(later)
    arguments = [repr(case.name), operands, *options]
    return "Case(\n" + "".join(f"    {argument},\n" for argument in arguments) + "),\n"


def _operands(arrays: Arrays) -> str:
    return f"{{{', '.join(f'{name!r}: {_array(value)}' for name, value in arrays.items())}}}"


def _array(array: Array) -> str:
    dtype = f"S{array.itemsize}" if array.dtype.kind == "S" else dtype_name(array)
    if not array.size:
        return f"np.zeros({array.shape}, {dtype!r})"
    return f"np.array({literal(array)}, {dtype!r})"


def literal(array: Array) -> str:
    """The values as nested lists. A float32 gets no more digits than it needs."""
    short = array.astype(str).astype(float) if array.dtype == "float32" else array
    return _value(short.tolist())


def _value(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, complex):
        return f"complex({_value(value.real)}, {_value(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value)
