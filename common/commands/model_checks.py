"""The saved checks of models, as `report` and `table` show them."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from common.core.frontend import FRONTENDS, NEW
from common.core.layout import FROM_WHEEL
from common.model import kept, sentences
from common.model.result import Result
from common.reports.model_check import ModelCheck
from common.reports.origins import Present


def find(places: Sequence[Path]) -> list[ModelCheck]:
    present, found = Present(), kept.find(places)
    return [
        ModelCheck(
            model=_title(checked, [other for _, other in found]),
            cell=checked.cell + " (emulated)" * checked.environment.emulated,
            status=checked.status,
            summary=_summary(checked),
            replays=[
                _replay(checked, Path(each.folder), folder) if each.folder else ""
                for each in checked.culprits
            ],
            stale=sorted(present.changes(checked.origin, folder)),
            stored=msgspec.to_builtins(checked),
            said=_said(checked),
        )
        for folder, checked in found
    ]


def _title(checked: Result, everything: Sequence[Result]) -> str:
    """Its path, and where it was checked more than once in a cell, how these checks differ."""
    twins = [
        each for each in everything if (each.model, each.cell) == (checked.model, checked.cell)
    ]
    ways = zip(_particulars(checked), *map(_particulars, twins), strict=True)
    differing = "; ".join(own for own, *others in ways if own and set(others) != {own})
    return _shortest(checked.model) + f" ({differing})" * bool(differing)


def _particulars(checked: Result) -> list[str]:
    where, samples = checked.environment, [*map(_shortest, checked.samples)]
    more = f" and {len(samples) - 1} more" * (len(samples) > 1)
    return [
        f"signature {checked.signature}",
        f"IR {_shortest(checked.ir)}" if checked.ir else "",
        samples[0] + more if samples else f"inputs from seed {checked.seed}",
        ", ".join(checked.inputs),
        f"OpenVINO {where.release}, build {where.build}",
        f"isa {where.isa}" if where.isa else "",
        f"{where.device}: {where.device_name}",
    ]


def _summary(checked: Result) -> str:
    culprits = [
        f"{' + '.join(each.ops) or 'Identity'} at {', '.join(each.nodes) or 'an input'}"
        for each in checked.culprits
    ]
    blamed = [f"culprit{'s' * (len(culprits) > 1)}: {', '.join(culprits)}"] * bool(culprits)
    return "; ".join([*blamed, *map(str, checked.findings[:1]), *checked.reasons])


def _said(checked: Result) -> dict[str, object]:
    times, quantised = checked.times, checked.quantisation
    return {
        "bits": sentences.about_16_bits(checked),
        "speed": sentences.about_speed(times) if times else "",
        "engines": sentences.timed_engines(times) if times else [],
        "price": sentences.about_price(quantised) if quantised else "",
        "costs": [sentences.about_cost(cost) for cost in quantised.costs] if quantised else [],
        "ranges": [*map(sentences.about_range, quantised.out_of_range)] if quantised else [],
    }


def _replay(checked: Result, folder: Path, cell_folder: Path) -> str:
    """In a checkout, Nox supplies the legacy frontend or the emulator. It puts nothing on PATH."""
    moved = cell_folder.joinpath(*folder.parts[-2:])
    command = ["replay", str(moved if moved.is_dir() else folder)]
    frontend = FRONTENDS.get(checked.cell.rpartition("-")[2], NEW)
    has_own_stack = frontend.stack != NEW.stack
    needs = ["--frontend", frontend.name] * has_own_stack
    needs += ["--device", "GPU", "--emulate"] * checked.environment.emulated
    if FROM_WHEEL or (shutil.which("layercheck") and not needs):
        return shlex.join(["layercheck", *command, *needs, *["--pinned"] * has_own_stack])
    return shlex.join(["nox", "-s", "layercheck", "--", *command, *needs])


def _shortest(path: str) -> str:
    return min(path, os.path.relpath(path), key=len)
