"""Making pytest items of an op's cases, so that a package needs no test file."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from common.core.cell import Cell
from common.core.errors import LayercheckError

if TYPE_CHECKING:
    from common.core.case import Case

ANCHOR = "BUILD.toml"  # the one file that every package has, and that pytest would not import
TAKEN = pytest.StashKey[bool]()  # on a test file, when a test in it takes the op's cases
CHECKED = pytest.StashKey[list[str]]()  # on a test: the ids that it gave to check_case


class PackageCases(pytest.File):
    """Where there is a test_<op>.py, this is collected as its last part."""

    @classmethod
    def under(cls, parent: pytest.Collector, folder: Path) -> "PackageCases":
        name = own_test_file(folder).stem  # what -k sees, with or without such a file
        return cls.from_parent(parent, path=folder / ANCHOR, name=name)

    def collect(self) -> Iterator["CaseItem"]:
        if self.parent and TAKEN in self.parent.stash:
            return
        for name, case, cell in cases_to_run(self.config, self.path.parent):
            item = CaseItem.from_parent(self, name=name, case=case, cell=cell)
            for mark in marks(case):
                item.add_marker(mark)
            yield item


class CaseItem(pytest.Item):
    """Not a test function, because setting up fixtures would add to the cost of every case."""

    def __init__(self, *, case: "Case", cell: Cell, **node: Any) -> None:
        super().__init__(**node)
        self.case, self.cell = case, cell

    def runtest(self) -> None:
        from common.testing.harness import Harness

        Harness.of(self.config).check(self, self.case, self.cell)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def own_test_file(folder: Path) -> Path:
    return folder / f"test_{folder.name}.py"


def cases_to_run(config: pytest.Config, folder: Path) -> list[tuple[str, "Case", Cell]]:
    """Each of the op's cases in each of the run's cells, with the name that pytest shows."""
    from common.testing.harness import Harness

    harness = Harness.of(config)
    settings, cells = harness.settings, harness.settings.cells
    # Not for the legacy frontend, whose worker would be in memory beside TensorFlow's.
    if not cells[0].frontend.loads_tensorflow and not config.option.collectonly:
        harness.pipeline.openvino.warm_up(cells[0])
    try:
        package = harness.op(folder).package
        found = [(case, cell) for cell in cells for case in package.cases_in(cell)]
    except LayercheckError as error:
        raise pytest.Collector.CollectError(str(error)) from error
    # Only selected cases become tests, which saves time. With none, pytest would report a
    # skip, so one is made and then deselected.
    wanted = [(case, cell) for case, cell in found if settings.selects(case.id, case.tier)]
    return [
        (case.id if len(cells) == 1 else f"{case.id}-{cell_id(cell)}", case, cell)
        for case, cell in wanted or found[:1]
    ]


def marks(case: "Case") -> list[pytest.MarkDecorator]:
    return [getattr(pytest.mark, tier) for tier in sorted({"nightly", case.tier})]


def cell_id(cell: Cell) -> str:
    return f"ie_device:{cell.device}-precision:{cell.precision}"
