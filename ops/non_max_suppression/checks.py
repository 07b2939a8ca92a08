from typing import Any

import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    boxes: Array, scores: Array, max_output_size: Array, iou_threshold: Any = 0.5,
    score_threshold: Any = 0, pad_to_max_output_size: bool = False, **_: object,
) -> dict[str, Arrays]:  # fmt: skip
    """An overlap at the threshold suppresses, and with no score threshold there is one of 0."""
    corners = boxes.astype(np.float64).reshape(-1, 2, 2)
    low, high = corners.min(1), corners.max(1)
    areas, kept = (high - low).prod(1), list[int]()
    for box in np.argsort(-scores, kind="stable"):
        if len(kept) < max_output_size and scores[box] > score_threshold:
            sides = np.minimum(high[kept], high[box]) - np.maximum(low[kept], low[box])
            shared = sides.clip(0).prod(1)
            union = np.maximum(areas[kept] + areas[box] - shared, 1e-30)
            kept += [] if (shared / union >= iou_threshold).any() else [box]
    padding = (0, int(max_output_size) - len(kept) if pad_to_max_output_size else 0)
    outputs = {
        "selected": np.pad(np.array(kept, np.int32), padding),
        "selected_scores": np.pad(scores[kept], padding),
        "count": np.array(len(kept), np.int32),
    }
    return {"stricter": outputs}
