"""The first question: does OpenVINO compute what a quantised IR says? It needs no tolerance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.verdict import Blame, Finding
from common.engines.ir import Ir
from common.model.checking import Checking
from common.model.quantised import asking
from common.model.quantised.protocol import FindStrays, KernelCheck, LayerEdits, Stray
from common.model.result import Culprit
from common.model.sentences import brief

Names = Mapping[str, tuple[str, str]]  # the model's name and op, by the IR's name for a layer

DYNAMIC = (
    "The plugin's dynamic quantisation rounds this layer's float input to 8 bits, which the model "
    "does not ask for."
)
SATURATES = (
    "Without VNNI, the CPU's int8 kernels add each pair of products in 16 bits, where large ones "
    "saturate."
)
STRAYS = "Its int8 kernel gives other values than its own arithmetic, from the same operands."

_WAYS_ROUND = {
    DYNAMIC: "Compile with DYNAMIC_QUANTIZATION_GROUP_SIZE=0, which fix writes into the IR.",
    SATURATES: "Keep the layer out of int8, as fix does, or quantise its weights to 7 bits.",
    STRAYS: "Keep the layer out of int8, as fix does.",
}


def check(checking: Checking, ir: Ir, cell: Cell) -> KernelCheck:
    found = asking.ask(checking, FindStrays(asking.calls_of(checking, ir, cell)))
    if not (found.group_size and any(stray.has_weights for stray in found.strays)):
        return found
    static = without_dynamic_quantisation(checking, ir)
    job = FindStrays(asking.calls_of(checking.with_ir(static), static, cell))
    still = {stray.name for stray in asking.ask(checking, job).strays}
    strays = [msgspec.structs.replace(s, dynamic=s.name not in still) for s in found.strays]
    return KernelCheck(strays, found.group_size)


def without_dynamic_quantisation(checking: Checking, ir: Ir) -> Ir:
    return asking.edited(checking, ir, LayerEdits(no_dynamic_quantisation=True))


def cause_of(stray: Stray, where: Environment) -> str:
    if stray.dynamic:
        return DYNAMIC
    lacks_vnni = where.kernels in ("sse41", "avx2", "avx512") and not where.vnni
    return SATURATES if stray.has_weights and lacks_vnni else STRAYS


def named(stray: Stray, names: Names) -> tuple[str, str]:
    return names.get(stray.name, (stray.name, stray.kind))


def finding(stray: Stray, names: Names) -> Finding:
    node, op = named(stray, names)
    size = f"{stray.error:.3g} steps" if stray.in_steps else f"{stray.error:.1e} of the largest"
    count = f"{stray.wrong:,} of {stray.values:,} values"
    said = f"{op} at {brief(node)} strays in {count}, by up to {size}"
    return Finding("compare", "values", said)


def culprits(strays: Sequence[Stray], names: Names, where: Environment) -> list[Culprit]:
    """One for each op and cause, at the layer that strays furthest."""
    groups = defaultdict(list)
    for stray in worst_first(strays):
        groups[named(stray, names)[1], cause_of(stray, where)].append(stray)
    return [
        Culprit(
            ops=[op],
            nodes=[named(worst, names)[0]],
            layers=[],
            stage="compare",
            operands=[],
            results=[],
            findings=[finding(worst, names)],
            cause=cause,
            workaround=_WAYS_ROUND[cause],
            blame=Blame("plugin"),
            folder=None,
            holds_weights=False,
            holds_data=False,
            also=[named(stray, names)[0] for stray in others],
        )
        for (op, cause), (worst, *others) in groups.items()
    ]


def worst_first(strays: Sequence[Stray]) -> list[Stray]:
    return sorted(strays, key=lambda stray: (stray.in_steps, stray.error), reverse=True)
