"""What a model's figures come to, in the words that the terminal and the page share."""

import itertools

from common.model.conversion import F16_MAX
from common.model.result import OutOfRange, OutputCost, Quantisation, Result, Times
from common.reports.bench import duration

MOST_RISES = 3
WORTH_NAMING = 0.1  # of the largest error along the graph


def timed_engines(times: Times) -> list[tuple[str, str, str]]:
    rows = [
        ("OpenVINO", times.openvino, times.form),
        (times.engine, times.tensorflow, "on the CPU, with its usual optimisations"),
    ]
    return [
        (name, f"{duration(took.seconds)} ±{took.spread:.0%}", how)
        for name, took, how in rows
        if took
    ]


def about_speed(times: Times) -> str:
    if not (times.openvino and times.tensorflow):
        return times.trouble or ""
    ratio = times.openvino.seconds / times.tensorflow.seconds
    said = f"OpenVINO is {1 / ratio:.2f} times as fast as {times.engine}."
    if ratio > 1:
        said = f"OpenVINO is SLOWER: it takes {ratio:.2f} times as long as {times.engine}."
    if max(ratio, 1 / ratio) - 1 < max(times.openvino.spread, times.tensorflow.spread):
        said += " That is within the spread of single calls, so it may be noise."
    return f"{said} {times.trouble or ''}".strip()


def brief(name: str) -> str:
    """TFLite names a tensor after every op that was fused into it, with semicolons between."""
    first, more, _ = name.partition(";")
    return first + ";..." * bool(more)


def about_range(found: OutOfRange) -> str:
    place = (
        f"the input {found.node}" if found.op == "input" else f"{found.op} at {brief(found.node)}"
    )
    calibrated, seen = (f"{low:.3g} to {high:.3g}" for low, high in (found.calibrated, found.seen))
    said = f"{place} was calibrated for {calibrated}, but gets values from {seen}"
    if found.outside and found.clipping > found.noise / 4:
        return f"{said}, and {found.outside:.0%} of them fall outside that range"
    return f"{said}, which take only a few of its steps"


def about_dynamic_quantisation(group_size: int, layers: int) -> str:
    return (
        f"The plugin's dynamic quantisation, in groups of {group_size}, adds noise to {layers} of "
        "the layers, within your limit. DYNAMIC_QUANTIZATION_GROUP_SIZE=0 turns it off."
    )


def about_price(found: Quantisation) -> str:
    calls = f"{found.calls} call{'s' * (found.calls > 1)}"
    return f"What quantising costs in {calls}, against {found.against}"


def about_cost(cost: OutputCost) -> str:
    said = []
    if cost.error is not None:
        said.append(f"error {cost.error:.1e}, {cost.relative_error:.1e} of its largest value")
    if cost.agreement is not None:
        what = "equal in" if cost.error is None else "same top class in"
        said.append(
            f"{what} {round(cost.agreement * cost.rows)} of {cost.rows} ({cost.agreement:.1%})"
        )
    limit = {None: [], True: ["within your limit"], False: ["OVER your limit"]}[cost.within]
    return "; ".join(said + limit)


def about_16_bits(result: Result) -> list[str]:
    return [text for text in (_about_overflow(result), _about_rises(result)) if text]


def _about_overflow(result: Result) -> str | None:
    if not (found := result.overflow):
        return None
    where = f"{found.op} at {found.node}" if found.op != "input" else f"the input {found.node}"
    reach = f"reaches {found.largest:.3g} in {result.engine}, and f16 ends at {F16_MAX:.0f}."
    reach += f" Later tensors beyond that: {found.later}." * bool(found.later)
    in_f16 = [form for form in result.forms if form.computed == "f16"]
    if not in_f16:
        return (
            f"On a device that computes in f16, as GPUs do, {where} could overflow: it {reach} "
            "Check the model on that device, or deploy with INFERENCE_PRECISION_HINT=f32."
        )
    if in_f16[-1].status == "passed":
        return f"The outputs agree, although {where} {reach}"
    return f"The first layer to overflow is {where}: it {reach}"


def _about_rises(result: Result) -> str | None:
    """Where no op is to blame, the layers in which the narrowest form loses most."""
    if result.culprits or not result.depth:
        return None
    form = list(result.depth[-1].errors)[-1]
    probes = [probe for probe in result.depth if form in probe.errors]
    # Against the worst so far, or a tensor with large values would make the next look like a rise.
    worst = list(itertools.accumulate((probe.errors[form] for probe in probes), max, initial=0.0))
    rises = sorted(range(len(probes)), key=lambda n: worst[n] - worst[n + 1])[:MOST_RISES]
    named = [
        f"{probes[n].node} (to {worst[n + 1]:.1e})"
        for n in sorted(rises)
        if worst[n + 1] - worst[n] > WORTH_NAMING * worst[-1]
    ]
    if form == "FP32" or not named:
        return None
    return f"The error at {form} rises most in the layers that end at {', '.join(named)}."
