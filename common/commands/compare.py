"""`layercheck compare`: what changed between two runs, whatever the known failures say."""

import argparse
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from common.commands import options
from common.core.errors import Exit, UsageError
from common.core.oldest import why_too_old
from common.core.results import Results
from common.core.verdict import Finding, Verdict
from common.judge import sketch
from common.reports import out_folder, results
from common.reports.terminal import caveats, note, say

HEADINGS = ("Regressed", "Fails in a new way", "Fixed", "Only before", "Only after")
MAX_LISTED = 8  # ids for each cause


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for side in ("before", "after"):
        parser.add_argument(side, type=options.path, help="a folder of results, or a build")
    parser.epilog = "Two releases or wheels are both run first, with any further flags of `test`."
    parser.add_argument("--all", action="store_true", help="list every case of each cause")
    parser.add_argument(
        "--last-run", action="store_true", help="leave out verdicts kept from others"
    )


def run(args: argparse.Namespace) -> Exit:
    pairs = _pairs(*(_side(place, args.last_run) for place in (args.before, args.after)))
    for run in (run for pair in pairs for run in pair):
        if why := why_too_old(run.environment.openvino):  # its failures would be our own
            raise UsageError(f"{why}. Compare the results of a newer one.")
    if sum(_show(*pair, args.all) for pair in pairs):
        return Exit.FAILED
    for run in (run for pair in pairs for run in pair):
        if run.exit_code in (Exit.INTERRUPTED, Exit.BUILD):
            note(f"error: a run of {run.cell} was cut short or partly unbuilt. Run it again.")
            return run.exit_code
    return Exit.PASSED


def classify(
    before: Verdict | None, after: Verdict | None, same_data: bool = True
) -> tuple[str, str] | None:
    """The heading and the cause of a change, or None when the same happened on both sides."""
    ran_before, ran_after = (verdict if _ran(verdict) else None for verdict in (before, after))
    if not (ran_before and ran_after):
        absent = after if ran_before else before
        why = absent.message if absent else "not in the other run"
        return (
            ("Only before" if ran_before else "Only after", why)
            if ran_before or ran_after
            else None
        )
    ran_before, ran_after = _without_chance(ran_before, ran_after)
    old, new = ({f.signature: f for f in v.findings} for v in (ran_before, ran_after))
    added = [found for signature, found in new.items() if signature not in old]
    gone = [found for signature, found in old.items() if signature not in new]
    if added:
        worse = not gone or _loses_right_values(ran_before, added)
        return "Regressed" if worse else "Fails in a new way", _cause(added[0], ran_after)
    if same_data and (changed := _other_answer(ran_before, ran_after)):
        recorded = next(f for f in ran_before.findings if f.signature == changed.signature)
        return "Fails in a new way", f"another wrong answer: {_cause(recorded, ran_before)}"
    return ("Fixed", _cause(gone[0], ran_before)) if gone else None


def _without_chance(before: Verdict, after: Verdict) -> list[Verdict]:
    """Where both sides show the same unpredictable failure, its form says nothing of the builds."""
    shared = {cause.name for cause in before.causes} & {cause.name for cause in after.causes}
    names = {c.name for c in (*before.causes, *after.causes) if c.unpredictable} & shared
    return [
        replace(side, findings=tuple(found for found in side.findings if found.known not in names))
        for side in (before, after)
    ]


def _other_answer(before: Verdict, after: Verdict) -> Finding | None:
    """A check that fails on both sides, for which OpenVINO now gives something else."""
    for found in after.findings:
        earlier = [old for old in before.findings if old.signature == found.signature]
        if found.stage == "compare" and not any(_same_answer(old, found) for old in earlier):
            return found
    return None


def _same_answer(old: Finding, new: Finding) -> bool:
    if old.sketch and new.sketch:  # the two sides may have run on different processors
        return sketch.are_alike(old.sketch, new.sketch)
    if old.answer and new.answer:
        return old.answer == new.answer and len({old.places, new.places} - {None}) < 2
    # A wrong shape or type has no digest, so its words are compared. If only one side has a
    # digest, the other is from a release that worded it differently, and nothing can be told.
    return bool(old.answer or new.answer) or (old.message, old.detail) == (new.message, new.detail)


