"""Five right models of different kinds. Usage: python zoo.py FOLDER SEED [NAME...]"""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers


def calibrated(model, rng, pixels=False):
    """With random weights a deep net gives a constant, until its batch norms have seen data."""
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    shape = (8, *model.input_shape[1:])
    data = (
        rng.uniform(0, 128, shape) + rng.uniform(0, 128, (8, 1, 1, 3))
        if pixels
        else rng.standard_normal(shape)
    )
    model(data.astype("float32"), training=True)
    return model


def save(module, folder, **specs):
    named = {name: tf.TensorSpec(*spec, name) for name, spec in specs.items()}
    function = tf.function(module.serve, autograph=False).get_concrete_function(**named)
    tf.saved_model.save(module, str(folder), function)


def mobilenet(folder, rng):
    model = keras.applications.MobileNetV3Small(
        (64, 64, 3), weights=None, classes=20, include_preprocessing=False
    )
    calibrated(model, rng).export(str(folder), verbose=False)


def efficientnet(folder, rng):
    calibrated(keras.applications.EfficientNetB0(weights=None), rng, pixels=True).export(
        str(folder), verbose=False
    )


def tiled_efficientnet(folder, rng):
    """With a real fault near its end: OpenVINO repeats the wrong axis of the last image."""
    whole = calibrated(keras.applications.EfficientNetB0(weights=None), rng, pixels=True)
    pooled = layers.MaxPooling2D()(whole.get_layer("top_activation").output)
    tiled = keras.ops.tile(pooled, [1, 2, 1, 1])
    keras.Model(whole.input, [whole.output, tiled]).export(str(folder), verbose=False)


def lstm(folder, rng):
    tokens = keras.Input((12,), dtype="int32", name="tokens")
    x = layers.Embedding(30, 16, mask_zero=True, embeddings_initializer="random_normal")(tokens)
    x = layers.Bidirectional(layers.LSTM(16, name="memory"))(x)
    keras.Model(tokens, layers.Dense(4, name="head")(x)).export(str(folder), verbose=False)


def transformer(folder, rng):
    tokens = keras.Input((16,), name="tokens")  # ids as floats, which is Keras's default
    x = layers.Embedding(200, 32)(tokens)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 8)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(32)(layers.Dense(64, "gelu")(x)))
    x = layers.Dense(5, "softmax", name="head")(layers.GlobalAveragePooling1D()(x))
    keras.Model(tokens, x).export(str(folder), verbose=False)


class Detector(tf.Module):
    def __init__(self, rng):
        self.first = tf.Variable(rng.normal(0, 0.3, (3, 3, 3, 16)).astype("float32"))
        self.second = tf.Variable(rng.normal(0, 0.1, (3, 3, 16, 5)).astype("float32"))

    def serve(self, image):
        features = tf.nn.relu(tf.nn.conv2d(image, self.first, 2, "SAME"))
        cells = tf.reshape(tf.nn.conv2d(features, self.second, 2, "SAME"), [-1, 5])
        centres, sizes = tf.sigmoid(cells[:, :2]), 0.2 * tf.sigmoid(cells[:, 2:4])
        boxes = tf.concat([centres - sizes, centres + sizes], 1)
        scores = tf.sigmoid(cells[:, 4])
        kept = tf.image.non_max_suppression(boxes, scores, 50, 0.5, 0.5)
        return {"boxes": tf.gather(boxes, kept), "scores": tf.gather(scores, kept), "kept": kept}


def detector(folder, rng):
    save(Detector(rng), folder, image=([1, 32, 32, 3], tf.float32))


class Recommender(tf.Module):
    def __init__(self, rng):
        self.users = tf.Variable(rng.standard_normal((97, 8), "float32"))
        self.items = tf.Variable(rng.standard_normal((50, 8), "float32"))
        self.mix = tf.Variable(rng.normal(0, 0.4, (8, 8)).astype("float32"))

    def serve(self, user_id, history):
        with tf.name_scope("user"):
            taste = tf.gather(self.users, tf.math.floormod(user_id, 97, name="mod"))

        def step(i, state):
            seen = tf.gather(self.items, history[:, i])
            return i + 1, tf.tanh(state @ self.mix + seen, name="squash")

        _, taste = tf.while_loop(lambda i, _: i < 4, step, [0, taste], name="recent")
        taste = tf.cond(
            tf.reduce_max(history) > 0,
            lambda: tf.nn.softplus(taste, name="warm"),
            lambda: taste,
            name="known",
        )
        best = tf.math.top_k(tf.matmul(taste, self.items, transpose_b=True), 6)
        return {"scores": best.values, "items": best.indices}


def recommender(folder, rng):
    save(Recommender(rng), folder, user_id=([None], tf.int64), history=([None, 4], tf.int32))


MODELS = [mobilenet, lstm, transformer, detector, recommender]

if __name__ == "__main__":
    seed = int(sys.argv[2])
    for name in sys.argv[3:] or [build.__name__ for build in MODELS]:
        keras.utils.set_random_seed(seed)
        globals()[name](Path(sys.argv[1], name), np.random.default_rng(seed))
