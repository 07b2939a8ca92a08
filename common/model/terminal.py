"""What `layercheck model` prints."""

import os
import shlex
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from common.core.text import one_line
from common.core.verdict import Finding
from common.model import culprit_list, sentences
from common.model.result import Culprit, Harm, Hazard, Output, Result, Times
from common.reports.bug_report import AT_FAULT
from common.reports.terminal import WIDTH, wrap

MAX_NAMES = 6
MAX_HAZARDS = 5
MAX_NOISY = 5

_FAILS_TO = {"convert": "convert", "compile": "compile", "infer": "run"}


def verdict(result: Result) -> str:
    """All that is known before the search."""
    parts = [_heading(result), _forms(result), _outputs(result), price(result)]
    parts += [_notes(result.notes), _untranslated(result)]
    return _joined([*parts, _kept_irs(result.kept_irs), _verdict(result)])


def times(timed: Times) -> str:
    return _joined([_times(timed)])


def price(result: Result, ranked: bool = True) -> Iterator[str]:
    if not (found := result.quantisation) or not found.costs:
        return
    yield from _wrapped(f"{sentences.about_price(found)}:")
    for cost in found.costs:
        yield from _wrapped(f"{cost.name}: {sentences.about_cost(cost)}", "  ")
    if ranked and found.layers:
        yield "The layers that add most noise of their own, as a share of their result:"
        for layer in sorted(found.layers, key=lambda layer: -layer.added)[:MAX_NOISY]:
            yield f"  {layer.added:6.1%}  {layer.op} at {sentences.brief(layer.node)}"


def search(result: Result, notes_said: int = 0) -> str:
    """What the search added. If it is much, the verdict is said again at its end."""
    parts: list[Iterable[str]] = [_untranslated(result)]
    parts += [_culprit(n, culprit) for n, culprit in enumerate(result.culprits, 1)]
    parts += [_harms(result.harms), _notes(sentences.about_16_bits(result))]
    parts += [_hazards(result.hazards), _notes(result.notes[notes_said:])]
    text = _joined([*parts, _plan(result)])
    return text and f"{text}\n\n{_joined([_verdict(result)])}"


def _joined(parts: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, ("\n".join(map(one_line, part)) for part in parts)))


def _heading(result: Result) -> Iterator[str]:
    what = [result.kind, *([f"signature {result.signature}"] if result.signature else [])]
    release = result.environment.openvino.partition("-")[0]
    cell = result.cell + " (emulated)" * result.environment.emulated
    yield f"{shortest(result.model)}: {', '.join(what)}, on OpenVINO {release} in {cell}"
    if result.part:
        yield from _wrapped(f"Part: {' '.join(result.part)}")
    if result.ir:
        yield f"IR: {shortest(result.ir)}"
    origin = f"generated from seed {result.seed}; --input takes real data"
    if result.samples:
        origin = shortest(result.samples[0])
        origin += f" and {len(result.samples) - 1} more" * (len(result.samples) > 1)
    yield from _wrapped(f"Inputs ({origin}): {'; '.join(result.inputs) or 'none'}")
    shapes = list(dict.fromkeys(call.shapes for call in result.calls))
    alike = sum(call.sample is None for call in result.calls) if result.samples else 0
    calls = f"{_count(len(result.calls), 'call')} on one request"
    calls += f", {alike} of them on generated data like yours" * bool(alike)
    yield from _wrapped(calls + f", of sizes {_some(shapes, 4, '; ')}" * (len(shapes) > 1))


def _forms(result: Result) -> Iterator[str]:
    words = {"passed": "right", "failed": "WRONG", "inconclusive": "unsure", "skipped": "not run"}
    for form in result.forms if len(result.forms) > 1 else ():
        why = f": {form.too_coarse}" if form.too_coarse and not result.quantisation else ""
        yield f"  {form.name:8} {words[form.status]:8} {form.title}{why}"


def _outputs(result: Result) -> Iterator[str]:
    for output in result.outputs:
        own = [found for found in result.findings if found.output == output.name.removesuffix(":0")]
        yield f"  {output.name} {output.type}: {_error(output)}"
        yield from (f"    {found.message}" for found in own)
        if len(output.errors) > 1 and any(output.errors.values()):
            if output.error is None:
                yield f"    share that differs: {_by_form(output.errors, '.1%')}"
            else:
                yield f"    error, of its largest value: {_by_form(output.errors, '.1e')}"
        if output.agreement and output.error is not None:
            yield f"    same top class: {_by_form(output.agreement, '.1%')}"
        if output.flipped:
            yield f"    {_count(output.flipped, 'value')} flipped at a near-tie, as rounding may"
        elif output.near_ties:
            yield f"    {_count(output.near_ties, 'value')} at a near-tie, which rounding may flip"
    named = {output.name.removesuffix(":0") for output in result.outputs}
    for found in (found for found in result.findings if found.output not in named):
        yield from _finding(found, "  ")


def _by_form(figures: Mapping[str, float], style: str) -> str:
    return ", ".join(f"{figure:{style}} at {form}" for form, figure in figures.items())


def _error(output: Output) -> str:
    if output.error is None:
        return f"{'agrees' if output.right else 'differs'} on {_count(output.values, 'value')}"
    if not output.right:
        several = len(output.errors) > 1 or not output.error
        return "differs" if several else f"differs, {_sizes(output)}"
    if not output.error:
        return "agrees" if output.flipped or any(output.errors.values()) else "equal"
    if output.bound_used is None:
        return _sizes(output)
    return f"agrees, {_sizes(output)}, {output.bound_used:.0%} of the bound"


