"""TensorFlow with oneDNN, for a test that its own CPU kernels cannot run.

TensorFlow reads the switch once, so this takes a second process.
"""

import re
from typing import TypeVar

import pytest

from common.core.cell import ISA_VARIABLES
from common.core.errors import BuildError
from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker
from common.testing.harness import Harness

T = TypeVar("T")

NOTE = (
    "TensorFlow has no kernel of its own for this, so it ran with oneDNN. OpenVINO uses that "
    "library too, and a fault in it could be in both answers."
)

# Any other refusal speaks of the data, which oneDNN's kernels may take without a check.
_NO_KERNEL = re.compile(r"support|implement|No OpKernel|No registered", re.IGNORECASE)
_WORKER = pytest.StashKey[Worker]()


def could_help(error: Exception) -> bool:
    return bool(_NO_KERNEL.search(str(error)))


def call(config: pytest.Config, function: str, request: object, result: type[T]) -> T:
    if _WORKER not in config.stash:
        log = Harness.of(config).pipeline.scratch / "onednn.log"
        variables = {"TF_ENABLE_ONEDNN_OPTS": "1", **dict.fromkeys(ISA_VARIABLES)}
        config.stash[_WORKER] = Worker(log, ["tensorflow"], variables)
        config.add_cleanup(config.stash[_WORKER].close)
    try:
        return config.stash[_WORKER].call(function, request, result, "reference", STARTUP_SECONDS)
    except StageFailedError as failure:
        raise BuildError(f"with oneDNN too: {failure}") from None
