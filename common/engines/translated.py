"""Which TensorFlow ops the installed OpenVINO has a rule for, found by offering it each one."""

import contextlib
import re
from pathlib import Path

from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker, tensorflow_worker

SECONDS = 30  # for one op


def translated_ops(scratch: Path) -> set[str]:
    """Those of the tokenizers too, where they are installed."""
    writer = tensorflow_worker(scratch / "tensorflow.log", ["tensorflow"])
    reader = Worker(scratch / "openvino.log", ["openvino", "openvino_tokenizers"])
    with contextlib.closing(writer), contextlib.closing(reader):
        reader.start()
        writer.call(f"{__name__}:write_graphs", str(scratch), type(None), "build", STARTUP_SECONDS)
        return {graph.stem for graph in scratch.glob("*.pb") if _has_rule(reader, graph)}


def write_graphs(folder: str) -> None:
    """In a worker: for each op, a graph of that node alone."""
    import tensorflow as tf

    for op in (name for name in dir(tf.raw_ops) if name[0].isupper()):
        graph = tf.compat.v1.GraphDef(node=[tf.compat.v1.NodeDef(name="node", op=op)])
        Path(folder, f"{op}.pb").write_bytes(graph.SerializeToString())


def offer(graph: str) -> None:
    """In a worker."""
    import openvino as ov

    ov.Core().read_model(graph)


def _has_rule(reader: Worker, graph: Path) -> bool:
    """A rule fails on a node with no inputs, or even crashes. That is not the lack of one."""
    try:
        reader.call(f"{__name__}:offer", str(graph), type(None), "convert", SECONDS)
    except StageFailedError as failure:
        lacking = r"(No conversion rule|no translator) found for operation\S*:"  # before 2026.1 too
        return not re.search(rf"{lacking} {graph.stem}\b", str(failure))
    return True
