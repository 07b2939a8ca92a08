"""What came of running one reference in one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from common.core import layout
from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Environment
from common.core.program import Program
from common.core.reference import Reference
from common.core.tensors import Arrays
from common.core.verdict import Finding, Verdict
from common.judge import checks
from common.judge.compare import Explain, compare_reference


@dataclass(frozen=True)
class Outcome:
    """A verdict that no known failure has been applied to, with the data behind it."""

    verdict: Verdict
    reference: Reference
    program: Program
    cell: Cell
    environment: Environment
    actual: Arrays = field(default_factory=dict)
    arithmetic: Arithmetic | None = None
    layers: Sequence[str] = ()  # of the compiled model, if they were asked for

    @property
    def folder(self) -> Path:
        """Holds the graph and the IR, until the pipeline's next run."""
        return Path(self.program.path).parent

    @property
    def extension(self) -> Path | None:
        """The file that it was converted with."""
        return Path(self.program.extension, "extension.py") if self.program.extension else None

    def answered(
        self, actual: Arrays, ops_folder: Path | None, explain: Explain | None = None
    ) -> "Outcome":
        """With these outputs as OpenVINO's, compared."""
        assert self.arithmetic is not None
        package, used = self.reference.manifest.promised_by, self.arithmetic
        promised = (
            checks.promised(layout.package_folder(ops_folder, package), self.reference)
            if ops_folder and package
            else None
        )
        found = compare_reference(self.reference, actual, used, explain, promised)
        return replace(self, actual=actual, verdict=found.verdict(self.verdict, used))

    def with_findings(self, findings: Sequence[Finding]) -> "Outcome":
        return replace(self, verdict=self.verdict.with_findings(findings))

    def amended(self, **fields: Any) -> "Outcome":
        return replace(self, verdict=msgspec.structs.replace(self.verdict, **fields))
