"""The oldest release of OpenVINO whose Python API has all that layercheck calls."""

import re

OLDEST_OPENVINO = (2023, 3)  # the first with a type for strings
TOO_OLD = "is too old for layercheck"


def why_too_old(version: str) -> str | None:
    """A custom build may have no release number, and is then tried."""
    release = re.match(r"(\d{4})\.(\d+)", version)
    if not release or (int(release[1]), int(release[2])) >= OLDEST_OPENVINO:
        return None
    oldest = ".".join(map(str, OLDEST_OPENVINO))
    return f"OpenVINO {version.partition('-')[0]} {TOO_OLD}, which needs {oldest} or later"
