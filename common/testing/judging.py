"""A test's verdict, from its comparison and from how pytest saw it end."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from common.core.errors import InternalError, LayercheckError
from common.core.loading import located
from common.core.verdict import Cause, Verdict, unbuilt
from common.testing.collect import CHECKED
from common.testing.harness import VERDICT
from common.testing.selection import case_of, id_of, in_op_package, op_of


def judge(item: pytest.Item, report: pytest.TestReport, error: BaseException | None) -> Verdict:
    """Only a comparison passes a test, and no skip or `except` in the test takes back a failure."""
    name, op = id_of(item), op_of(item.path)
    compared = item.stash.get(VERDICT, None)
    compared = compared and replace(compared, id=name, op=op)
    if isinstance(error, InternalError):  # which no xfail expects
        return unbuilt(name, op, str(error))
    if report.skipped and hasattr(report, "wasxfail") and _as_expected(item, compared, error):
        verdict = compared or Verdict(name, op, "known")
        reason = report.wasxfail.removeprefix("reason: ") or "the test expects to fail"
        causes = verdict.causes or (Cause("xfail", "expected", reason),)
        return replace(verdict, status="known", causes=causes, message=verdict.message or reason)
    if compared and not compared.green:
        return compared
    if report.skipped and not hasattr(report, "wasxfail"):
        if compared and compared.status == "skipped":
            return replace(compared, unsupported=True)
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
        return Verdict(name, op, "skipped", message=reason.removeprefix("Skipped: "))
    if error:
        return unbuilt(name, op, explain(error, item.path))
    if not compared:
        call = "check_case" if in_op_package(item.path) else "self._test"
        return unbuilt(name, op, f"{item.path}: {item.name} compared nothing. Call {call} in it.")
    if case_of(item) and name not in item.stash.get(CHECKED, [name]):
        return unbuilt(name, op, f"{item.path}: {item.name} never gives check_case its own case.")
    if report.failed:  # a strict xfail that passed
        return replace(compared, status="fixed", message=report.longreprtext)
    return compared


def _as_expected(item: pytest.Item, compared: Verdict | None, error: BaseException | None) -> bool:
    """An xfail marker speaks of OpenVINO, and does not excuse a fault in the test itself."""
    named = any(marker.kwargs.get("raises") for marker in item.iter_markers("xfail"))
    if named or isinstance(error, pytest.xfail.Exception):
        return True
    return bool(compared and compared.status == "failed" and compared.checked)


def explain(error: BaseException, path: Path) -> str:
    """A fault in a test file, in one line that names the file."""
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    return str(error) if isinstance(error, LayercheckError) else located(error, path)
