"""In a worker: the part of a model before a cut, as a SavedModel."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from common.core.tensors import as_tensor, load_arrays, save_arrays
from common.engines.references.tf_graph import feeds
from common.fix.protocol import SaveFront
from common.graph import tf_cut, tf_nodes, tf_part
from common.graph.tf_flat import kept
from common.model.protocol import INPUTS, variant


def save(job: SaveFront) -> None:
    whole = kept(job.graph)
    ends = whole.inputs | whole.outputs
    tensors = {
        key: tensor
        for key, name in job.outputs.items()
        for tensor in tf_part.find(whole, [name], ends, "The cut").values()
    }
    front = tf_part.between(whole, {}, tensors, {})
    with tf_nodes.start(tf_cut.standalone(front)) as session, session.graph.as_default():
        inputs, outputs = (
            {name: session.graph.get_tensor_by_name(tensor) for name, tensor in side.items()}
            for side in (front.inputs, front.outputs)
        )
        tf.compat.v1.saved_model.simple_save(session, job.folder, inputs, outputs)
    loaded = tf.saved_model.load(job.folder)  # as its user will
    for number, sample in enumerate(job.samples):
        given = feeds(load_arrays(Path(sample, INPUTS)))
        answered = loaded.signatures["serving_default"](
            **{name: tf.constant(given[name]) for name in inputs}
        )
        arrays = {key: as_tensor(np.asarray(value.numpy())) for key, value in answered.items()}
        save_arrays(variant(Path(job.answers), "front", number), arrays)
