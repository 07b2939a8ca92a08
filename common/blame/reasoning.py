"""From the experiments on one failure to the part at fault. docs/blame.md has the same steps."""

from collections.abc import Sequence
from dataclasses import dataclass

from common.blame.experiments import Experiments, Trial
from common.blame.switch import Change
from common.blame.trace import Snapshot, Trace
from common.core.verdict import Blame, Component

MAX_PROGRAM_BYTES = 2 << 20  # a trace writes the weights some 500 times
MAX_SKIPS = 12  # passes that are switched off in turn
NARROWING = "ConvertPrecision"  # how a plugin turns the types that it lacks into others
PLAINEST_KERNELS = "sse41"


@dataclass(frozen=True)
class Conclusion:
    blame: Blame
    evidence: str


def conclude(experiments: Experiments) -> Conclusion:
    if len(experiments.failed.reference.graph) > MAX_PROGRAM_BYTES:
        return _said(
            "unknown", f"The graph is over {MAX_PROGRAM_BYTES >> 20} MiB, too large to trace."
        )
    if (trace := experiments.traced()) is None:
        return _said("unknown", "It did not fail again while its passes were traced.")
    trials = map(experiments.step, trace.snapshots)
    translated = next((trial for trial in trials if trial.obstacle != "unreadable"), None)
    if translated is None:
        if experiments.findings[0].stage == "convert":
            return _said("translator", "The frontend makes no graph that OpenVINO can read.")
        return _said("unknown", "The graph cannot be run one op at a time.")
    if translated.right:
        return _after_translation(experiments, trace, translated, on_plugin=False)
    if translated.obstacle == "invalid":
        return _said("translator", f"As translated, the graph is invalid: {translated.message}")
    if translated.obstacle == "plugin":
        return _of_a_refused_op(experiments, trace, translated)
    second = experiments.step(translated.snapshot, on_plugin=True)
    if second.right:  # so a reference kernel is wrong, which ConstantFolding calls too
        return _after_translation(experiments, trace, second, on_plugin=True)
    return _of_a_wrong_translation(experiments, trace, translated, second)


def _of_a_refused_op(experiments: Experiments, trace: Trace, trial: Trial) -> Conclusion:
    if not experiments.stopped:
        return _said("unknown", f"An op has no reference kernel, and fails alone: {trial.message}")
    if trace.stopped_in_a_pass:
        return _of_a_stopped_pass(experiments, trace)
    if experiments.findings[0].stage == "convert":
        return _said("unknown", "The conversion stops outside any pass, on a valid graph.")
    return _said("plugin", "The plugin stops at one op alone, which that op's definition accepts.")


def _of_a_wrong_translation(
    experiments: Experiments, trace: Trace, first: Trial, second: Trial
) -> Conclusion:
    """One kernel can be wrong by itself, so it takes two that agree to convict the translator."""
    if first.crashed:
        return _said("unknown", "A reference kernel crashes too, on operands that may be valid.")
    if first.obstacle and second.obstacle and experiments.stopped:
        return _said(
            "translator", f"As translated, both sets of kernels refuse it: {first.message}"
        )
    unchecked = sorted({*first.stepped.unchecked, *second.stepped.unchecked})
    checks = {found.check for found in experiments.findings}
    by_definition = checks & {"dtype", "missing"} or (
        "shape" in checks and first.stepped.sizes_checked and second.stepped.sizes_checked
    )
    others = [experiments.failed.actual, second.actual]
    agreed = first.wrong and any(experiments.are_alike(first.actual, other) for other in others)
    if agreed and (by_definition or not unchecked):
        why = "As translated, before any pass, the graph gives the same wrong answer on the "
        return _said("translator", f"{why}reference kernels as on the plugin's.")
    if experiments.is_cured_without_extension():
        return _said("translator", "It is right without the extension's translators.")
    if not unchecked:
        return _said(
            "unknown", "The reference kernels and the plugin's go wrong in different ways."
        )
    if experiments.step(first.snapshot, isa=PLAINEST_KERNELS).right:
        return _said("plugin", "The same graph is right on the plugin's plainest kernels.")
    if any(experiments.step(snapshot).right for snapshot in trace.snapshots[:0:-1]):
        return _said("plugin", "The graph that the plugin's passes make of it is right.")
    return _said(
        "unknown",
        f"It is wrong before any pass. But {', '.join(unchecked)} has only one kernel, "
        "so that may be at fault, or the translator.",
    )


