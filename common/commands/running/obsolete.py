"""Which kept verdicts are on a case that no longer exists. No run would ever replace those."""

import functools
from collections.abc import Callable
from pathlib import Path

from common.commands.running.choice import Chosen
from common.core.errors import BuildError
from common.core.results import Results
from common.core.verdict import Verdict
from common.targets.workspace import op_names


def predicate(run: Results, choice: Chosen) -> Callable[[Verdict], bool]:
    """Says of a kept verdict, which this run did not replace, whether its case is gone."""
    folders = {target.op: target.folder for target in choice.targets}
    ran = {case.op for case in run.cases}
    collected = {_file(case) for case in run.cases if "::" in case.id}
    ids_in, packages = functools.cache(case_ids), set(op_names(choice.ops_folder))

    def is_obsolete(case: Verdict) -> bool:
        if run.interrupted:
            return False
        if case.id.startswith("//"):  # a package that could not be built then
            return case.op in ran or (run.is_whole and case.op not in packages)
        if case.id.endswith(".py") and "::" not in case.id:  # likewise a file
            return case.id in collected
        if not case.stale:
            return False
        if "::" in case.id:
            if case.op in folders and Path(_file(case)).parent.name == case.op:
                return choice.every_test and not run.shard  # written by hand, in a package
            return _file(case) in collected and choice.every_test and not (run.shard or run.tier)
        if case.op in folders:
            ids = ids_in(folders[case.op])
            return ids is not None and case.id not in ids
        return run.is_whole and case.op not in packages

    return is_obsolete


def _file(case: Verdict) -> str:
    return case.id.partition("::")[0]


def case_ids(folder: Path) -> set[str] | None:
    from common.targets.package import Package  # which loads NumPy

    try:
        return {case.id for case in Package.load(folder).cases}
    except BuildError:
        return None
