"""Small models and IRs that go wrong only as they are shipped. Usage: shipped.py FOLDER"""

import sys
from pathlib import Path

import keras
import numpy as np
import openvino as ov
import tensorflow as tf
from openvino.preprocess import PrePostProcessor

FOLDER = Path(sys.argv[1])
rng = np.random.default_rng(0)


def weights(*shape, size=1.0):
    return rng.normal(0, size, shape).astype("float32")


def save(name, function, shape, dtype=tf.float32, **state):
    def named(x):
        result = function(x)
        return result if isinstance(result, dict) else {"y": result}

    module = tf.Module()
    module.state = state
    traced = tf.function(named, autograph=False)
    signature = traced.get_concrete_function(tf.TensorSpec(shape, dtype, "x"))
    tf.saved_model.save(module, str(FOLDER / name), signature)


def ship(name, ir=None):
    ov.save_model(ov.convert_model(str(FOLDER / name)), FOLDER / f"{ir or name}.xml")


mix, columns = weights(5, 3), weights(16, 10)
save("clamped", lambda x: tf.nn.relu(x - [3, 2, 120, 1990, 250000]) @ mix, [None, 5])
save("cancelling", lambda x: (x - [3, 2, 120, 1990, 20001]) @ mix, [None, 5])
save("tiny", lambda x: tf.tanh((x * [1, 1, 1, 1, 1e-8]) @ mix), [None, 5])
# A mask that f16 clamps still masks.
save(
    "masked",
    lambda x: tf.nn.softmax(x @ columns + [0, 0, 0, 0, 0, 0, 0, 0, -1e9, -1e9]),
    [None, 16],
)

keras.utils.set_random_seed(0)
steps = keras.Input(batch_shape=(1, 2, 4), name="x")
keras.Model(steps, keras.layers.LSTM(3, stateful=True)(steps)).save(FOLDER / "lstm.keras")
total = tf.Variable(weights(4, 4))
save("running_total", lambda x: tf.tanh(total.assign_add(x) * x), [4, 4], total=total)


def classifier(filters):
    """It takes 0 to 255, though none of its ops says so."""

    def classify(x):
        features = tf.reduce_mean(tf.nn.relu(tf.nn.conv2d(x, filters, 1, "SAME") - 0.5), [1, 2])
        return {
            "scores": tf.nn.softmax(3 * features @ columns),
            "mean": tf.reduce_mean(x, [1, 2, 3]),
        }

    return classify


filters = weights(3, 3, 3, 16, size=0.002)
save("colours", classifier(filters), [None, 8, 8, 3])
save("swapped_colours", classifier(filters[:, :, ::-1]), [None, 8, 8, 3])
ship("colours")
ship("swapped_colours")


def with_preprocessing(name, ir, as_a_camera_gives):
    steps = PrePostProcessor(ov.convert_model(str(FOLDER / name), input=[[1, 8, 8, 3]]))
    steps.input().model().set_layout(ov.Layout("NHWC"))
    if as_a_camera_gives:
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NCHW"))
        steps.input().preprocess().convert_element_type(ov.Type.f32)
    steps.input().preprocess().reverse_channels().mean([123.675, 116.28, 103.53]).scale(58.0)
    ov.save_model(steps.build(), FOLDER / f"{ir}.xml", as_a_camera_gives)


save("normalised", lambda x: classifier(100 * filters)(x)["scores"], [None, None, None, 3])
with_preprocessing("normalised", "camera", True)
with_preprocessing("normalised", "floats", False)
ov.save_model(
    ov.convert_model(str(FOLDER / "normalised"), input=[[2, 5, 6, 3]]), FOLDER / "static.xml"
)

save("classes", lambda x: tf.argmax(x @ columns, 1), [None, 16])
save("one_row", lambda x: tf.argmax(x @ columns, 1), [1, 16])
save("swapped_classes", lambda x: tf.argmax(x @ columns[:, [*range(8), 9, 8]], 1), [None, 16])
ship("swapped_classes")

wide = weights(256, 10, size=0.1)
off = wide.copy()
off[7, 3] *= 1.1
for name, matrix in [("wide", wide), ("one_weight_off", off)]:
    save(name, lambda x, matrix=matrix: tf.nn.softmax(x @ matrix), [None, 256])
    ship(name)

save("mute", lambda x: {"twice": 2 * x, "flat": tf.nn.softmax(0 * x)}, [None, 4])
save("length", lambda x: tf.tanh(tf.reduce_sum(x, 1)), [None, None, 3])
save("pixels", lambda x: tf.tanh(x / 127.5 - 1), [1, 4, 4, 3])


def words(x):
    ids = tf.strings.to_hash_bucket_strong(x, 16, [1, 2], name="ids")
    scores = tf.tanh(tf.gather(columns, ids), name="squash")
    shout = lambda i, text: (i + 1, tf.strings.upper(text))  # noqa: E731
    return {"scores": scores, "words": tf.while_loop(lambda i, _: i < 2, shout, [0, x])[1]}


save("words", words, [None], tf.string)