def _loses_right_values(before: Verdict, added: list[Finding]) -> bool:
    """A wrong shape before does not make wrong values, or a crash, any less of a regression."""
    form = ("shape", "dtype")
    if all(found.check in form for found in before.findings):
        return any(found.check not in form for found in added)
    return before.stage == "compare" and any(found.check == "values" for found in added)


def _ran(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.checked


def _cause(finding: Finding, verdict: Verdict) -> str:
    recorded = [
        f"{cause.name}: {cause.cause}" for cause in verdict.causes if cause.name == finding.known
    ]
    if finding.stage == "compare":
        return recorded[0] if recorded else f"{finding.output}: wrong {finding.check}"
    return recorded[0] if recorded else f"{finding.stage}: {finding.message[:300]}"


def _side(place: Path, last_run: bool) -> list[Results]:
    """Of a folder of cells, only the build and device that ran last in each."""
    files = options.result_files([place])
    current = [file for file in files if not out_folder.is_aside(file)]
    return results.read(current or files, last_run=last_run)


def _pairs(old: list[Results], new: list[Results]) -> list[tuple[Results, Results]]:
    """Two single runs, whatever their cells; else the runs of the same cell."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    pairs = [(a, b) for a in old for b in new if a.cell == b.cell]
    if not pairs:
        raise UsageError("The folders have no cell in common. Name one cell's folder on each side.")
    for cell in sorted({run.cell for run in old} ^ {run.cell for run in new}):
        note(f"warning: only one side ran {cell}.")
    return pairs


def _show(before: Results, after: Results, everything: bool) -> int:
    old, new = ({case.id: case for case in run.cases} for run in (before, after))
    shared = sum(_ran(old[name]) and _ran(new[name]) for name in old.keys() & new.keys())
    if not shared:
        raise UsageError(f"No case ran in both {before.cell} and {after.cell}. Run the same ones.")
    seeds = {
        name: (before.run_of(old[name]).seed, after.run_of(new[name]).seed)
        for name in old.keys() & new.keys()
    }
    reseeded = {name: pair for name, pair in seeds.items() if pair[0] != pair[1]}
    changes: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, case in sorted((old | new).items()):
        if change := classify(old.get(name), new.get(name), name not in reseeded):
            changes[change[0]][case.op, change[1]].append(name)
    for side, run in (("Before", before), ("After", after)):
        where = ", ".join([run.cell, run.environment.device_name, *caveats(run)])
        say(f"{side + ':':7} OpenVINO {run.environment.openvino} ({where})")
    for one, other in sorted(set(reseeded.values())):
        note(f"warning: the seeds differ, {one} and {other}, and so does the data.")
    counts = {heading: sum(map(len, changes[heading].values())) for heading in HEADINGS}
    for heading in filter(counts.get, HEADINGS):
        say(f"\n{heading}: {counts[heading]}")
        for (op, cause), names in changes[heading].items():
            listed = names if everything else names[:MAX_LISTED]
            more = [f"... and {len(names) - len(listed)} more (--all)"] * (listed != names)
            say(f"  {op}: {cause}")
            for name in listed:
                both = _both(old[name], new[name]) if heading == "Fails in a new way" else []
                say(f"    {name}", *both)
            for line in more:
                say(f"    {line}")
    summary = ", ".join(f"{count} {heading.lower()}" for heading, count in counts.items())
    say(f"\n{shared} cases ran on both sides: {summary}.", "")
    return counts["Regressed"] + counts["Fails in a new way"]


def _both(before: Verdict, after: Verdict) -> list[str]:
    return [
        f"      {side:7} {str(found)[:300]}" + f" (recorded as {found.known})" * bool(found.known)
        for side, verdict in (("before:", before), ("after:", after))
        for found in verdict.findings
    ]
