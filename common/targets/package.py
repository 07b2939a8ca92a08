"""An op's package, loaded: its cases, its known failures and their witnesses."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from common.core import layout
from common.core.case import Case
from common.core.cell import Cell
from common.core.errors import BuildError
from common.core.frontend import TFLITE
from common.core.loading import IMPORT_SECONDS, blaming, load_name
from common.core.precision import INT8
from common.core.tolerance import Rounding
from common.known import entries, witness
from common.known.entries import KnownFailure
from common.targets import retired, tflite_cases


@runtime_checkable
class Description(Protocol):
    """The `OP` of a cases.py, which common.describe defines."""

    rounding: Rounding | None
    on_gpu: list[str]

    def cases(self, quick_only: bool = False) -> list[Case]: ...

    def written_cases(self) -> list[Case]: ...


@dataclass(frozen=True)
class Package:
    folder: Path
    description: Description | None
    cases: list[Case]  # with the witnesses
    known_failures: list[KnownFailure]  # its own, the shared ones, and for a pattern all others
    witnesses: dict[str, KnownFailure]  # by case id

    @classmethod
    def load(
        cls,
        folder: Path,
        seconds: float = IMPORT_SECONDS,
        drawing: bool = False,
        quick: bool = False,
    ) -> "Package":
        """When `drawing` more cases, a glob for ids may match only those.

        A `quick` load may lack nightly cases.
        """
        retired.refuse_sums(folder)
        names, path = load_name(folder, "cases", "__dict__", seconds), folder / "cases.py"
        description = names.get("OP") if isinstance(names.get("OP"), Description) else None
        with blaming(path, seconds):
            listed = names.get("CASES")
            if description:
                listed = description.cases(quick) + description.written_cases()
        if not (isinstance(listed, list) and listed and all(isinstance(c, Case) for c in listed)):
            raise BuildError(
                f"{path}: define OP = Op(...), or CASES as a list of one or more Case."
            )
        if description and "CASES" in names:
            raise BuildError(f"{path}: beside OP, CASES would never run. Give them as `picked`.")

        package = cls(folder, description, [], [], {})
        package.cases.extend(map(package.adopt, listed))
        own = entries.load(
            folder, None if drawing or quick else [case.id for case in package.cases]
        )
        package.known_failures.extend([*own, *entries.load_shared(folder.parent)])
        if layout.is_pattern(folder):  # its graphs hold other packages' ops
            present = {(entry.folder, entry.name) for entry in package.known_failures}
            everyone = entries.load_all(layout.ops_folder_of(folder))
            package.known_failures.extend(e for e in everyone if (e.folder, e.name) not in present)
        named = {e.witness.get("case") for e in package.known_failures if e.host == folder}
        if quick and named - {None, *(case.id for case in package.cases)}:
            return cls.load(folder, seconds)  # a witness is a nightly case
        package._add_witnesses()
        _check_ids(package.cases, path)
        return package

    def adopt(self, case: Case) -> Case:
        """Gives a case what it takes from its op."""
        rounding = case.rounding or (self.description.rounding if self.description else None)
        return replace(case, op=self.folder.name, rounding=rounding)

    @property
    def ids(self) -> set[str]:
        """Of its cases in every cell. A quantised file's has the name of its form."""
        quantised = self.cases_in(Cell(precision=INT8, frontend=TFLITE))
        return {case.id for case in (*self.cases, *quantised)}

    def cases_in(self, cell: Cell) -> list[Case]:
        """A witness runs only in the cells that its entry names."""
        witnesses = self.witnesses
        cases = [c for c in self.cases if c.id not in witnesses or witnesses[c.id].names_cell(cell)]
        if cell.frontend.reads_tflite:
            cases = self._as_files(cases, cell)
        else:
            cases = [case for case in cases if not case.tflite]
        if cell.device_kind == "CPU" or not self.description:
            return cases
        # A GPU takes seconds to compile each model, so its precommit tier is a smaller pick.
        quick = {*witnesses, *(f"{self.folder.name}-{name}" for name in self.description.on_gpu)}
        return [
            case
            if replace(case, tflite=None).id in quick or case.id in quick
            else replace(case, tier="nightly")
            for case in cases
        ]

    def _as_files(self, cases: list[Case], cell: Cell) -> list[Case]:
        own = [case for case in cases if case.id not in self.witnesses]
        witnesses = (
            tflite_cases.witness_for(case, cell.precision)
            for case in cases
            if case.id in self.witnesses
        )
        return [
            *tflite_cases.for_precision(own, cell.precision, self.folder),
            *filter(None, witnesses),
        ]

    def _add_witnesses(self) -> None:
        by_id = {case.id: case for case in self.cases}
        for entry in self.known_failures:
            if entry.host != self.folder or entry.witnessed_by_all:
                continue
            try:
                case = self.adopt(witness.case_of(entry, by_id))
            except (ValueError, TypeError, OverflowError) as error:
                path = Path(entry.folder, entries.FILE_NAME)
                raise BuildError(f"{path}: in the witness of {entry.name!r}, {error}") from None
            self.cases.append(case)
            self.witnesses[case.id] = entry


def _check_ids(cases: list[Case], path: Path) -> None:
    for case_id, count in Counter(case.id for case in cases).items():
        if count > 1:
            raise BuildError(f"{path}: {count} cases have the id {case_id}. Rename one.")
        if not re.fullmatch(r"[\w.-]{1,200}", case_id, re.ASCII):
            raise BuildError(
                f"{path}: rename {case_id!r}. An id has at most 200 letters, digits and _.-"
            )
    if odd := [case for case in cases if case.tier not in ("precommit", "nightly")]:
        raise BuildError(f"{path}: the tier of {odd[0].id} must be precommit or nightly.")
