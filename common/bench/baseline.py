"""Stored baselines, and whether a measurement has really moved from one."""

import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from common.core.errors import UsageError, suggest
from common.core.files import read_json
from common.core.measurement import BenchResults, Measurement, Timing

LARGE = 1.15  # a smaller change is never called real
SIGNIFICANT = 0.01  # the chance that luck alone put one side so far ahead
SUSPECT_ROUNDS = 4  # new processes for a suspect, enough to outlast a busy spell of the machine

Conclusion = Literal[
    "no real change", "REGRESSION", "faster", "unsure, too noisy", "unsure, the control moved too"
]


@dataclass(frozen=True)
class Change:
    ratio: float  # of OpenVINO's fastest call to the baseline's
    conclusion: Conclusion

    def __str__(self) -> str:
        return f"{self.ratio:.2f}× time: {self.conclusion}"


def path_of(folder: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise UsageError(
            f"A baseline's name is a plain file name, such as main or 2026.4, not {name!r}. "
            "--baselines DIR chooses its folder."
        )
    return folder / f"{name.removesuffix('.json')}.json"


def load(path: Path) -> BenchResults:
    if not path.is_file():
        saved = [found.stem for found in path.parent.glob("*.json")]
        raise UsageError(
            f"There is no baseline {path.stem} in {path.parent}. Make it with --save {path.stem}. "
            f"{suggest(path.stem, saved) if saved else ''}"
        )
    return read_json(path, BenchResults)


def differences(before: BenchResults, now: BenchResults) -> list[str]:
    """What makes two runs hard to compare, whatever the builds."""
    pairs = {
        "processor": (before.environment.device_name, now.environment.device_name),
        "thread count": (before.threads, now.threads),
        "cell": (before.cell, now.cell),
        "TensorFlow, which is the control": (
            before.environment.tensorflow,
            now.environment.tensorflow,
        ),
    }
    return [
        f"The baseline had another {what}: {then}, not {today}. A change may be due to that."
        for what, (then, today) in pairs.items()
        if then != today
    ]


def change(before: Measurement | None, runs: list[Measurement]) -> Change | None:
    """None unless both sides timed the same graph and data.

    Other work on the machine only ever adds time, so the fastest calls are compared.
    """
    old = before and before.timings.get("openvino")
    new = [run.timings["openvino"] for run in runs if "openvino" in run.timings]
    if not (before and old and new and before.reference == runs[0].reference):
        return None
    ratios = [min(timing.fastest) / min(old.fastest) for timing in new]
    ratio = _agreed(min(ratios), max(ratios))
    if not _is_large(ratio):
        return Change(ratio, "no real change")
    drift = min(map(_control, new)) / _control(old)
    if not _is_large(_agreed(ratio, ratio / drift)):
        return Change(ratio, "unsure, the control moved too")
    blocks = [seconds for timing in new for seconds in timing.fastest]
    ahead, behind = sorted([old.fastest, blocks], key=min)
    if _chance_of_lead(ahead, behind) >= SIGNIFICANT:
        return Change(ratio, "unsure, too noisy")
    return Change(ratio, "REGRESSION" if ratio > 1 else "faster")


def _agreed(one: float, other: float) -> float:
    """The change that both ratios show: the one nearer to 1, or 1 if they point apart."""
    return statistics.median([one, other, 1.0])


def _is_large(ratio: float) -> bool:
    return not 1 / LARGE < ratio < LARGE


def _control(timing: Timing) -> float:
    return min(timing.control or [1.0])


def _chance_of_lead(ahead: list[float], behind: list[float]) -> float:
    """A precedence test: were both sides alike, how often would one hold so many first places?"""
    best = min(behind)
    lead = sum(seconds < best for seconds in ahead)
    return math.comb(len(ahead), lead) / math.comb(len(ahead) + len(behind), lead)