def _sizes(output: Output) -> str:
    return f"error {output.error:.1e}, {output.relative_error:.1e} of its largest value"


def _kept_irs(irs: Sequence[str]) -> Iterator[str]:
    if irs:
        yield f"The IR{'s that were' if len(irs) > 1 else ' that was'} checked:"
    yield from (f"  {shortest(ir)}" for ir in irs)


def _times(timed: Times) -> Iterator[str]:
    if timed.openvino:
        yield from _wrapped(f"Time for one call ({timed.shapes}), after a warm-up:")
    for name, took, how in sentences.timed_engines(timed):
        yield f"  {name:10} {took:13}  {how}"
    yield from _wrapped(sentences.about_speed(timed))
    if timed.slowest:
        yield "OpenVINO's slowest layers, each with its share of the time:"
    yield from (f"  {layer.share:4.0%}  {layer.name} ({layer.kind})" for layer in timed.slowest)


def _untranslated(result: Result) -> Iterator[str]:
    if result.untranslated:
        yield from _wrapped(f"No translator for: {', '.join(result.untranslated)}")


def _harms(harms: Sequence[Harm]) -> Iterator[str]:
    if harms:
        yield "The constants that f16 hurts most, each with the error that it causes alone:"
    for harm in harms:
        which = f"{harm.constant}, {_count(harm.size, 'value')}, read by {harm.layer}"
        yield from _wrapped(f"{harm.error:.1e}  {which}: {harm.change}", "  ")
    if harms:
        yield "  ovc --compress_to_fp16=False keeps every constant in float32."


def _plan(result: Result) -> Iterator[str]:
    if len(result.culprits) > 1 or any("--inputs" in step.action for step in result.plan):
        yield "What to do:"
        for number, step in enumerate(result.plan, 1):
            which = f"culprit{'s' * (len(step.culprits) > 1)} {', '.join(map(str, step.culprits))}"
            action, _, flags = step.action.partition(" --")
            yield from _wrapped(f"{number}. For {which}: {action}", "  ")
            yield from [f"    --{flags}"] * bool(flags)  # unbroken, so that it can be copied


def _culprit(number: int, culprit: Culprit) -> Iterator[str]:
    layers = f", in layer {_some(culprit.layers)}" if culprit.layers else ""
    ops = " + ".join(culprit.ops) or "Identity"
    yield from _wrapped(f"Culprit {number}: {ops} at {_some(culprit.nodes) or 'an input'}{layers}")
    if culprit.results:
        ends = f"{_some(culprit.operands) or 'constants'} -> {_some(culprit.results)}"
        yield from _wrapped(ends, "  ")
    for found in culprit.findings[:MAX_NAMES]:
        yield from _finding(found, "  ")
        yield from (f"    {_short(line)}" for line in found.detail.split("\n")[:3] if line)
    if culprit.also:
        yield from _wrapped(f"The same op is also wrong at {_some(culprit.also)}", "  ")
    if culprit.known:
        fixed = f"Fixed in {culprit.fixed_in}." if culprit.fixed_in else "No release fixes it."
        yield from _wrapped(
            f"Fits the known failure {culprit.known}: {culprit.cause} {fixed}", "  "
        )
    elif culprit.cause:
        yield from _wrapped(culprit.cause, "  ")
    if culprit.blame.component != "unknown":
        yield f"  {AT_FAULT}{culprit.blame}"
    if culprit.workaround:
        yield from _wrapped(f"Way round: {culprit.workaround}", "  ")
    if culprit.folder is None:
        return
    yield f"  layercheck replay {shlex.quote(_as_argument(culprit.folder))}"
    yield f"  {culprit_list.contents(culprit.holds_weights, culprit.holds_data)}"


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


def _notes(notes: Sequence[str]) -> Iterator[str]:
    for text in notes:
        yield from _wrapped(text)


def _verdict(result: Result) -> Iterator[str]:
    ties = any(output.flipped for output in result.outputs)
    known = sum(culprit.known is not None for culprit in result.culprits)
    counted = f" {_count(len(result.culprits), 'culprit')}, {known} known." * bool(result.culprits)
    stage = result.findings[0].stage if result.findings else "compare"
    failed = (
        f"fails to {_FAILS_TO[stage]} the model" if stage in _FAILS_TO else "gives other outputs"
    )
    wrong = next((form for form in result.forms[1:] if form.status == "failed"), None)
    failed += f" for {wrong.title}" if wrong else ""
    failed, passed = (
        f"OpenVINO {failed}",
        f"agrees with {result.engine}{', but for near-ties' * ties}",
    )
    if result.quantisation:
        failed = (
            ", and ".join(form.too_coarse for form in result.forms if form.too_coarse) or failed
        )
        passed = "computes what the quantised model says"
        passed += ", and quantising is within your limit" * any(
            c.within for c in result.quantisation.costs
        )
    yield from _wrapped(
        {
            "passed": f"PASSED: OpenVINO {passed}.",
            "failed": f"FAILED: {failed}.{counted}",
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


def _some(names: Sequence[str], limit: int = MAX_NAMES, between: str = ", ") -> str:
    shown = one_line(between.join(map(sentences.brief, names[:limit])))
    return shown + f" and {len(names) - limit} more" * (len(names) > limit)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _wrapped(text: str, indent: str = "") -> list[str]:
    return wrap(text, indent, f"{indent}  ")
