"""In TensorFlow's worker: hides a small graph in a longer one that has the same values inside."""

from pathlib import Path
from typing import Any

import layercheck  # noqa: F401 (it binds `common`)
import msgspec
import numpy as np

from common.core.reference import Reference
from common.core.tensors import Array, save_arrays, split_runs

MODEL, SAMPLES, ANSWERS = "model.pb", "samples", "answers"


class Bury(msgspec.Struct, frozen=True):
    """Inputs and outputs are rolled by one place, and a small network stands beside them."""

    reference: str
    folder: str

    def run(self) -> None:
        import tensorflow as tf

        reference, folder = Reference.load(Path(self.reference)), Path(self.folder)
        calls, answers = split_runs(reference.inputs), split_runs(reference.expected)
        inner = tf.compat.v1.GraphDef.FromString(reference.graph)
        placeholders = {f"{n.name}:0": n for n in inner.node if n.op == "Placeholder"}
        rng, turned = np.random.default_rng(0), set()

        def turn(name: str, tensor: Any, values: list[Array]) -> Any:
            if not (tensor.shape.rank and all(x.size and x.dtype.kind in "fiub" for x in values)):
                return tensor
            turned.add(name)
            return tf.roll(tensor, 1, 0)

        with tf.Graph().as_default() as graph:
            fed = {}
            for name, node in placeholders.items():
                shape, dtype = tf.TensorShape(node.attr["shape"].shape), node.attr["dtype"].type
                outer = tf.compat.v1.placeholder(dtype, shape, node.name)
                fed[name] = turn(name, outer, [call[name] for call in calls])
            results = tf.import_graph_def(inner, fed, list(answers[0]), name="buried")
            for name, tensor in zip(answers[0], results, strict=True):
                tf.identity(turn(name, tensor, [each[name] for each in answers]), name[:-2])
            beside = tf.compat.v1.placeholder(tf.float32, [2, 8], "beside_in")
            for _ in range(3):
                beside = tf.tanh(beside @ rng.normal(0, 0.4, (8, 8)).astype(np.float32) + 0.25)
            tf.identity(beside, "beside_out")
        whole = graph.as_graph_def()
        originals = {node.name: node for node in inner.node}
        for node in list(whole.node):
            original = originals.get(node.name.removeprefix("buried/"))
            if node.name.startswith("buried/") and original and original.op == "Placeholder":
                whole.node.remove(node)
            elif node.name.startswith("buried/") and original:  # importing fills in defaults
                for attribute in set(node.attr) - set(original.attr):
                    del node.attr[attribute]
        (folder / MODEL).write_bytes(whole.SerializeToString())
        for kind, runs, shift in [(SAMPLES, calls, -1), (ANSWERS, answers, 1)]:
            (folder / kind).mkdir()
            for number, run in enumerate(runs):
                arrays = {
                    name: np.roll(x, shift, 0) if name in turned else x for name, x in run.items()
                }
                if kind == SAMPLES:
                    arrays["beside_in:0"] = rng.normal(size=(2, 8)).astype(np.float32)
                save_arrays(folder / kind / f"{number}.npz", arrays)
