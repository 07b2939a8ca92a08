"""What came of running one reference in one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from common.core import layout
from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Environment
from common.core.reference import Reference
from common.core.tensors import Arrays
from common.core.verdict import Finding, Verdict
from common.judge import checks
from common.judge.compare import Explain, compare


@dataclass(frozen=True)
class Outcome:
    """A verdict that no known failure has been applied to, with the data behind it."""

    verdict: Verdict
    reference: Reference
    cell: Cell
    environment: Environment
    actual: Arrays
    arithmetic: Arithmetic | None
    folder: Path  # holds the graph and the IR, until the pipeline's next run
    extension: Path | None  # the file that it was converted with
    layers: Sequence[str] = ()  # of the compiled model, if they were asked for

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
        found = compare(self.reference, actual, used, explain, promised)
        return (
            replace(self, actual=actual)
            .with_findings(found.findings)
            .amended(
                precision_used=used.computed,
                compressed=bool(used.compressed),
                tolerance_used=found.tolerance_used,
            )
        )

    def with_findings(self, findings: Sequence[Finding]) -> "Outcome":
        return self.amended(
            status="failed" if findings else "passed",
            stage=findings[0].stage if findings else None,
            message="; ".join(map(str, findings)),
            findings=tuple(findings),
        )

    def amended(self, **fields: Any) -> "Outcome":
        return replace(self, verdict=msgspec.structs.replace(self.verdict, **fields))