def _after_translation(
    experiments: Experiments, trace: Trace, translated: Trial, on_plugin: bool
) -> Conclusion:
    """The translator is cleared. What follows the last right graph is at fault."""
    if trace.stopped_in_a_pass:
        return _of_a_stopped_pass(experiments, trace)
    good, later = translated, list[Trial]()
    for snapshot in (s for s in trace.snapshots[::-1] if s.step > translated.snapshot.step):
        if (trial := experiments.step(snapshot, on_plugin)).right:
            good = trial
            break
        later.insert(0, trial)
    if bad := next((trial for trial in later if _repeats_failure(experiments, trial)), None):
        return _of_a_pass(experiments, trace, good, bad, later[0].snapshot)
    # Once types are narrowed, a saved graph no longer says all that the plugin knows of it.
    narrowed = (s.step for s in trace.snapshots if s.compiling and s.after == NARROWING)
    end = next(narrowed, float("inf"))
    if any(trial.wrong and trial.snapshot.step < end for trial in later):
        return _said("unknown", "A pass makes the graph wrong, but not as it ends up wrong.")
    if experiments.findings[0].stage == "convert":
        return _said("unknown", "The conversion stops outside any pass, on a right graph.")
    own = [change for change in trace.changes if change.step > good.snapshot.step]
    why = "The graph is right as translated, and after every pass that can be checked."
    if cure := _cure(experiments, own):
        why += " The pass is one of the plugin's last, and without it the answer is right."
    return _said("plugin", why, cure)


def _repeats_failure(experiments: Experiments, trial: Trial) -> bool:
    if experiments.stopped:
        return trial.obstacle == "invalid"
    return trial.wrong and experiments.are_alike(trial.actual, experiments.failed.actual)


def _of_a_pass(
    experiments: Experiments, trace: Trace, good: Trial, bad: Trial, next_after_good: Snapshot
) -> Conclusion:
    between = [c for c in trace.changes if good.snapshot.step < c.step <= bad.snapshot.step]
    names = {change.name for change in between}
    name = names.pop() if len(names) == 1 else _cure(experiments, between)
    name = name or (bad.snapshot.after if bad.snapshot is next_after_good else None)
    if bad.snapshot.compiling and NARROWING in (name, bad.snapshot.after):
        return _said("plugin", "The graph is right until the plugin narrows its types.", NARROWING)
    if new := sorted({*bad.stepped.unchecked} - {*good.stepped.unchecked}):
        why = f"A pass brings in {', '.join(new)}, which has only one kernel. Either may be wrong."
        return _said("unknown", why, name)
    why = "Run one op at a time, the graph is right before the pass, and has the fault after it."
    return _said("transformation", why, name)


def _of_a_stopped_pass(experiments: Experiments, trace: Trace) -> Conclusion:
    """Validate only finds what an earlier pass has broken."""
    name = trace.unfinished
    if name == "Validate":
        name = _cure(experiments, trace.changes)
    component: Component = "plugin" if name == NARROWING else "transformation"
    return _said(component, "The graph is valid as translated, and the run stops in a pass.", name)


def _cure(experiments: Experiments, changes: Sequence[Change]) -> str | None:
    """The last pass without which it is right. An earlier one may only have opened the way."""
    latest_first = {change.spelling: change for change in reversed(changes)}.values()
    cures = filter(experiments.is_cured_without, list(latest_first)[:MAX_SKIPS])
    return next((change.name for change in cures), None)


def _said(component: Component, evidence: str, name: str | None = None) -> Conclusion:
    return Conclusion(Blame(component, (name,) if name else ()), evidence)
