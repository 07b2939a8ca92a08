"""Small models that are wrong, doubtful or unusable, each in one way. Usage: oddities.py FOLDER"""

import sys
from pathlib import Path

import keras
import numpy as np
import openvino as ov
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

FOLDER = Path(sys.argv[1])
rng = np.random.default_rng(0)


def traced(function, shape=(4, 4), dtype=tf.float32):
    spec = tf.TensorSpec(shape, dtype, "x")
    return tf.function(lambda x: {"y": function(x)}, autograph=False).get_concrete_function(spec)


def save(name, function, *spec, **state):
    module = tf.Module()
    module.state = state
    tf.saved_model.save(module, str(FOLDER / name), traced(function, *spec))


def repeat(step, x, times=3):
    return tf.while_loop(lambda i, _: i < times, lambda i, v: (i + 1, step(v)), [0, x])[1]


def untranslated(x):
    never = tf.cond(tf.reduce_sum(x) > 1e9, lambda: tf.math.bessel_i0e(x), lambda: x + 1)
    return tf.math.lgamma(x) + repeat(lambda v: tf.math.digamma(v) + 9, tf.abs(x) + 1) + never


def sloppy(x):
    resized = tf.image.resize(tf.reshape(x, [1, 32, 32, 4]), (45, 51))
    return tf.concat([tf.reshape(y, [-1]) for y in (resized, 100 * tf.nn.softplus(4 * x))], 0)


def nested(x):
    inner = lambda: tf.nn.softplus(repeat(lambda v: 2 * tf.tanh(v), x))  # noqa: E731
    return tf.cond(tf.reduce_sum(x) < 1e9, inner, lambda: x)


def row_flags(x):
    """As an embedding of sparse ids reads them."""
    places, shape = tf.where(x > 0), tf.shape(x, tf.int64)
    flags = tf.raw_ops.SparseFillEmptyRows(
        indices=places, values=tf.gather_nd(x, places), dense_shape=shape, default_value=0.0
    ).empty_row_indicator
    return tf.where(tf.tile(tf.reshape(flags, [-1, 1]), [1, 4]), 0.0, x)


def small_and_large(x):
    whole = tf.cast(x * 5000, tf.int32)
    return tf.math.log1p(x * 1e-9) * 1e9 + tf.cast(whole @ whole % 16, tf.float32)


save("row_flags", row_flags, [None, 4])
save("small_and_large", small_and_large)
save("untranslated", untranslated)
save("fusion", lambda x: tf.tanh(tf.abs(tf.sin(x + 1))) + x)
save("crash", lambda x: tf.tanh(tf.cos(tf.sin(x))) + x)
save("round", lambda x: tf.round(2 * x))
save("sloppy", sloppy, (64, 64))
save("swamped", lambda x: (1.1 * x + 1e6) - 1e6)
save("random", lambda x: x + tf.random.uniform([4]))
save("masked_fault", lambda x: tf.sigmoid(x) + tf.where(x > 1e9, tf.tanh(x), 0.0))
save("python", lambda x: tf.py_function(lambda v: v, [x], tf.float32))
save("reader", lambda x: x + tf.cast(tf.strings.length(tf.io.read_file(__file__)), tf.float32))

column = rng.standard_normal((64, 1), "float32")
twins = np.hstack([column, column * (1 + 2.0**-23 * rng.integers(-1, 2, (64, 1)))])
save("tie", lambda x: tf.argmax(x @ twins.astype("float32"), 1), (64, 64))

words = tf.lookup.KeyValueTensorInitializer(["cat", "dog"], tf.constant([1, 2], tf.int64))
table = tf.lookup.StaticHashTable(words, 0)
rows = rng.standard_normal((3, 4), "float32")
save("table", lambda x: tf.tanh(tf.gather(rows, table.lookup(x))), [None], tf.string, table=table)

passing = tf.function(lambda x: {"same": x, "twice": 2 * x, "again": 2 * x})
spec = tf.TensorSpec([None, 4], name="x")
tf.saved_model.save(tf.Module(), str(FOLDER / "passing"), passing.get_concrete_function(spec))

signatures = {"squash": traced(tf.tanh, [None, 3]), "double": traced(lambda x: 2 * x, [None])}
tf.saved_model.save(tf.Module(), str(FOLDER / "two"), signatures)

for name, lowered in [("frozen.pb", False), ("lowered.pb", True)]:
    graph = convert_variables_to_constants_v2(traced(nested), lowered).graph.as_graph_def()
    (FOLDER / name).write_bytes(graph.SerializeToString())
