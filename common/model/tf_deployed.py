"""In a worker: the model as TensorFlow serves it, with Grappler and every other default."""

from pathlib import Path

import tensorflow as tf

from common.core.tensors import load_arrays
from common.graph.tf_nodes import owner
from common.model import stopwatch, tf_load, tf_meta
from common.model.measuring import TimeTensorFlow
from common.model.stopwatch import Latency


def latency(request: TimeTensorFlow) -> Latency:
    """It is loaded as for the check, since `tf.saved_model.load` runs what nothing has vetted."""
    path = Path(request.model)
    if path.is_dir():
        program = tf_load.saved_model(path, None, request.trust, False, Path(request.scratch))
    elif path.suffix.lower() == ".meta":
        program = tf_meta.load(path, None, (), request.trust, Path(request.scratch))
    else:
        program = tf_load.frozen_graph(path, request.trust)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(program.graph, name="")
    inputs, nodes = load_arrays(Path(request.inputs)), {node.name for node in program.graph.node}
    feeds = {
        graph.get_tensor_by_name(port.tensor): inputs[port.name].astype(
            tf.as_dtype(port.dtype).as_numpy_dtype
        )
        for port in program.inputs
        if owner(port.tensor) in nodes
    }
    outputs = [graph.get_tensor_by_name(port.tensor) for port in program.outputs]
    on_cpu = tf.compat.v1.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True)
    with tf.compat.v1.Session(graph=graph, config=on_cpu) as session:
        for operation, fed in program.setup:
            session.run(operation, fed)
        return stopwatch.latency(lambda: session.run(outputs, feeds))
