"""The environment variables through which a Nox session tells the command line about itself."""

RUN_FOLDER = "LAYERCHECK_RUN"  # where the cells of one run leave their progress and results
COMMAND = "LAYERCHECK_COMMAND"  # as JSON, the words that start the session again
