"""A machine with one core gets the verdicts of any other."""

import os
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="It pins the run to one core.")
def test_an_error_at_inference_is_not_swallowed(space):
    case = "batch_to_space_nd-witness-dynamic-empty-batch-const_block_shape-const_crops-dynamic"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        done = space.run("test", "batch_to_space_nd", "--case", case, "-n0")
    finally:
        os.sched_setaffinity(0, cores)
    assert (done.code, list(done.statuses().values())) == (0, ["known"]), done.text
