"""What the repairs of TFLite's ops on boxes share. These build OpenVINO's own nodes."""

from typing import Any

import numpy as np
import openvino.opset13 as opset


def whole(*numbers: int) -> Any:
    return opset.constant(np.array(numbers, np.int32))


def column(rows: Any, index: int) -> Any:
    return opset.gather(rows, np.int32(index), np.int32(1))


def columns(rows: Any, start: int, stop: int) -> Any:
    return opset.slice(rows, whole(start), whole(stop), whole(1), whole(1))


def suppressed(node: Any, count: Any) -> tuple[Any, Any, Any]:
    """Of a NonMaxSuppression on one image, `count` rows: each one's class, box and score.

    The rows after those that it found have -1 for the first two.
    """
    filler = opset.broadcast(np.int32(-1), opset.concat([count, whole(3)], 0))
    places, scores = (
        opset.slice(
            opset.concat([found, opset.convert_like(filler, found)], 0),
            whole(0),
            count,
            whole(1),
            whole(0),
        )
        for found in node.outputs()[:2]
    )
    return column(places, 1), column(places, 2), column(scores, 2)
