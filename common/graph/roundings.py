"""Which ops round, by TensorFlow's names, and so what kind of noise another right engine adds."""

import functools
import re
from typing import Literal

from common.core.arithmetic import Arithmetic

# `sum` spares a tensor of whole numbers, halves and quarters, whose sums are exact.
# `f16` and `bf16` are for a value that OpenVINO holds in that type, and spare those that fit it.
# `coarse` is for functions whose fast forms are right to a rounding of 1, and not of the result.
# `resize` is for images, where the error lies in the coordinates and grows with the larger of
# the two images.
Kind = Literal["any", "sum", "f16", "bf16", "coarse", "resize"]

_MOVES_OR_PICKS = re.compile(
    r"Const|Placeholder.*|Identity.*|Snapshot|StopGradient|PreventGradient|EnsureShape|Bitcast"
    r"|CheckNumerics.*|Reshape|Squeeze|ExpandDims|Transpose|Concat.*|Pack|Unpack|Split.*|.*Slice"
    r"|Gather.*|Tile|BroadcastTo|.*Pad(V2)?|Reverse.*|Roll|Fill|.*Like|OneHot|Select.*|Empty"
    r"|(Space|Batch|Depth)To.*|Extract.*Patches|Matrix(Band|Diag|SetDiag).*|Diag.*|Dynamic.*"
    r"|ResizeNearestNeighbor|TensorScatter(Update|Max|Min)|SparseToDense|Ragged.*|Unique.*"
    r"|Max(imum)?|Min(imum)?|MaxPool.*|.*Segment(Max|Min)|Relu6?|ClipByValue|Abs|Neg|Sign|TopK.*"
    r"|Floor|Ceil|Round|Rint|.*NonMaxSuppression.*|FakeQuant.*|Cast|Real|Imag|LookupTable.*"
    r"|.*While|.*If|.*Case|.*Call|Switch|Merge|Enter|Exit|NextIteration|Tensor(List|Array).*"
)
_SUMS = re.compile(r"Add(V2|N)?|BiasAdd|Sub|Mul.*|Square.*|Range|(Floor|Truncate)Div")
# Given an exact operand, these owe a nearly exact result, however steep they are.
_FUNCTIONS = re.compile(
    r"A?([Ss]in|[Cc]os|[Tt]an)h?|Atan2|Exp(m1)?|Log(1p)?|Erfc?|Sqrt|Rsqrt|Pow|Sigmoid|Softplus"
    r"|Softsign|Elu|Selu|LeakyRelu|Reciprocal|Inv|RealDiv|(Floor|Truncate)?(Div|Mod)|DivNoNan"
    r"|ApproximateEqual"
)
_COARSE = re.compile(r"Softplus|Erfc?|Elu|Selu|Expm1|Log1p|LogSoftmax|(Floor|Truncate)?Mod|GELU")
RESIZES = re.compile(r"Resize(Bilinear|Bicubic|Area)|CropAndResize")


def of_result(op: str, narrows: bool, fixed: bool, used: Arithmetic) -> Kind | None:
    """`narrows` is for a cast to fewer bits, and `fixed` for a node that no input reaches."""
    rounds = narrows or not _MOVES_OR_PICKS.fullmatch(op)
    halved = used.computed != "f32" or (fixed and used.compressed)
    if halved and (rounds or op in ("Const", "Placeholder")):
        return "bf16" if used.computed == "bf16" else "f16"
    if not rounds:
        return None
    if RESIZES.fullmatch(op):
        return "resize"
    if _COARSE.fullmatch(op):
        return "coarse"
    return "sum" if fixed or narrows or _SUMS.fullmatch(op) else "any"


@functools.cache
def of_operand(op: str) -> Kind | None:
    """An engine may regroup a sum, so its error goes by the terms and not by the result."""
    if _MOVES_OR_PICKS.fullmatch(op) or _FUNCTIONS.fullmatch(op):
        return None
    return "sum" if _SUMS.fullmatch(op) else "any"
