"""With this folder on PYTHONPATH, OpenVINO's workers take on the faults in OV_MODEL_FAULTS."""

import os
import sys

if "common.engines.ov_run" in sys.orig_argv and os.environ.get("OV_MODEL_FAULTS"):
    import model_faults

    model_faults.plant(os.environ["OV_MODEL_FAULTS"].split())
