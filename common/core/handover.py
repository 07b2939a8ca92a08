"""The environment variables that Nox, the command line and the engines hand to each other."""

import os

RUN_FOLDER = "LAYERCHECK_RUN"  # where the cells of one run leave their progress and results
COMMAND = "LAYERCHECK_COMMAND"  # as JSON, the words that start the session again
UNDER_NOX = "LAYERCHECK_NOX"  # set by a session, whose user may have no `layercheck` to type

NO_TELEMETRY = {"CI": "true", "OPENVINO_TELEMETRY_OPTOUT": "1"}  # importing openvino sends it


def command(name: str, on_gpu: bool = False) -> list[str]:
    """The words that start one of layercheck's commands, in the way that this one was started."""
    if UNDER_NOX not in os.environ:
        return ["layercheck", name]
    return ["nox", "-s", ("gpu" if on_gpu else "precommit") if name == "test" else name, "--"]
