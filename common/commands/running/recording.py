"""`--record-answers`: adding a run's known failures to the answers.json of each package."""

from collections import defaultdict

from common.core.cell import Cell
from common.core.layout import ANSWERS
from common.core.results import Results
from common.core.text import counted
from common.known.answers import Answers
from common.reports.terminal import say
from common.targets.cache import Cache
from common.targets.package import Package
from common.targets.workspace import Target


def record_answers(run: Results, cell: Cell, targets: list[Target], cache: Cache) -> None:
    by_op, learnt = defaultdict(list), 0
    for case in (case for case in run.cases if case.marks):
        by_op[case.op].append(case)
    for target in (target for target in targets if target.op in by_op):
        package = Package.load(target.folder, target.timeout)
        with cache.lock("answers"):  # Nox runs the cells side by side
            answers = Answers.load(target.folder)
            before = dict(answers.seen)
            learnt += answers.add(by_op[target.op], cell, run.environment)
            answers.keep_only(package.ids, {e.name for e in package.known_failures})
            if answers.seen != before:
                answers.save(target.folder)
    news = f"{counted(learnt, 'case')} in {ANSWERS}. Read the diff before you commit it"
    say(f"{cell.name}: recorded {news if learnt else 'nothing new'}.")
