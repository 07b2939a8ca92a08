"""What the reports say of one model's check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ModelCheck:
    model: str  # its path, with what tells it from another check of the same
    cell: str
    status: str  # passed, failed or inconclusive
    summary: str  # what went wrong, in a line
    replays: list[str]  # a command for each culprit
    stale: list[str]  # what has changed since
    stored: Mapping[str, Any]  # as model.json has it
    said: Mapping[
        str, Any
    ]  # its times, and what 16 bits or quantising cost, as the terminal words them

    @property
    def verdict(self) -> str:
        return self.status + f" (stale: {', '.join(self.stale)} changed)" * bool(self.stale)
