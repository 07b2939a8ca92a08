"""results.json and junit.xml."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import msgspec

from common.core.errors import UsageError
from common.core.files import read_json, write_atomically, write_json
from common.core.verdict import Results
from common.reports.terminal import caveats, describe_failure, printable

FILE_NAME = "results.json"


def write(out: Path, results: Results) -> Path:
    folder = out / results.cell
    write_json(folder / FILE_NAME, results)
    write_atomically(folder / "junit.xml", junit(results))
    for case in results.cases if (folder / "failures").is_dir() else ():
        if case.green and not case.folder:  # what an earlier run saved is out of date
            shutil.rmtree(folder / "failures" / folder_name(case.id), ignore_errors=True)
    return folder / FILE_NAME


def folder_name(case_id: str) -> str:
    """The id itself where it is a safe file name; else a part of it and a digest."""
    safe = re.sub(r"[^\w-]+", "_", case_id, flags=re.ASCII).strip("_-")
    if safe == case_id and len(safe) <= 200:
        return safe
    return f"{safe[:80]}-{hashlib.sha256(ascii(case_id).encode()).hexdigest()[:10]}"


def find(places: Iterable[Path]) -> list[Path]:
    """Each place is a results.json, a cell's folder, or a folder of cells."""
    found = []
    for place in places:
        if not place.exists():
            raise UsageError(f"{place} does not exist. `nox -s precommit` writes results to out/.")
        candidates = [place, place / FILE_NAME, *sorted(place.glob(f"*/{FILE_NAME}"))]
        found += [path.resolve() for path in candidates if path.is_file()]
    return list(dict.fromkeys(found))


def read(paths: Iterable[Path]) -> list[Results]:
    """One Results for each cell and build, with its shards joined. Of two verdicts, red stays."""
    joined: dict[tuple[object, ...], Results] = {}
    for path in paths:
        run = read_json(path, Results)
        where = run.environment
        key = (run.cell, where.openvino, where.emulated, run.seed)
        if earlier := joined.get(key):
            ordered = sorted([*earlier.cases, *run.cases], key=lambda case: not case.green)
            run = msgspec.structs.replace(
                run,
                cases=sorted({case.id: case for case in ordered}.values(), key=lambda c: c.id),
                interrupted=run.interrupted or earlier.interrupted,
                shard=" + ".join(filter(None, [earlier.shard, run.shard])) or None,
            )
        joined[key] = run
    order = ["fp32-new", "fp16-new", "fp32-legacy", "fp16-legacy"]
    rank = {name: place for place, name in enumerate(order)}
    return sorted(joined.values(), key=lambda run: (run.cell[:3], rank.get(run.cell[4:], 0)))


def junit(results: Results) -> bytes:
    """Known failures appear as skipped, which is how pytest writes an xfail."""
    red = sum(not case.green for case in results.cases)
    skipped = sum(case.status in ("known", "skipped") for case in results.cases)
    root = ElementTree.Element("testsuites")

    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        texts = {name: printable(str(value)) for name, value in attributes.items()}
        return ElementTree.SubElement(parent, tag, texts)

    suite = add(
        root, "testsuite", name=" ".join([results.cell, *(f"({m})" for m in caveats(results))]),
        tests=len(results.cases), failures=red, errors=0, skipped=skipped, time=results.seconds,
    )  # fmt: skip
    properties = add(suite, "properties")
    for name, value in msgspec.structs.asdict(results.environment).items():
        add(properties, "property", name=name, value=value)
    for case in results.cases:
        test = add(
            suite,
            "testcase",
            classname=f"{results.cell}.{case.op}",
            name=case.id,
            time=case.seconds,
        )
        if not case.green:
            failure = add(test, "failure", type=case.status, message=case.message)
            failure.text = describe_failure(case, results.cell)
        elif case.status != "passed":
            reason = "; ".join(cause.cause for cause in case.causes) or case.message
            add(test, "skipped", type=case.status, message=reason)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document
