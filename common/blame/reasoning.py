"""From the experiments on one failure to the part at fault. docs/blame.md has the same steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from common.blame.experiments import Experiments, SnapshotRun
from common.blame.switch import ActivePass
from common.blame.trace import NARROWING, Snapshot, Trace
from common.core.verdict import Blame, Component

MAX_PROGRAM_BYTES = 2 << 20  # a trace writes the weights some 500 times
MAX_SKIPS = 12  # passes that are switched off in turn
NAMELESS = ("GraphRewrite", "Validate")  # as a trace calls some passes
ENABLERS = ("ConstantFolding", "PropagatePrecision")  # without them, another kernel is chosen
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
    if translated.wrong and experiments.stopped:  # it runs, so that is another fault
        experiments, translated = (
            replace(experiments, values_count=False),
            replace(translated, wrong=False),
        )
    if translated.right:
        return _after_translation(experiments, trace, translated, on_plugin=False)
    if translated.obstacle == "invalid" and not experiments.stopped:  # it did run as a whole
        return _said("unknown", f"The graph cannot be run one op at a time: {translated.message}")
    if translated.obstacle == "invalid":
        return _said("translator", f"As translated, the graph is invalid: {translated.message}")
    if translated.obstacle == "plugin":
        return _of_a_refused_op(experiments, trace, translated)
    second = experiments.step(translated.snapshot, on_plugin=True)
    if second.right:  # so a reference kernel is wrong, which ConstantFolding calls too
        return _after_translation(experiments, trace, second, on_plugin=True)
    return _of_a_wrong_translation(experiments, trace, translated, second)


def _of_a_refused_op(experiments: Experiments, trace: Trace, trial: SnapshotRun) -> Conclusion:
    if not experiments.stopped:
        return _said("unknown", f"An op has no reference kernel, and fails alone: {trial.message}")
    if trace.stopped_in_a_pass:
        return _of_a_stopped_pass(experiments, trace)
    if experiments.findings[0].stage == "convert":
        return _said("unknown", "The conversion stops outside any pass, on a valid graph.")
    return _said("plugin", "The plugin stops at one op alone, which that op's definition accepts.")


def _of_a_wrong_translation(
    experiments: Experiments, trace: Trace, first: SnapshotRun, second: SnapshotRun
) -> Conclusion:
    """One kernel can be wrong by itself, so it takes two that agree to convict the translator."""
    if first.obstacle:
        return _said("unknown", "The reference code crashes too, on operands that may be valid.")
    unchecked = sorted({*first.stepped.unchecked, *second.stepped.unchecked})
    others = [experiments.failed.actual, second.actual]
    agreed = any(experiments.are_alike(first.actual, other) for other in others)
    if agreed and first.stepped.ops == 1 and experiments.has_special_values():
        why = "Both kernels of one op treat NaN or infinity in their own way. It may be theirs "
        return _said("unknown", f"{why}to mend, or the translator's to guard against.")
    if agreed and (not unchecked or _is_wrong_by_definition(experiments, first)):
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
    experiments: Experiments, trace: Trace, translated: SnapshotRun, on_plugin: bool
) -> Conclusion:
    """The translator is cleared. What follows the last right graph is at fault."""
    if trace.stopped_in_a_pass:
        return _of_a_stopped_pass(experiments, trace)
    good, later = translated, list[SnapshotRun]()
    for snapshot in (s for s in trace.snapshots[::-1] if s.step > translated.snapshot.step):
        if (trial := experiments.step(snapshot, on_plugin)).right:
            good = trial
            break
        later.insert(0, trial)
    faulty = [trial for trial in later if _shows_a_bad_pass(experiments, trace, good, trial)]
    for bad in faulty:
        if experiments.stopped or experiments.are_alike(bad.actual, experiments.failed.actual):
            return _of_a_pass(experiments, trace, good, bad)
    if faulty:  # as when the answer is stray memory
        if cure := _cure(experiments, trace.between(good.snapshot, faulty[0].snapshot)):
            why = "The graph is wrong from this pass on, and the answer is right without it."
            return _said("transformation", why, cure.name)
        return _said("unknown", "A pass makes the graph wrong, but not as it ends up wrong.")
    if experiments.findings[0].stage == "convert":
        return _said("unknown", "The conversion stops outside any pass, on a right graph.")
    return _beyond_the_last_right_graph(experiments, trace, good.snapshot)


def _beyond_the_last_right_graph(
    experiments: Experiments, trace: Trace, good: Snapshot
) -> Conclusion:
    """The graphs after it cannot be judged, so only switching a pass off can say more."""
    later = (change for change in trace.changes if change.step > good.step)
    cure = _cure(experiments, [change for change in later if change.name not in ENABLERS])
    name = cure.name if cure else None
    if any(good.step < snapshot.step < trace.compiling for snapshot in trace.snapshots):
        if cure and cure.step < trace.compiling:
            return _said("transformation", "Without this pass of the converter it is right.", name)
        return _said("unknown", "The graph is right as translated, but its IR cannot be checked.")
    if cure and not cure.is_a_plugins and name != NARROWING:
        why = "It is right without the pass, whose result cannot be checked. "
        return _said(
            "unknown", f"{why}The pass may be wrong, or the kernel that it leads to.", name
        )
    why = "The graph is right as translated, and after every pass that can be checked."
    return _said(
        "plugin", why + " It is right without this pass of the plugin's." * bool(cure), name
    )


def _shows_a_bad_pass(
    experiments: Experiments, trace: Trace, good: SnapshotRun, trial: SnapshotRun
) -> bool:
    if trial.snapshot.step < trace.narrowed:
        return trial.wrong or trial.obstacle == "invalid"
    # From here on a saved graph loses some of its types, and has ops that are the plugin's own.
    is_alike = trial.wrong and experiments.are_alike(trial.actual, experiments.failed.actual)
    return is_alike and {*trial.stepped.unchecked} <= {*good.stepped.unchecked}


def _pass_between(
    experiments: Experiments, trace: Trace, good: Snapshot, bad: Snapshot
) -> str | None:
    between = trace.between(good, bad)
    names = {change.name for change in between}
    if len(names) == 1:
        return names.pop()
    if cure := _cure(experiments, between):
        return cure.name
    is_next = trace.snapshots.index(bad) == trace.snapshots.index(good) + 1
    return bad.after if is_next and bad.after not in NAMELESS else None


def _of_a_pass(
    experiments: Experiments, trace: Trace, good: SnapshotRun, bad: SnapshotRun
) -> Conclusion:
    name = _pass_between(experiments, trace, good.snapshot, bad.snapshot)
    if bad.snapshot.step >= trace.compiling and NARROWING in (name, bad.snapshot.after):
        return _said("plugin", "The graph is right until the plugin narrows its types.", NARROWING)
    new = ", ".join(sorted({*bad.stepped.unchecked} - {*good.stepped.unchecked}))
    if new and not _is_wrong_by_definition(experiments, bad):
        why = f"The pass brings in {new}, which has only one kernel. Either may be wrong."
        return _said("unknown", why, name)
    why = "Run one op at a time, the graph is right before the pass, and has the fault after it."
    return _said("transformation", why, name)


def _of_a_stopped_pass(experiments: Experiments, trace: Trace) -> Conclusion:
    """That pass may only have met what an earlier one broke."""
    last = [trace.unfinished] if trace.unfinished else []
    culprit = _cure(experiments, [*trace.changes, *last]) or trace.unfinished
    name = culprit.name if culprit else None
    component: Component = "plugin" if name == NARROWING else "transformation"
    return _said(component, "The graph is valid as translated, and the run stops in a pass.", name)


def _is_wrong_by_definition(experiments: Experiments, trial: SnapshotRun) -> bool:
    """A type, a name or a static shape does not depend on any kernel."""
    checks = {found.check for found in experiments.findings}
    return bool(checks & {"dtype", "missing"}) or (
        "shape" in checks and trial.stepped.sizes_checked
    )


def _cure(experiments: Experiments, changes: Sequence[ActivePass]) -> ActivePass | None:
    """The last pass without which it is right. An earlier one may only have opened the way."""
    latest_first = {change.spelling: change for change in reversed(changes)}.values()
    return next(filter(experiments.is_cured_without, list(latest_first)[:MAX_SKIPS]), None)


def _said(component: Component, evidence: str, name: str | None = None) -> Conclusion:
    return Conclusion(Blame(component, (name,) if name else ()), evidence)
