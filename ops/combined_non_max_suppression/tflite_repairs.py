from typing import Any

import numpy as np
import openvino.opset13 as opset

from common.repairs.ov_boxes import column, columns, suppressed, whole

_LOWEST = np.finfo(np.float32).min


def tflite_detection_postprocess(
    encodings: Any, scores: Any, anchors: Any, *, num_classes: int, max_detections: int,
    nms_score_threshold: float, nms_iou_threshold: float, y_scale: float, x_scale: float,
    h_scale: float, w_scale: float, max_classes_per_detection: int = 1,
    detections_per_class: int = 100, use_regular_nms: bool = False,
) -> list[Any]:  # fmt: skip
    """Replaced by the decoding of its boxes, and OpenVINO's NonMaxSuppression.

    The rows after the last detection, which TFLite may leave unwritten, are zeros. With several
    classes to a detection, equal scores may be taken in another order than TFLite's.
    """
    boxes = _decoded(encodings, anchors, _floats(y_scale, x_scale), _floats(h_scale, w_scale))
    scores = columns(opset.squeeze(scores, whole(0)), -num_classes, 2**31 - 1)  # no background
    # TFLite keeps a score and an overlap that equal their limits, and OpenVINO drops both.
    overlap = np.nextafter(np.float32(nms_iou_threshold), np.float32(2))
    least = np.nextafter(np.float32(nms_score_threshold), _LOWEST) - np.float32(2.0**-126)

    def survivors(by_class: Any, most: int, rows: int) -> tuple[Any, Any, Any]:
        image = (opset.unsqueeze(each, whole(0)) for each in (boxes, by_class))
        limits = whole(most), _floats(overlap), _floats(least)
        node = opset.non_max_suppression(
            *image, *limits, sort_result_descending=False, output_type="i32"
        )
        return suppressed(node, whole(rows))

    if use_regular_nms:  # each class has its own boxes, and the best of them all are taken
        most = min(detections_per_class, max_detections)
        rows = max(most * num_classes, max_detections)
        classes, places, kept = survivors(opset.transpose(scores, whole(1, 0)), most, rows)
        best = _top(opset.select(_is_found(places), kept, _LOWEST), max_detections).output(1)
        classes, places, kept = (_rows(each, best) for each in (classes, places, kept))
        detections = places
    else:  # each box has its best score, and then gets a row for each of its best classes
        shown = min(max_classes_per_detection, num_classes)
        ranked = _top(scores, shown).outputs()
        highest = opset.unsqueeze(column(ranked[0], 0), whole(0))
        detections = survivors(highest, max_detections, max_detections)[1]
        repeated = opset.tile(opset.unsqueeze(detections, whole(1)), whole(1, shown))
        kept, classes, places = (
            _flattened(table, max_classes_per_detection - shown)
            for table in (*(_rows(each, detections) for each in ranked), repeated)
        )
    rows, is_found = max_detections * max_classes_per_detection, _is_found(places)
    return [
        _padded(_rows(boxes, places), opset.unsqueeze(is_found, whole(1)), rows, 4),
        _padded(opset.convert(classes, "f32"), is_found, rows),
        _padded(kept, is_found, rows),
        opset.reduce_sum(opset.convert(_is_found(detections), "f32"), whole(0), True),
    ]


def _floats(*numbers: Any) -> Any:
    return opset.constant(np.array(numbers, np.float32))


def _decoded(encodings: Any, anchors: Any, centre_scales: Any, size_scales: Any) -> Any:
    """From offsets to an anchor's centre and size, to two corners. Keypoints may follow those."""
    encodings = opset.squeeze(encodings, whole(0))
    offsets, growth = columns(encodings, 0, 2), columns(encodings, 2, 4)
    centres, sizes = columns(anchors, 0, 2), columns(anchors, 2, 4)
    centres = opset.add(opset.multiply(opset.divide(offsets, centre_scales), sizes), centres)
    halves = opset.multiply(
        opset.exp(opset.divide(growth, size_scales)), opset.multiply(sizes, np.float32(0.5))
    )
    return opset.concat([opset.subtract(centres, halves), opset.add(centres, halves)], 1)


def _top(scores: Any, count: int) -> Any:
    """Of equal scores the first comes first, as in TFLite."""
    return opset.topk(scores, np.int32(count), -1, "max", "value", "i32", stable=True)


def _is_found(places: Any) -> Any:
    return opset.greater_equal(places, np.int32(0))


def _rows(table: Any, places: Any) -> Any:
    return opset.gather(table, opset.maximum(places, np.int32(0)), np.int32(0))


def _flattened(table: Any, spare_columns: int) -> Any:
    """Those have -1, as for a box that was not found."""
    blank = opset.convert_like(opset.constant(np.int32(-1)), table)
    padded = opset.pad(table, whole(0, 0), whole(0, spare_columns), "constant", blank)
    return opset.reshape(padded, whole(-1), False)


def _padded(values: Any, is_found: Any, rows: int, *others: int) -> Any:
    """With zeros for what was not found and up to that many rows, and an axis for the batch."""
    zeros = opset.constant(np.zeros([rows, *others], np.float32))
    values = opset.concat([opset.select(is_found, values, np.float32(0)), zeros], 0)
    first = opset.slice(values, whole(0), whole(rows), whole(1), whole(0))
    return opset.reshape(first, whole(1, rows, *others), False)
