"""What `layercheck fix` prints."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common.core.text import one_line
from common.fix import files
from common.fix.fix import Fixed
from common.fix.float32 import MOST_NAMED, SLIGHT_COST, WeightChoice
from common.model import terminal
from common.model.result import Result
from common.model.sentences import brief
from common.model.terminal import shortest
from common.reports.terminal import wrap


def lines(fixed: Fixed, to: Path) -> list[str]:
    result = fixed.result
    said = [*done(fixed), *_uncured_hazards(fixed)]
    if fixed.is_right:
        ending = [*result.notes, *_costs(result), *_needs(fixed, to), _fixed(fixed, to)]
        price = map(one_line, terminal.price(result, ranked=False))
        return [*_wrapped(said), *price, *_wrapped(ending, "")]
    left = terminal.search(result) if result.culprits else terminal.verdict(result)
    cured = ["What could be cured:", *_wrapped(said), ""] if said else []
    word = "NOT FIXED" if result.status == "failed" else "CANNOT TELL"
    fate = "left as it was" if to.exists() else "not written"
    return [*cured, *left.splitlines(), "", one_line(f"{word}: {shortest(str(to))} was {fate}.")]


def done(fixed: Fixed) -> list[str]:
    """A sentence or two for each kind of change."""
    return [*_changes(fixed), *_constants(fixed.weights)]


def _changes(fixed: Fixed) -> Iterator[str]:
    places = defaultdict(list)
    for change in fixed.changes:
        places[change.cause, change.remedy, change.known].append(brief(change.place))
    for (cause, remedy, known), alike in places.items():
        more = f" and {len(alike) - MOST_NAMED} more" * (len(alike) > MOST_NAMED)
        named = f" ({known})" if known else ""
        yield f"{'; '.join(alike[:MOST_NAMED])}{more}{named}: {cause} {remedy}"


def _constants(weights: WeightChoice | None) -> Iterator[str]:
    if not (weights and weights.kept):
        return
    kept, total, named = weights.kept, weights.total, "; ".join(weights.harms)
    named += f"; and {len(kept) - MOST_NAMED} more" * (len(kept) > MOST_NAMED)
    yield (
        f"{len(kept)} of {total} constants {'stays' if len(kept) == 1 else 'stay'} float32, since "
        f"f16 harms {'it' if len(kept) == 1 else 'them'}: {named}. The error of f16 weights was "
        f"{weights.cost:.1e} of an output's largest value, and is now {weights.cost_now:.1e}."
    )


def _uncured_hazards(fixed: Fixed) -> Iterator[str]:
    for hazard in fixed.uncured_hazards:
        advice = hazard.workaround or "Keep such data from it."
        places = ", ".join(hazard.nodes[:MOST_NAMED]) + " and more" * (
            len(hazard.nodes) > MOST_NAMED
        )
        yield (
            f"No repair makes {hazard.op} at {places} right for {hazard.when} "
            f"({hazard.known}). {advice}"
        )


def _costs(result: Result) -> Iterator[str]:
    """What 16 bits take, where that passes the check but is not slight."""
    for output in [] if result.quantisation else result.outputs:
        form, cost = max(output.errors.items(), key=lambda item: item[1], default=("", 0.0))
        if form != "FP32" and cost > SLIGHT_COST:
            what = f"changes {cost:.1%} of the values of {output.name}"
            if output.error is not None:
                what = f"moves {output.name} by up to {cost:.1%} of its largest value"
            if form == "FP16":
                yield f"Holding weights in f16 {what}. --precision FP32 avoids that."
            else:
                yield f"Computing in 16 bits {what}. INFERENCE_PRECISION_HINT=f32 avoids that."


def _needs(fixed: Fixed, to: Path) -> Iterator[str]:
    if fixed.front_outputs is not None:
        own = f" It also gives {', '.join(fixed.front_outputs)}." * bool(fixed.front_outputs)
        ops, front = " and ".join(dict.fromkeys(fixed.cut_for)), shortest(str(files.front_of(to)))
        yield (
            f"You now have two pieces, since {ops} could not be cured. Run the SavedModel {front} "
            f"on TensorFlow first, and feed its outputs to the IR's inputs of the same names.{own}"
        )
    if fixed.needs_tokenizers:
        yield "The IR works on text, so import openvino_tokenizers before you read it."


def _fixed(fixed: Fixed, to: Path) -> str:
    calls, name = fixed.result.calls, shortest(str(to))
    own = len({call.sample for call in calls if call.sample})
    others = sum(call.sample is None for call in calls)
    data = f"{others} generated calls"
    if own:
        data = f"your {own} sample{'s' * (own > 1)}" + f" and {others} others" * bool(others)
    time = f" {fixed.time_ratio:.2f} × the time." if fixed.time_ratio else ""
    engine, quantised = fixed.result.engine, fixed.result.quantisation
    if quantised and quantised.costs:
        said = name + ", unchanged," * (not fixed.is_changed)
        said += " computes what the quantised model says"
        limit = " Quantising is within your limit." * any(cost.within for cost in quantised.costs)
        limit += " No limit was given, so its cost was not judged." * fixed.lacks_only_a_limit
        return f"FIXED: {said} on {data}.{limit}{time}"
    if not fixed.is_changed:
        return f"FIXED: {name} is ovc's IR, unchanged, and agrees with {engine} on {data}."
    agree = "the two pieces agree" if fixed.front_outputs is not None else f"{name} agrees"
    return f"FIXED: {agree} with {engine} on {data}.{time}"


def _wrapped(texts: list[str], indent: str = "  ") -> list[str]:
    return [line for text in texts for line in wrap(one_line(text), indent, f"{indent}  ")]
