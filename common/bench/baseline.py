"""Stored baselines, and whether a measurement has really moved from one."""

import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from common.core.errors import UsageError, suggest
from common.core.files import read_json
from common.core.measurement import BenchResults, Measurement, Timing

LARGE = 1.15  # a smaller change is never called real
SIGNIFICANT = 0.002  # Mann-Whitney's p
SUSPECT_ROUNDS = 2  # how often a change is measured again, each time in a new process


@dataclass(frozen=True)
class Change:
    ratio: float  # of OpenVINO's time to the baseline's, less the machine's drift
    direction: int  # 1 for really slower, -1 for really faster, else 0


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


def change(before: Measurement | None, now: Measurement) -> Change | None:
    """None unless both timed the same graph and data."""
    from scipy.stats import mannwhitneyu

    old, new = before and before.timings.get("openvino"), now.timings.get("openvino")
    if not (before and old and new and before.reference == now.reference):
        return None
    raw = new.median / old.median
    controlled = statistics.median(_controlled(new)) / statistics.median(_controlled(old))
    # A slower machine moves the raw time alone, and a lucky control the controlled one alone.
    ratio = statistics.median([raw, controlled, 1.0])
    significant = mannwhitneyu(_controlled(old), _controlled(new)).pvalue < SIGNIFICANT
    real = significant and not 1 / LARGE < ratio < LARGE
    return Change(ratio, (1 if ratio > 1 else -1) if real else 0)


def _controlled(timing: Timing) -> list[float]:
    controls = timing.control or [1.0] * len(timing.samples)
    return [sample / control for sample, control in zip(timing.samples, controls, strict=True)]
