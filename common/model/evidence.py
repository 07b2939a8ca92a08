"""Whether agreement on these calls proves anything, for each output by itself."""

from collections.abc import Iterator

from common.model.checking import Checking
from common.model.costs import Costs
from common.model.protocol import FEWEST_VALUES
from common.model.whole import Answer


def doubts(checking: Checking, answer: Answer, costs: Costs) -> Iterator[str]:
    """Each says what would settle it."""
    model = checking.model
    if answer.drawn:
        yield (
            f"{', '.join(sorted(answer.drawn))} cannot be compared: the model draws random "
            "numbers. Export it for inference, with training=False."
        )
    # An input that is declared empty makes outputs that no data can fill.
    takes_nothing = any(0 in (port.shape or ()) for port in model.inputs)
    judged = {
        name: tally
        for name, tally in answer.tallies.items()
        if name in costs
        and name not in model.constant
        and (costs[name].elements or not takes_nothing)
    }
    # With one call, TensorFlow accepted no other input to try.
    mute = [name for name, tally in judged.items() if not tally.responds and len(model.samples) > 1]
    vague = [
        name
        for name, tally in judged.items()
        if (not tally.refuses_zeros and (costs[name].largest or name not in mute))
        or (name in mute and tally.moves)
    ]
    if mute := [name for name in mute if name not in vague]:
        yield (
            f"{', '.join(mute)} came out the same in all {len(model.samples)} calls, and outputs "
            "that ignore the inputs say little. Give real data on which they differ, with --input. "
            "If the weights are untrained, check the trained model."
        )
    if vague:
        is_users = not checking.tolerances.keys().isdisjoint(vague)
        why = (
            "Give a smaller --rtol or --atol."
            if is_users
            else "Give data on which it cancels less."
        )
        names = ", ".join(vague)
        yield f"The bound on {names} would accept zeros, or another call's answer. {why}"
    for name in judged:
        if name not in mute and not costs[name].floats and costs[name].elements < FEWEST_VALUES:
            yield (
                f"Only {costs[name].elements} values of {name} were compared, which could agree "
                f"by chance. Give samples for {FEWEST_VALUES} or more, with --input."
            )
