"""Which ops and builtins the installed OpenVINO has a rule for, found by offering it each one."""

import contextlib
import re
from pathlib import Path

import msgspec

from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker, tensorflow_worker

SECONDS = 30  # for one op
# As it is worded from 2026.1 on, before that, and for TFLite.
_NO_RULE = r"(No conversion rule|[Nn]o translator) found for( operation\S*:)?"


def translated_ops(scratch: Path) -> set[str]:
    """Those of the tokenizers too, where they are installed."""
    writer = tensorflow_worker(scratch / "tensorflow.log", ["tensorflow"])
    reader = Worker(scratch / "openvino.log", ["openvino", "openvino_tokenizers"])
    with contextlib.closing(writer), contextlib.closing(reader):
        reader.start()
        writer.do(WriteGraphs(str(scratch)), "build", STARTUP_SECONDS)
        return {graph.stem for graph in scratch.glob("*.pb") if _has_rule(reader, graph)}


def translated_builtins(scratch: Path) -> set[str]:
    with contextlib.closing(Worker(scratch / "openvino.log", ["openvino"])) as worker:
        worker.do(WriteTfliteFiles(str(scratch)), "build", STARTUP_SECONDS)
        return {file.stem for file in scratch.glob("*.tflite") if _has_rule(worker, file)}


class WriteTfliteFiles(msgspec.Struct):
    """For each builtin, saves a file of that operator alone."""

    folder: str

    def run(self) -> None:
        from ai_edge_litert import schema_py_generated as schema

        from common.tflite.file import names_of
        from common.tflite.writer import Writer

        for builtin in set(names_of(schema.BuiltinOperator).values()) - {"CUSTOM"}:
            writer = Writer()
            writer.file.main.outputs = [writer.tensor("float32", [2])]
            writer.operator(builtin, [writer.input("float32", [2])], writer.file.main.outputs)
            Path(self.folder, f"{builtin}.tflite").write_bytes(writer.file.packed())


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
        return not re.search(rf"{_NO_RULE} {graph.stem}\b", str(failure))
    return True
