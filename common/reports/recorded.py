"""Every entry of a workspace's known_failures.toml files, and how a report words one."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from common.core import layout, tflite_forms
from common.core.cell import ALL_CELLS, Cell
from common.core.environment import UNKNOWN_ENVIRONMENT, Environment
from common.core.errors import BuildError
from common.core.terms import holds
from common.core.verdict import Check
from common.known import entries, repairs, signatures
from common.known.entries import KnownFailure
from common.reports import witnessed
from common.reports.support import HARMS, worst_first
from common.reports.witnessed import Witnessed


@dataclass(frozen=True, eq=False)
class Recorded:
    entry: KnownFailure
    root: str  # ops or patterns
    package: str | None  # None for an entry that the root's packages share
    witnessed: Witnessed | None = None

    def cell_for(self, wanted: Cell) -> Cell:
        """The cell in which to run its witness: this one, or else the first that can show it."""
        entry = self.entry
        named = [cell for cell in (wanted, *ALL_CELLS) if entry.names_cell(cell)]
        quantised = entry.witness.get("tflite") in tflite_forms.QUANTISED
        named = [cell for cell in named if cell.precision.quantised == quantised] or named
        fitting = (cell for cell in named if cell.precision.hint in entry.precisions)
        cell = next(fitting, named[0])
        if cell.device == "CPU" and not cell.isa and not holds(entry.kernels, ["avx512", "vnni"]):
            return replace(cell, isa="avx2" if holds(entry.kernels, ["avx2"]) else None)
        return cell

    @property
    def host(self) -> str:
        """The package that runs its witness."""
        return str(self.entry.witness.get("package", self.package or ""))

    @property
    def where(self) -> str:
        entry = self.entry
        cells = "every cell" if entry.cells == ("*",) else " and ".join(entry.cells)
        kernels = entry.kernels.replace("|", " or ").replace(" !", " but not ")
        marks = {
            "seen on a GPU only in emulation": entry.emulated,
            f"when computed in {' or '.join(entry.precisions)}": entry.computed_in,
            f"with {kernels} kernels": entry.kernels != "*",
            "now and then": entry.witnessed_by_all and entry.unpredictable,
        }
        return ", ".join([cells, *(mark for mark, applies in marks.items() if applies)])

    @property
    def asks(self) -> str:
        """The witness as its file has it."""
        witness = {} if self.entry.witnessed_by_all else self.entry.witness
        keys = [key for key in witness if key not in ("package", "gives", "or_gives")]
        return ", ".join(f"{key} = {_written(witness[key])}" for key in keys)

    @property
    def gives(self) -> str:
        witness = self.entry.witness
        answers = [witness["gives"], *witness.get("or_gives", ())] if "gives" in witness else []
        return " or ".join(map(_written, answers))

    @property
    def cure(self) -> str:
        """What `fix` does about it."""
        entry = self.entry
        if not entry.repair:
            return "no repair"
        said = "fix cures it"
        if self.package is None and entry.repair not in (entries.FENCE, entries.RANK):
            files = sorted(Path(entry.folder).glob(f"*/{repairs.FILE_NAME}"))
            having = [f.parent.name for f in files if entry.repair in repairs.repairs_in(f.parent)]
            said += f" in {', '.join(having)}"
        return said + ", but not for all data" * bool(entry.repair_except)

    @cached_property
    def is_general(self) -> bool:
        """Whether it is shared, and may hold for a node of any op."""
        any_op = any(when.op == "*" and not when.predicate for when in self.entry.conditions)
        return self.package is None and any_op

    @cached_property
    def named_ops(self) -> set[str]:
        """The TensorFlow ops that it asks for, as the node or as a neighbour."""
        whens = (each for when in self.entry.conditions for each in when.with_neighbours())
        wanted = {when.op for when in whens if "op" in when.facts and not when.op.startswith("!")}
        return {op for condition in wanted for op in _ops_meeting(condition)}

    @cached_property
    def untranslated_ops(self) -> set[str]:
        """Those that it refuses to convert whatever the graph, unless with our extension."""
        entry = self.entry
        if entry.stages != ("convert",) or entry.excused_checks != ("error",):
            return set()
        always = (when for when in entry.conditions if when.asks_only("op", "extension"))
        return {op for when in always for op in _ops_meeting(when.op)}

    @property
    def is_fixed_upstream(self) -> bool:
        """Whether its range of releases has an end."""
        return any(each.operator.startswith("<") for each in SpecifierSet(self.entry.openvino))

    def is_live(self, cell: Cell, where: Environment) -> bool:
        """A build that is not known is taken for the newest that has the cell's frontend."""
        if where.openvino != UNKNOWN_ENVIRONMENT.openvino:
            return self.entry.holds_in(cell, where)
        last = cell.frontend.last_release
        in_range = last in SpecifierSet(self.entry.openvino) if last else not self.is_fixed_upstream
        computed = not self.entry.precisions or cell.precision.hint in self.entry.precisions
        return self.entry.names_cell(cell) and in_range and computed


@cache
def _ops_meeting(condition: str) -> list[str]:
    if re.fullmatch(r"[\w|]+", condition):  # nearly all, and far quicker than to try every op
        return [signatures.spelled(name) or name for name in condition.split("|")]
    return [op for op in signatures.of_ops() if holds(condition, [op])]


def load(ops_folder: Path, on_error: Callable[[BuildError], None]) -> list[Recorded]:
    """A file that cannot be read is left out."""
    found = []
    try:
        answers = witnessed.load(ops_folder)
    except BuildError as error:
        answers = {}
        on_error(error)
    for root in layout.roots(ops_folder):
        for folder in [root, *entries.folders_under(root)]:
            package = None if folder == root else folder.name
            try:
                loaded = entries.load(folder) if package else entries.load_shared(root)
                found += [Recorded(entry, root.name, package) for entry in loaded]
            except BuildError as error:
                on_error(error)
    return [_with_answers(each, answers.get(each.entry.key)) for each in found]


def _with_answers(recorded: Recorded, answers: Witnessed | None) -> Recorded:
    is_current = answers and answers.digest == witnessed.digest(recorded.entry)
    return replace(recorded, witnessed=answers) if is_current else recorded


def symptom(checks: Iterable[Check]) -> str:
    return ", ".join(HARMS[check][1] for check in worst_first(checks))


def releases(versions: str) -> str:
    """A range as pip writes it, in words where it is a plain one."""
    try:
        given = SpecifierSet(versions)
    except InvalidSpecifier:
        return versions
    ends = {each.operator: each.version for each in given}
    if len(ends) < len(given) or not ends or ends.keys() - {">=", "<"}:
        return versions
    if "<" not in ends:
        return f"{ends['>=']} and later"
    return f"from {ends['>=']}, fixed in {ends['<']}" if ">=" in ends else f"fixed in {ends['<']}"


def _written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if not isinstance(value, dict):
        return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    if value.keys() == {"dtype", "value"}:
        return f"{value['dtype']} {_written(value['value'])}"
    return f"{{{', '.join(f'{key} = {_written(item)}' for key, item in value.items())}}}"
