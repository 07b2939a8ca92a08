"""Every entry of a workspace's known_failures.toml files, and how a report words one."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from common.core import layout
from common.core.errors import BuildError
from common.core.terms import holds
from common.core.verdict import Check
from common.known import entries, repairs
from common.known.entries import KnownFailure
from common.reports.support import HARMS, worst_first


@dataclass(frozen=True, eq=False)
class Recorded:
    entry: KnownFailure
    root: str  # ops or patterns
    package: str | None  # None for an entry that the root's packages share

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
        """The witness as its file has it. What TensorFlow answers is known only from a run."""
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

    def names(self, ops: Sequence[str]) -> bool:
        """Whether it asks for one of these TensorFlow ops, as the node or as a neighbour."""
        return any(holds(wanted, [op]) for wanted in self._wanted_ops for op in ops)

    @cached_property
    def _wanted_ops(self) -> set[str]:
        whens = (each for when in self.entry.conditions for each in when.with_neighbours())
        return {when.op for when in whens if "op" in when.facts and not when.op.startswith("!")}


def load(ops_folder: Path, on_error: Callable[[BuildError], None]) -> list[Recorded]:
    """A file that cannot be read is left out."""
    found = []
    for root in layout.roots(ops_folder):
        for folder in [root, *entries.folders_under(root)]:
            package = None if folder == root else folder.name
            try:
                loaded = entries.load(folder) if package else entries.load_shared(root)
                found += [Recorded(entry, root.name, package) for entry in loaded]
            except BuildError as error:
                on_error(error)
    return found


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
