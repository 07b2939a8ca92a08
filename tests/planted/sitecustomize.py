"""With this folder on PYTHONPATH, OpenVINO's workers take on the fault in OV_PLANTED_FAULT."""

import os
import sys

if "common.engines.ov_run" in sys.orig_argv and os.environ.get("OV_PLANTED_FAULT"):
    import planted_faults

    planted_faults.plant(os.environ["OV_PLANTED_FAULT"])
