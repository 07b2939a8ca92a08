"""What the engines must find in the environment when a test file imports them itself.

A plain pytest run may hold other tests too, so these are set only once a file of ours turns up.
"""

import os
import sys
import warnings

from common.core.cell import ISA_VARIABLES
from common.core.errors import LayerTestWarning
from common.core.handover import NO_TELEMETRY


def before_openvino() -> None:
    os.environ.update(NO_TELEMETRY)


def before_tensorflow() -> None:
    """With oneDNN, TensorFlow would share OpenVINO's kernels, and so their faults."""
    if "tensorflow" in sys.modules and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0":
        text = (
            "TensorFlow was imported before layercheck could turn its oneDNN kernels off, so it "
            "may share OpenVINO's faults. Set TF_ENABLE_ONEDNN_OPTS=0."
        )
        warnings.warn(LayerTestWarning(text), stacklevel=1)
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    for name in ISA_VARIABLES:  # they abort TensorFlow; OpenVINO's worker has the cell's isa
        os.environ.pop(name, None)
