"""What `layercheck fix` prints."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common.core.text import one_line
from common.fix import files
from common.fix.fix import Fixed
from common.fix.float32 import MOST_NAMED, Settled
from common.model import harm, terminal
from common.model.terminal import shortest
from common.reports.terminal import wrap


def lines(fixed: Fixed, to: Path) -> list[str]:
    result = fixed.result
    said = [*done(fixed), *_limits(fixed)]
    if result.status == "passed":
        return [*_wrapped(said), *_wrapped([*_needs(fixed, to), _fixed(fixed, to)], "")]
    left = terminal.search(result, len(result.notes)) or terminal.verdict(result)
    cured = ["What could be cured:", *_wrapped(said), ""] if said else []
    word = "NOT FIXED" if result.status == "failed" else "CANNOT TELL"
    ending = (
        f"{word}: {shortest(str(to))} was {'left as it was' if to.exists() else 'not written'}."
    )
    return [*cured, *left.splitlines(), "", one_line(ending)]


def done(fixed: Fixed) -> list[str]:
    """A sentence or two for each kind of change."""
    return [*_changes(fixed), *_constants(fixed.settled)]


def _changes(fixed: Fixed) -> Iterator[str]:
    places = defaultdict(list)
    for change in fixed.changes:
        places[change.cause, change.remedy, change.known].append(change.place)
    for (cause, remedy, known), alike in places.items():
        more = f" and {len(alike) - MOST_NAMED} more" * (len(alike) > MOST_NAMED)
        named = f" ({known})" if known else ""
        yield f"{'; '.join(alike[:MOST_NAMED])}{more}{named}: {cause} {remedy}"


def _constants(settled: Settled | None) -> Iterator[str]:
    if not (settled and settled.kept):
        return
    kept = settled.kept
    total = sum(each.compressed for each in settled.conversion.compressed.constants) + len(kept)
    harms = (harm.describe(each, 0) for each in kept[:MOST_NAMED] if each.layer in settled.layers)
    named = "; ".join(f"at {settled.layers[each.layer]}, {each.change}" for each in harms)
    named += f"; and {len(kept) - MOST_NAMED} more" * (len(kept) > MOST_NAMED)
    yield (
        f"{len(kept)} of {total} constants {'stays' if len(kept) == 1 else 'stay'} float32, since "
        f"f16 harms {'it' if len(kept) == 1 else 'them'}: {named}. The error of f16 weights was "
        f"{settled.cost:.1e} of an output's largest value, and is now {settled.cost_now:.1e}."
    )


def _limits(fixed: Fixed) -> Iterator[str]:
    for hazard in fixed.limits:
        advice = hazard.workaround or "Keep such data from it."
        yield (
            f"No repair makes {hazard.op} at {hazard.nodes[0]} right for {hazard.when} "
            f"({hazard.known}). {advice}"
        )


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
    if not fixed.is_changed:
        return f"FIXED: {name} is ovc's IR, unchanged, and agrees with TensorFlow on {data}."
    time = f" {fixed.time_ratio:.2f} × the time." if fixed.time_ratio else ""
    agree = "the two pieces agree" if fixed.front_outputs is not None else f"{name} agrees"
    return f"FIXED: {agree} with TensorFlow on {data}.{time}"


def _wrapped(texts: list[str], indent: str = "  ") -> list[str]:
    return [line for text in texts for line in wrap(one_line(text), indent, f"{indent}  ")]
