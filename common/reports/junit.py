"""junit.xml. Known failures appear as skipped, which is how pytest writes an xfail."""

from collections.abc import Sequence
from xml.etree import ElementTree

import msgspec

from common.core.results import Results
from common.reports.model_check import ModelCheck
from common.reports.terminal import caveats, describe_failure, printable, source_of


def junit(
    runs: Sequence[Results], models: Sequence[ModelCheck] = (), *, all_shards: bool = False
) -> bytes:
    """`all_shards` is for a report. One shard's own file cannot know of the others."""
    root = ElementTree.Element("testsuites", name="layercheck")
    for run in runs:
        _suite(root, run, _doubts(run, all_shards))
    if models:
        _models(root, models)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _suite(root: ElementTree.Element, run: Results, doubts: dict[str, str]) -> None:
    suite = _add(
        root,
        "testsuite",
        name=" ".join([run.cell, *(f"({mark})" for mark in caveats(run))]),
        tests=len(run.cases) + len(doubts),
        failures=sum(not case.green for case in run.cases),
        errors=len(doubts),
        skipped=sum(case.green and (case.stale or case.status != "passed") for case in run.cases),
        time=run.seconds,
        **({"timestamp": run.origin.made} if run.origin.made else {}),
    )
    properties = _add(suite, "properties")
    asked = {name: getattr(run, name) for name in ("tier", "seed", "shard", "selection")}
    for name, value in (msgspec.structs.asdict(run.environment) | asked).items():
        _add(properties, "property", name=name, value=value)
    group_name = run.title.replace(".", "_")  # in which a dot would start a package
    for case in run.cases:
        group = f"{group_name}.{case.op}"
        test = _add(suite, "testcase", classname=group, name=case.id, time=case.seconds)
        if not case.green:
            failure = _add(test, "failure", type=case.status, message=case.message)
            failure.text = describe_failure(case, run.cell)
        elif case.stale:
            _add(test, "skipped", type="stale", message=f"It was {case.status}, on other sources.")
        elif case.status != "passed":
            reason = "; ".join(cause.cause for cause in case.causes) or case.message
            _add(test, "skipped", type=case.status, message=reason)
        if run.other_runs or case.stale:
            _add(test, "system-out").text = printable(source_of(case, run))
    for name, message in doubts.items():
        test = _add(suite, "testcase", classname=group_name, name=name, time=0)
        _add(test, "error", type=name, message=message)


def _models(root: ElementTree.Element, models: Sequence[ModelCheck]) -> None:
    """A check that is inconclusive or stale is an error: it has not shown the model to be right."""
    failed = [each for each in models if each.status == "failed"]
    doubted = [m for m in models if m not in failed and (m.stale or m.status != "passed")]
    counts = {"tests": len(models), "failures": len(failed), "errors": len(doubted), "skipped": 0}
    suite = _add(root, "testsuite", name="models", **counts)
    for each in models:
        group, seconds = f"{each.cell}.model", each.stored["seconds"]
        test = _add(suite, "testcase", classname=group, name=each.model, time=seconds)
        message = f"{each.verdict}: {each.summary}" if each.summary else each.verdict
        if each in failed:
            failure = _add(test, "failure", type="failed", message=message)
            failure.text = printable("\n".join([message, *each.replays]))
        elif each in doubted:
            _add(test, "error", type="stale" if each.stale else each.status, message=message)


def _doubts(run: Results, all_shards: bool) -> dict[str, str]:
    """Each becomes an error, since a CI server colours a suite by its counts alone."""
    doubts = {}
    if run.interrupted:
        doubts["interrupted"] = "The run ended before its last case."
    if run.stale:
        doubts["stale"] = f"Changed since the run: {', '.join(run.stale)}."
    if run.lacks_shards and all_shards:
        doubts["incomplete"] = f"There are results for shard {run.shard} only."
    return doubts


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    texts = {name: printable(str(value)) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)
