"""TensorFlow with oneDNN, for a test that its own CPU kernels cannot run.

TensorFlow reads the switch once, so this takes a second process.
"""

import re
from typing import TypeVar

import pytest

from common.core.errors import BuildError
from common.engines.protocol import Job
from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker, tensorflow_worker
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


def ask(config: pytest.Config, job: Job[T], with_onednn: bool = True) -> T:
    """Without oneDNN, the job runs in this process, where the test has imported TensorFlow."""
    if not with_onednn:
        return job.run()
    if _WORKER not in config.stash:
        log = Harness.of(config).pipeline.scratch / "onednn.log"
        config.stash[_WORKER] = tensorflow_worker(log, ["tensorflow"], onednn=True)
        config.add_cleanup(config.stash[_WORKER].close)
    try:
        return config.stash[_WORKER].do(job, "reference", STARTUP_SECONDS)
    except StageFailedError as failure:
        raise BuildError(f"with oneDNN too: {failure}") from None
