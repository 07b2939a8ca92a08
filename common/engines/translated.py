"""Which TensorFlow ops the installed OpenVINO has a rule for, found by offering it each one."""

import contextlib
import re
from pathlib import Path

import msgspec

from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker, tensorflow_worker

SECONDS = 30  # for one op


def translated_ops(scratch: Path) -> set[str]:
    """Those of the tokenizers too, where they are installed."""
    writer = tensorflow_worker(scratch / "tensorflow.log", ["tensorflow"])
    reader = Worker(scratch / "openvino.log", ["openvino", "openvino_tokenizers"])
    with contextlib.closing(writer), contextlib.closing(reader):
        reader.start()
        writer.do(WriteGraphs(str(scratch)), "build", STARTUP_SECONDS)
        return {graph.stem for graph in scratch.glob("*.pb") if _has_rule(reader, graph)}


class WriteGraphs(msgspec.Struct):
    """For each op, saves a graph of that node alone."""

    folder: str

    def run(self) -> None:
        import tensorflow as tf

        for op in (name for name in dir(tf.raw_ops) if name[0].isupper()):
            graph = tf.compat.v1.GraphDef(node=[tf.compat.v1.NodeDef(name="node", op=op)])
            Path(self.folder, f"{op}.pb").write_bytes(graph.SerializeToString())


class Offer(msgspec.Struct):
    graph: str

    def run(self) -> None:
        import openvino as ov

        ov.Core().read_model(self.graph)


def _has_rule(reader: Worker, graph: Path) -> bool:
    """A rule fails on a node with no inputs, or even crashes. That is not the lack of one."""
    try:
        reader.do(Offer(str(graph)), "convert", SECONDS)
    except StageFailedError as failure:
        lacking = r"(No conversion rule|no translator) found for operation\S*:"  # before 2026.1 too
        return not re.search(rf"{lacking} {graph.stem}\b", str(failure))
    return True
