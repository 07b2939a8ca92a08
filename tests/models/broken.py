"""Small models that OpenVINO really gets wrong. Usage: broken.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER = Path(sys.argv[1])
rng = np.random.default_rng(0)


def save(name, function, **specs):
    named = {key: tf.TensorSpec(*spec, key) for key, spec in specs.items()}
    signature = tf.function(function, autograph=False).get_concrete_function(**named)
    tf.saved_model.save(tf.Module(), str(FOLDER / name), signature)


def tiled(image):
    pooled = tf.nn.relu(tf.nn.max_pool2d(image, 2, 2, "VALID"))
    return tf.tile(pooled, [1, 2, 1, 1], name="tile")


IMAGE = ([None, 4, 4, 2], tf.float32)
save(
    "tile",
    lambda image, scale, idle: {"z": tiled(image) * scale, "a": -image},
    image=IMAGE,
    scale=([], tf.float32),
    idle=([2], tf.int64),
)
save(
    "tile_in_branch",
    lambda image: {
        "y": tf.cond(
            tf.reduce_sum(image) > -1e3,
            lambda: tiled(image),
            lambda: tf.zeros([1, 4, 2, 2]),
            name="choice",
        )
    },
    image=IMAGE,
)


def quotients(x):
    def step(i, total):
        return i + 1, total + tf.math.floordiv(x * (tf.cast(i, tf.float32) + 1), x, name="ratio")

    return {"y": x + tf.while_loop(lambda i, _: i < 3, step, [0, 0 * x], name="loop")[1]}


save("quotients_in_loop", quotients, x=([None], tf.float32))
save("constant_output", lambda x: {"y": -x, "c": tf.constant([1.5, 2.5])}, x=([3], tf.float32))


def on_ids(a, b):
    return {
        "same": tf.equal(a, b),
        "share": a // 997,
        "clipped": tf.clip_by_value(a, 3, 2_000_000_000),
        "mixed": tf.where(a < 0, tf.abs(a - b), a * 3),
    }


save("ids", on_ids, a=([None], tf.int64), b=([None], tf.int64))
save("empty_constant", lambda x: {"y": -x, "none": tf.zeros([0, 2])}, x=([3], tf.float32))
save("counting", lambda n: {"y": n - tf.range(n)}, n=([], tf.int64))
save("hopeless", lambda x: {"y": x + 1}, x=([None], tf.int64))


def detect(boxes, scores):
    corners = tf.concat([tf.sigmoid(boxes) / 2, 0.5 + tf.sigmoid(boxes) / 2], -1)
    found = tf.image.combined_non_max_suppression(corners, tf.sigmoid(scores), 5, 8, 0.5, 0.3)
    return found._asdict()


save("detector", detect, boxes=([None, 20, 1, 2], tf.float32), scores=([None, 20, 3], tf.float32))
