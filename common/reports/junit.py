"""junit.xml. Known failures appear as skipped, which is how pytest writes an xfail."""

from collections.abc import Sequence
from xml.etree import ElementTree

import msgspec

from common.core.verdict import Results
from common.reports.terminal import caveats, describe_failure, printable


def junit(runs: Sequence[Results], *, all_shards: bool = False) -> bytes:
    """`all_shards` is for a report. One shard's own file cannot know of the others."""
    root = ElementTree.Element("testsuites")
    for run in runs:
        _suite(root, run, _doubts(run, all_shards))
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
        skipped=sum(case.status in ("known", "skipped") for case in run.cases),
        time=run.seconds,
        **({"timestamp": run.origin.made} if run.origin else {}),
    )
    properties = _add(suite, "properties")
    asked = {name: getattr(run, name) for name in ("tier", "seed", "shard", "selection")}
    for name, value in (msgspec.structs.asdict(run.environment) | asked).items():
        _add(properties, "property", name=name, value=value)
    for case in run.cases:
        group = f"{run.cell}.{case.op}"
        test = _add(suite, "testcase", classname=group, name=case.id, time=case.seconds)
        if not case.green:
            failure = _add(test, "failure", type=case.status, message=case.message)
            failure.text = describe_failure(case, run.cell)
        elif case.status != "passed":
            reason = "; ".join(cause.cause for cause in case.causes) or case.message
            _add(test, "skipped", type=case.status, message=reason)
    for name, message in doubts.items():
        test = _add(suite, "testcase", classname=run.cell, name=name, time=0)
        _add(test, "error", type=name, message=message)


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
