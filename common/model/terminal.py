"""What `layercheck model` prints."""

import os
import shlex
import textwrap
from collections.abc import Iterator, Sequence

from common.core.text import one_line
from common.core.verdict import Finding
from common.model import blame
from common.model.result import Culprit, Hazard, Output, Result
from common.reports.terminal import WIDTH, wrap

MAX_NAMES = 6
MAX_HAZARDS = 5

_FAILS_TO = {"convert": "convert", "compile": "compile", "infer": "run"}


def describe(result: Result) -> str:
    parts = [_heading(result), _outputs(result)]
    parts += [_culprit(n, culprit) for n, culprit in enumerate(result.culprits, 1)]
    parts += [_hazards(result.hazards), _notes(result), _verdict(result)]
    return "\n\n".join(filter(None, ("\n".join(map(one_line, part)) for part in parts)))


def _heading(result: Result) -> Iterator[str]:
    what = [result.kind, *([f"signature {result.signature}"] if result.signature else [])]
    release = result.environment.openvino.partition("-")[0]
    cell = result.cell + " (emulated)" * result.environment.emulated
    yield f"{shortest(result.model)}: {', '.join(what)}, on OpenVINO {release} in {cell}"
    if result.ir:
        yield f"IR: {shortest(result.ir)}"
    origin = f"generated from seed {result.seed}; --input takes real data"
    if result.samples:
        origin = shortest(result.samples[0])
        origin += f" and {len(result.samples) - 1} more" * (len(result.samples) > 1)
    yield from _wrapped(f"Inputs ({origin}): {'; '.join(result.inputs) or 'none'}")


def _outputs(result: Result) -> Iterator[str]:
    for output in result.outputs:
        own = [found for found in result.findings if found.output == output.name.removesuffix(":0")]
        yield f"  {output.name} {output.type}: {_error(output, bool(own))}"
        yield from (f"    {found.message}" for found in own)
        if output.fp32_relative_error is not None and output.right and not own:
            cost, rest = output.relative_error, output.fp32_relative_error
            if result.environment.precision_used == "bf16":
                yield f"    BF16 costs {cost:.1e} of that value; f32 leaves {rest:.1e}"
            else:
                yield f"    FP16 costs {cost:.1e} of that value; f32 weights leave {rest:.1e}"
        if output.flipped:
            yield f"    {_count(output.flipped, 'value')} flipped at a near-tie, as rounding may"
        elif output.near_ties:
            yield f"    {_count(output.near_ties, 'value')} at a near-tie, which rounding may flip"
    named = {output.name.removesuffix(":0") for output in result.outputs}
    for found in (found for found in result.findings if found.output not in named):
        yield from _finding(found, "  ")
    if result.untranslated:
        yield from _wrapped(f"No translator for: {', '.join(result.untranslated)}", "  ")


def _error(output: Output, differs: bool) -> str:
    if output.error is None or not output.error:
        return "differs" if differs or not output.right else "agrees" if output.flipped else "equal"
    sizes = f"error {output.error:.1e}, {output.relative_error:.1e} of its largest value"
    if not output.right:
        return f"differs, {sizes}"
    return f"agrees, {sizes}, {output.bound_used:.0%} of the bound" if not differs else sizes


def _culprit(number: int, culprit: Culprit) -> Iterator[str]:
    layers = f", in layer {_some(culprit.layers)}" if culprit.layers else ""
    ops = " + ".join(culprit.ops) or "Identity"
    yield from _wrapped(f"Culprit {number}: {ops} at {_some(culprit.nodes) or 'an input'}{layers}")
    yield from _wrapped(
        f"{_some(culprit.operands) or 'constants'} -> {_some(culprit.results)}", "  "
    )
    for found in culprit.findings[:MAX_NAMES]:
        yield from _finding(found, "  ")
        yield from (f"    {_short(line)}" for line in found.detail.split("\n")[:3] if line)
    if culprit.also:
        yield from _wrapped(f"The same op is also wrong at {_some(culprit.also)}", "  ")
    if culprit.known:
        fixed = f"Fixed in {culprit.fixed_in}." if culprit.fixed_in else "No fix is known."
        yield from _wrapped(
            f"Fits the known failure {culprit.known}: {culprit.cause} {fixed}", "  "
        )
    if culprit.workaround:
        yield from _wrapped(f"Way round: {culprit.workaround}", "  ")
    yield f"  layercheck replay {shlex.quote(_as_argument(culprit.folder))}"
    yield f"  {blame.contents(culprit.holds_weights, culprit.holds_data)}"


def _finding(found: Finding, indent: str) -> list[str]:
    if found.stage not in _FAILS_TO:
        return _wrapped(found.message if found.check == "values" else str(found), indent)
    message = textwrap.shorten(found.message, 300, placeholder=" ...")
    return _wrapped(f"OpenVINO fails to {_FAILS_TO[found.stage]} it: {message}", indent)


def _hazards(hazards: Sequence[Hazard]) -> Iterator[str]:
    if hazards:
        yield "Other data could set off known failures:"
    for hazard in hazards[:MAX_HAZARDS]:
        place = f"{hazard.op} at {_some(hazard.nodes, 2)}"
        yield from _wrapped(f"{place} is wrong for {hazard.when} ({hazard.known})", "  ")
    if len(hazards) > MAX_HAZARDS:
        yield f"  and {len(hazards) - MAX_HAZARDS} more, in model.json"


def _notes(result: Result) -> Iterator[str]:
    for text in result.notes:
        yield from _wrapped(text)


def _verdict(result: Result) -> Iterator[str]:
    ties = any(output.flipped for output in result.outputs)
    known = sum(culprit.known is not None for culprit in result.culprits)
    counted = f" {_count(len(result.culprits), 'culprit')}, {known} known." * bool(result.culprits)
    stage = result.findings[0].stage if result.findings else "compare"
    failed = (
        f"fails to {_FAILS_TO[stage]} the model" if stage in _FAILS_TO else "gives other outputs"
    )
    yield from _wrapped(
        {
            "passed": f"PASSED: OpenVINO agrees with TensorFlow{', but for near-ties' * ties}.",
            "failed": f"FAILED: OpenVINO {failed}.{counted}",
            "inconclusive": f"INCONCLUSIVE: {' '.join(result.reasons)}",
        }[result.status]
    )


def shortest(path: str) -> str:
    return min(path, os.path.relpath(path), key=len)


def _as_argument(path: str) -> str:
    return path if shortest(path).startswith("-") else shortest(path)


def _short(line: str) -> str:
    """Without the operands behind an element, if they would not fit."""
    return line if len(line) <= WIDTH + 16 else line.partition("; ")[0][: WIDTH + 16]


def _some(names: Sequence[str], limit: int = MAX_NAMES) -> str:
    shown = one_line(", ".join(names[:limit]))
    return shown + f" and {len(names) - limit} more" * (len(names) > limit)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _wrapped(text: str, indent: str = "") -> list[str]:
    return wrap(text, indent, f"{indent}  ")
