"""Writing, finding and reading the results of runs."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec

from common.core.errors import UsageError
from common.core.files import read_json, write_atomically, write_json
from common.core.verdict import UNKNOWN_ENVIRONMENT, Results
from common.reports.joining import join_shards
from common.reports.junit import junit
from common.reports.origins import Present

FILE_NAME = "results.json"
JUNIT = "junit.xml"


def begin(folder: Path) -> None:
    """Takes back the last run's results. An empty file needs no space, and reads as interrupted."""
    (folder / JUNIT).unlink(missing_ok=True)
    (folder / FILE_NAME).write_bytes(b"")


def write(out: Path, results: Results) -> Path:
    """results.json goes last, so that it never tells of more than the folder holds."""
    folder = out / results.cell
    write_atomically(folder / JUNIT, junit([results]))
    write_json(folder / FILE_NAME, results)
    if saved := {path.name for path in folder.glob("failures/*")}:
        mended = {folder_name(case.id) for case in results.cases if case.green and not case.folder}
        for name in saved & mended:  # what an earlier run saved is out of date
            shutil.rmtree(folder / "failures" / name, ignore_errors=True)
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
    """One Results for each run, with its shards joined and what has changed since filled in."""
    present, runs = Present(), []
    for path in paths:
        if path.stat().st_size:
            run = read_json(path, Results)
            runs.append(msgspec.structs.replace(run, stale=present.changes(run, path)))
        else:
            nowhere, cell = UNKNOWN_ENVIRONMENT, path.parent.name
            runs.append(Results(cell=cell, environment=nowhere, interrupted=True, cases=[]))
    order = ["fp32-new", "fp16-new", "bf16-new", "fp32-legacy", "fp16-legacy", "bf16-legacy"]
    rank = {name: place for place, name in enumerate(order)}
    return sorted(join_shards(runs), key=lambda run: (run.cell[:3], rank.get(run.cell[4:], 0)))
