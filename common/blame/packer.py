"""Makes the folders of a run's failures, with the compiled graph and the part at fault."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from common.blame import reasoning
from common.blame.experiments import Experiments, open_laboratory
from common.core.environment import Machine
from common.core.errors import LayercheckError, UsageError
from common.core.verdict import Blame, Verdict
from common.engines.execution import IR
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.reports import failure_folder
from common.targets.workspace import find_ops_folder

LIMIT = "LAYERCHECK_BLAME_LIMIT"  # how many new failures one process makes experiments on
DEFAULT_LIMIT = 5
SECONDS = 120  # for one experiment


def limit() -> int:
    typed = os.environ.get(LIMIT, str(DEFAULT_LIMIT)).strip()
    if not typed.isdecimal():
        raise UsageError(f"{LIMIT} is {typed!r}. Set it to a whole number.")
    return int(typed)


@dataclass
class Packer:
    pipeline: Pipeline
    _limit: int = field(default_factory=limit)
    _examined: set[tuple[object, ...]] = field(default_factory=set)

    def blame(self, outcome: Outcome, verdict: Verdict) -> Blame | None:
        """A known failure's is on record. Of new ones, only the first of a few kinds get one."""
        findings = failure_folder.reported(verdict)
        if recorded := [cause.blame for cause in verdict.causes if cause.name == findings[0].known]:
            return recorded[0]
        ops = frozenset(node.op for node in outcome.reference.manifest.facts)
        kind = (outcome.cell, verdict.op, ops, findings[0].signature)
        is_slow = findings[0].check == "timeout" or findings[0].stage in ("build", "reference")
        if is_slow or kind in self._examined or len(self._examined) >= self._limit:
            return None
        self._examined.add(kind)
        with open_laboratory() as laboratory:
            laboratory.openvino.machines[outcome.cell] = Machine(outcome.environment, [])
            try:
                experiments = Experiments(laboratory, outcome, findings, SECONDS, _ops(outcome))
                return reasoning.conclude(experiments).blame
            except (LayercheckError, OSError):  # the verdict does not depend on it
                return None

    def pack(
        self, outcome: Outcome, verdict: Verdict, blame: Blame | None = None
    ) -> dict[str, bytes]:
        blame = blame or self.blame(outcome, verdict)
        return failure_folder.pack(self._with_graphs(outcome), verdict, blame)

    def _with_graphs(self, outcome: Outcome) -> Outcome:
        """Leaves this case's IR and compiled graph in its folder, where others may have run."""
        graph, cell = Path(outcome.program.path), outcome.cell
        if not (graph.is_file() and graph.read_bytes() == outcome.reference.graph):
            again = self.pipeline.run(outcome.reference, cell, SECONDS, ops_folder=_ops(outcome))
            outcome = replace(outcome, program=again.program)
        if outcome.verdict.stage not in ("convert", "compile"):
            program, folder = outcome.program, outcome.folder
            runner = self.pipeline.openvino
            runner.execute(program, [], cell, folder, SECONDS, inspect=True, ir=folder / IR)
        return outcome


def _ops(outcome: Outcome) -> Path:
    """Where the case's extension and checks lie."""
    return (
        Path(outcome.program.extension).parent if outcome.program.extension else find_ops_folder()
    )
