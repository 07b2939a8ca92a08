from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as opset

from common.repairs.ov_boxes import columns, suppressed, whole

_ZERO, _LOWEST = np.float32(0), np.finfo(np.float32).min


def non_max_suppression_v4(
    boxes: Any, scores: Any, most: Any, overlap: Any, least: Any
) -> list[Any]:
    """Replaced by OpenVINO's NonMaxSuppression, with zeros after the boxes that it finds.

    Equal scores may be taken in another order than TFLite's.
    """
    indices, _, count = _padded(*_hard(boxes, scores, most, overlap, least))
    return [indices, count]


def non_max_suppression_v5(
    boxes: Any, scores: Any, most: Any, overlap: Any, least: Any, sigma: Any
) -> list[Any]:
    """Replaced by OpenVINO's NonMaxSuppression, or for soft NMS by a loop over the best boxes.

    Equal scores may be taken in another order than TFLite's. Soft NMS needs positive scores.
    """
    if sigma.node.get_type_name() == "Constant" and sigma.node.data.item() <= 0:
        return _padded(*_hard(boxes, scores, most, overlap, least))
    return _padded(*_soft(boxes, scores, most, overlap, least, sigma))


def _padded(indices: Any, kept: Any) -> list[Any]:
    """An index of -1 is for a box that was not found."""
    is_found = opset.greater_equal(indices, np.int32(0))
    return [
        opset.maximum(indices, np.int32(0)),
        opset.select(is_found, kept, _ZERO),
        opset.reduce_sum(opset.convert(is_found, "i32"), whole(0), False),
    ]


def _hard(boxes: Any, scores: Any, *limits: Any) -> tuple[Any, Any]:
    most, overlap, least = (opset.reshape(each, whole(1), False) for each in limits)
    image = opset.unsqueeze(boxes, whole(0)), opset.unsqueeze(scores, whole(0, 1))
    node = opset.non_max_suppression(
        *image, most, overlap, least, sort_result_descending=False, output_type="i32"
    )
    return suppressed(node, most)[1:]


def _soft(
    boxes: Any, scores: Any, most: Any, overlap: Any, least: Any, sigma: Any
) -> tuple[Any, Any]:
    """With a sigma, OpenVINO's own op no longer drops a box for its overlap. TFLite's does."""
    rate = opset.select(opset.greater(sigma, _ZERO), opset.divide(np.float32(-0.5), sigma), _ZERO)
    outer = [scores, boxes, overlap, least, rate.output(0)]
    inner = [opset.parameter(each.partial_shape, np.float32) for each in outer]
    left, corners, limit, lowest, decay = inner
    best, index = opset.topk(left, np.int32(1), 0, "max", "value", "i32", stable=True).outputs()
    overlaps = _overlaps(corners, opset.gather(corners, index, np.int32(0)))
    lowered = opset.multiply(
        left, opset.exp(opset.multiply(decay, opset.multiply(overlaps, overlaps)))
    )
    stays = opset.logical_and(opset.less(overlaps, limit), opset.greater(left, lowest))
    later = opset.scatter_elements_update(
        opset.select(stays, lowered, _LOWEST), index, np.array([_LOWEST]), np.int32(0)
    )
    found = opset.select(opset.greater(best, lowest), index, np.int32(-1))
    results = [opset.result(each) for each in (opset.constant(True), later, found, best)]
    loop = opset.loop(most, opset.constant(True).output(0))
    loop.set_function(ov.Model(results, inner))
    loop.set_special_body_ports([-1, 0])
    loop.set_merged_input(left, scores, results[1].output(0))
    for parameter, value in zip(inner[1:], outer[1:], strict=True):
        loop.set_invariant_input(parameter, value)
    indices, kept = (loop.get_concatenated_slices(x.output(0), 0, 1, 1, -1, 0) for x in results[2:])
    loop.validate_and_infer_types()
    return indices, kept


def _overlaps(boxes: Any, box: Any) -> Any:
    """Intersection over union. Either corner of a box may come first."""
    (lows, highs), (low, high) = (
        (opset.minimum(*corners), opset.maximum(*corners))
        for each in (boxes, box)
        for corners in [(columns(each, 0, 2), columns(each, 2, 4))]
    )

    def area(start: Any, end: Any) -> Any:
        return opset.reduce_prod(opset.maximum(opset.subtract(end, start), _ZERO), whole(1), False)

    shared = area(opset.maximum(lows, low), opset.minimum(highs, high))
    union = opset.subtract(opset.add(area(lows, highs), area(low, high)), shared)
    return opset.select(opset.greater(shared, _ZERO), opset.divide(shared, union), _ZERO)
