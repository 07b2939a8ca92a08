"""Writing, finding and reading the results of runs."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from common.core import handover
from common.core.cell import ALL_CELLS
from common.core.environment import UNKNOWN_ENVIRONMENT, Environment
from common.core.errors import UsageError
from common.core.files import read_json, write_atomically, write_json
from common.core.frontend import FRONTENDS
from common.core.results import Results
from common.reports import own_files
from common.reports.joining import columns
from common.reports.junit import junit
from common.reports.origins import Present

FILE_NAME = "results.json"
JUNIT = "junit.xml"
_COLUMN_ORDER = {
    cell.name: (cell.device, list(FRONTENDS).index(cell.frontend.name), place)
    for place, cell in enumerate(ALL_CELLS)
}


def write(folder: Path, results: Results) -> None:
    """results.json goes last, so that it never tells of more than the folder holds."""
    write_atomically(own_files.place_for(folder / JUNIT), junit(columns([results])))
    write_json(folder / FILE_NAME, results)


def find(places: Iterable[Path]) -> list[Path]:
    """Each place is a results.json, a cell's folder, or a folder of cells."""
    found: list[Path] = []
    for place in places:
        if not place.exists():
            test = " ".join(handover.command("test"))
            raise UsageError(f"{place} does not exist. `{test}` writes results to out/.")
        inside = [place / FILE_NAME, *sorted(place.glob(f"*/{FILE_NAME}"))]
        found += [place] if place.is_file() else filter(own_files.is_ours, inside)
    return list(dict.fromkeys(path.resolve() for path in found))


def load(path: Path) -> Results:
    """One file as it was written. An empty one stands for a run that never got to its end."""
    if path.stat().st_size:
        return read_json(path, Results)
    nowhere, cell = UNKNOWN_ENVIRONMENT, path.parent.name
    return Results(cell=cell, environment=nowhere, interrupted=True, cases=[])


def read(paths: Iterable[Path], *, last_run: bool = False) -> list[Results]:
    """One Results for each column of a table, with shards joined and stale verdicts marked."""
    present, files = Present(), []
    for path in paths:
        stored = load(path).last_run if last_run else load(path)
        files.append(replace(present.marked(stored, path), folder=path.parent.name))
    runs = sorted(columns(files), key=lambda run: _COLUMN_ORDER.get(run.cell, ()))
    return [replace(run, told_apart_by=_differences(run, runs)) for run in runs]


def _differences(run: Results, runs: Iterable[Results]) -> tuple[str, ...]:
    """For each other column of its cell, the first thing in which the two differ."""
    own, places = _particulars(run.environment), set()
    for other in (other for other in runs if other.cell == run.cell):
        theirs = _particulars(other.environment)
        differing = [place for place, mine in enumerate(own) if mine != theirs[place]]
        places.update(differing[:1])
    return tuple(own[place] for place in sorted(places))


def _particulars(where: Environment) -> list[str]:
    return [
        f"OpenVINO {where.release}",
        f"isa {where.isa or 'default'}",
        "emulated" if where.emulated else "not emulated",
        where.device,
        where.device_name,
        f"driver {where.driver}",
        f"TensorFlow {where.tensorflow}",
        f"build {where.build or where.openvino}",
    ]