graph.node.add(name="mine", op="MyOwnOp", input=["x"])
(FOLDER / "custom_op.pb").write_bytes(graph.SerializeToString())


class Mine(layers.Layer):
    def call(self, x):
        return x + 1


def dense(*more):
    return keras.Sequential([keras.Input((8,), name="x"), layers.Dense(32), *more])


keras.utils.set_random_seed(0)  # not before: OpenVINO draws the same numbers from a seed
network = dense(layers.Dense(3, "tanh", name="squash"))
for ending in ("keras", "h5"):
    network.save(FOLDER / f"dense.{ending}")
    dense(layers.Lambda(lambda x: 2 * x)).save(FOLDER / f"lambda.{ending}")
dense(Mine()).save(FOLDER / "custom.keras")
dense(layers.Rescaling(1e-20), layers.Softmax()).save(FOLDER / "constant.keras")

network.export(str(FOLDER / "dense"), verbose=False)
converted = ov.convert_model(str(FOLDER / "dense"))
ov.save_model(converted, FOLDER / "half.xml")
dense(layers.Dense(3, "tanh")).export(str(FOLDER / "retrained"), verbose=False)
ov.save_model(ov.convert_model(str(FOLDER / "retrained")), FOLDER / "stale.xml", False)

product = next(op for op in converted.get_ordered_ops() if op.get_type_name() == "MatMul")
limits = np.float32([-4, 4, -4, 4])
steps = ov.opset13.fake_quantize(product.input_value(0), *limits, 256)
product.input(0).replace_source_output(steps.output(0))
ov.save_model(converted, FOLDER / "quantised.xml", False)

save("fake_quant", lambda x: tf.tanh(tf.quantization.fake_quant_with_min_max_args(x)) + x)
save("other_quant", lambda x: tf.sin(tf.quantization.fake_quant_with_min_max_args(x)) + x)
ov.save_model(ov.convert_model(str(FOLDER / "other_quant")), FOLDER / "other_quant.xml", False)
save("shrunk", lambda x: tf.image.resize(x, (224, 224)), (1, 720, 1280, 1))

first, second = keras.Input((4,), name="zeta"), keras.Input((4,), name="alpha")
both = layers.Subtract()([first, second])
heads = keras.Model([first, second], [layers.Dense(4, name=n)(both) for n in ("score", "box")])
heads.save(FOLDER / "heads.keras")
heads.export(str(FOLDER / "heads"), verbose=False)
ov.save_model(ov.convert_model(str(FOLDER / "heads")), FOLDER / "heads.xml")

v1 = tf.compat.v1
with tf.Graph().as_default() as graph:
    tf.nn.softmax(tf.reshape(2 * v1.placeholder(tf.float32, [], "x"), [1, -1]), name="y")
old = graph.as_graph_def()
old.versions.producer = 21
(FOLDER / "old.pb").write_bytes(old.SerializeToString())

with tf.Graph().as_default() as graph:
    tf.tanh(2 * v1.placeholder(tf.float32, [None, 3], "x"), name="y")
(FOLDER / "text.pbtxt").write_text(str(graph.as_graph_def()))

with tf.Graph().as_default(), v1.Session() as session:
    x = v1.placeholder(tf.float32, [None, 3], "x")
    y = tf.tanh(x @ v1.get_variable("w", initializer=rows), name="y")
    session.run(v1.global_variables_initializer())
    v1.train.Saver().save(session, str(FOLDER / "run [1]/net[2].ckpt"))
    v1.train.GradientDescentOptimizer(0.1).minimize(y)
    v1.train.Saver().save(session, str(FOLDER / "training/net"))

with tf.Graph().as_default(), v1.Session() as session:
    x, gain = v1.placeholder(tf.float32, [None, 3]), v1.placeholder_with_default(1.0, [], "gain")
    v1.saved_model.simple_save(session, str(FOLDER / "default"), dict(x=x, k=gain), {"y": x * gain})
    builder = v1.saved_model.Builder(str(FOLDER / "tags"))

    def serving(y):
        outputs = {"a": y, "b": y, "recall@k": 2 * y}
        return {"serving_default": v1.saved_model.predict_signature_def({"x": x}, outputs)}

    builder.add_meta_graph_and_variables(session, ["serve", "gpu"], serving(tf.sin(x)))
    builder.add_meta_graph(["serve"], serving(tf.tanh(x)))
    builder.save()
