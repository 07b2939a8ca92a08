"""The environment variables that Nox, the command line and the engines hand to each other."""

RUN_FOLDER = "LAYERCHECK_RUN"  # where the cells of one run leave their progress and results
COMMAND = "LAYERCHECK_COMMAND"  # as JSON, the words that start the session again

NO_TELEMETRY = {"CI": "true", "OPENVINO_TELEMETRY_OPTOUT": "1"}  # importing openvino sends it
