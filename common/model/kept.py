"""Every model's result, in `out/<cell>/model/` beside the folders of its culprits.

`out/<cell>/model.json` is a copy of the last.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from common.core.files import read_json, write_json
from common.model import kept_irs
from common.model.result import CULPRITS, FILE_NAME, Result
from common.model.source import SAVED_MODEL, checkpoint_files
from common.reports import origins, out_folder, own_files, saved_folders
from common.targets import keys


def files_of(model: Path, ir: Path | None, samples: Sequence[Path]) -> list[Path]:
    """Those whose change makes a result stale."""
    parts = [model / SAVED_MODEL, *model.glob("variables/*"), *model.glob("assets/*")]
    parts += checkpoint_files(model.with_suffix("")) if model.suffix.lower() == ".meta" else []
    return [model, *parts, *([ir, ir.with_suffix(".bin")] if ir else []), *samples]


def require_usable(folder: Path) -> None:
    """Raises before a check what would stop it from being stored, and changes nothing."""
    out_folder.require_writable(folder / CULPRITS)
    _read(folder)


def store(folder: Path, found: Result) -> None:
    """Brings its IRs and culprits' folders into the cell's folder, and points `found` at them."""
    with out_folder.locked(folder):
        name, earlier_checks = _name(found), _read(folder)
        last = earlier_checks.pop(folder / FILE_NAME, None)
        if last and last not in earlier_checks.values():  # it is about to be overwritten
            earlier_checks[_write(folder, last)] = last
        for culprit in found.culprits:
            if culprit.folder is None:
                continue
            made = Path(culprit.folder)
            files = saved_folders.read(made)
            saved = saved_folders.write(folder, f"{name}-{made.name}", files, CULPRITS)
            culprit.folder = str(folder / saved)
        stem = folder / CULPRITS / name
        previous = earlier_checks.get(stem.with_suffix(".json"))
        ours = _ir_names(previous) if previous else set()
        found.kept_irs = [str(kept_irs.keep(Path(ir), stem, ours)) for ir in found.kept_irs]
        own = _write(folder, found)
        write_json(own_files.place_for(folder / FILE_NAME), found)
        wanted = _folder_names(found)
        for path, earlier in earlier_checks.items():
            if not _replaces(found, earlier, folder):
                continue
            for old in _folder_names(earlier) - wanted:
                saved_folders.remove(folder / CULPRITS / old)
            for old in _ir_names(earlier) - _ir_names(found):
                kept_irs.remove(folder / CULPRITS / old)
            if path != own:
                path.unlink(missing_ok=True)


def withdraw(folder: Path, model: Path) -> None:
    """After an error, model.json must not vouch for a model that has changed since."""
    path = folder / FILE_NAME
    if own_files.is_ours(path):
        with out_folder.locked(folder):
            last = read_json(path, Result)
            checked = Path(os.path.realpath(last.model))
            named = checked in (model.resolve(), model.parent.resolve())
            named |= checked.name.isdecimal() and checked.parent == model.resolve()
            if named and origins.changed_files(last.origin):
                path.unlink()


def find(places: Iterable[Path]) -> list[tuple[Path, Result]]:
    """Each check once, with its cell's folder. A place is such a folder, or a folder of them."""
    found: list[tuple[Path, Result]] = []
    folders = {each.resolve() for place in places for each in (place, *place.glob("*/"))}
    for folder in sorted(folders):
        for checked in _read(folder).values():
            if all(checked != other for _, other in found):
                found.append((folder, checked))
    return found


def _folder_names(checked: Result) -> set[str]:
    return {Path(culprit.folder).name for culprit in checked.culprits if culprit.folder}


def _ir_names(checked: Result) -> set[str]:
    return {Path(ir).name for ir in checked.kept_irs}


def _write(folder: Path, checked: Result) -> Path:
    path = folder / CULPRITS / f"{_name(checked)}.json"
    own_files.require_free(path)
    write_json(path, checked)
    return path


def _read(folder: Path) -> dict[Path, Result]:
    paths = [*sorted(folder.glob(f"{CULPRITS}/*-{'[0-9a-f]' * 8}.json")), folder / FILE_NAME]
    return {path: read_json(path, Result) for path in paths if own_files.is_ours(path)}


def _replaces(new: Result, old: Result, folder: Path) -> bool:
    """Other data, or fewer forms, do not show that a failure is gone while nothing has changed."""
    if _subject(new) != _subject(old) or not new.environment.matches(old.environment):
        return False
    current = not origins.Present().changes(old.origin, folder)
    return _data(new) == _data(old) or old.status != "failed" or not current


def _name(checked: Result) -> str:
    where = checked.environment
    digest = keys.digest(ascii([_subject(checked), _data(checked), where.setup, where.build]))
    stem = "".join(c if c.isascii() and c.isalnum() else "_" for c in Path(checked.model).name)
    return f"{stem.strip('_')[:40] or 'model'}-{digest[:8]}"


def _subject(checked: Result) -> object:
    ir = checked.ir and os.path.realpath(checked.ir)
    return os.path.realpath(checked.model), checked.signature, ir, checked.part


def _data(checked: Result) -> object:
    forms = [form.name for form in checked.forms]
    return [*map(os.path.realpath, checked.samples)], checked.inputs, checked.seed, forms
