"""What a stranger's model is not let do."""

import io
import json
import re
import sys
import zipfile

import h5py
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.framework.op_def_pb2 import OpDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry

from common.core.errors import UsageError
from common.model import tf_keras, tf_load, tf_meta, tf_running

GraphDef = tf.compat.v1.GraphDef


def frozen(folder, op, place="graph", **attributes):
    graph = GraphDef()
    body = graph.node
    if place == "function":  # one that is called by another
        graph.node.add(name="call", op="outer")
        graph.library.function.add(signature={"name": "outer"}).node_def.add(name="a", op="inner")
        body = graph.library.function.add(signature={"name": "inner"}).node_def
    body.add(name="it", op=op, attr=attributes)
    (folder / "model.pb").write_bytes(graph.SerializeToString())
    return folder / "model.pb"


def value(**kind):
    return tf.compat.v1.AttrValue(**kind)


@pytest.mark.parametrize("place", ["graph", "function"])
@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("FixedUnigramCandidateSampler", {"vocab_file": value(s=b"words.txt")}),
        ("FixedUnigramCandidateSampler", {"vocab_file": value(placeholder="given")}),
        ("PrintV2", {"output_stream": value(s=b"file://log.txt")}),
        ("PrintV2", {"output_stream": value(placeholder="given")}),
        ("DecodeProtoV2", {"descriptor_source": value(s=b"messages.desc")}),
        *((op, {}) for op in ["GenerateVocabRemapping", "Abort", "Copy", "XlaCustomCall"]),
    ],
)
def test_an_op_that_reaches_out_is_refused(tmp_path, op, attributes, place):
    with pytest.raises(UsageError, match=f"{op} at it.*--trust"):
        tf_load.frozen_graph(frozen(tmp_path, op, place, **attributes), trust=False)


def test_a_sampler_that_names_no_file_is_let_through(tmp_path):
    path = frozen(tmp_path, "FixedUnigramCandidateSampler", vocab_file=value(s=b""))
    assert tf_load.frozen_graph(path, trust=False).outputs


def test_every_op_of_tensorflow_that_takes_a_place_is_refused(tmp_path):
    place = re.compile(r"file|path|dir(ectory)?$|url|prefix|address|memory_region|token")
    taking = []
    for op in (name for name in dir(tf.raw_ops) if name[0].isupper()):
        definition = op_def_registry.get(op)
        texts = [a.name for a in definition.attr if "string" in a.type]
        texts += [a.name for a in definition.input_arg if a.type == tf.string.as_datatype_enum]
        if names := list(filter(place.search, texts)):
            taking.append(op)
            with pytest.raises(UsageError, match="--trust"):
                tf_load.frozen_graph(frozen(tmp_path, op, **{names[0]: value(s=b"x")}), False)
    assert len(taking) > 50


@pytest.mark.parametrize(
    ("definition", "refused"),
    [
        (dict(name="RandomNovelty", is_stateful=True), True),
        (dict(name="Novelty", input_arg=[dict(name="where", type="DT_STRING")]), True),
        (dict(name="Novelty", attr=[dict(name="where", type="list(string)")]), True),
        (dict(name="DecodePngV2", attr=[dict(name="profile_path", type="string")]), True),
        (dict(name="Novelty", input_arg=[dict(name="x", type="DT_FLOAT")]), False),
    ],
)
def test_an_op_of_a_later_tensorflow(definition, refused):
    from common.engines import tf_reach

    assert tf_reach.may_reach_out(OpDef(**definition)) == refused


def with_vocabulary(folder, read=None):
    """A SavedModel that fills a table from its asset, or else from the file `read`."""

    class Words(tf.lookup.TextFileInitializer):
        def initialize(self, table):
            return tf.raw_ops.InitializeTableFromTextFileV2(
                table_handle=table.resource_handle, filename=read or self._filename,
                key_index=-2, value_index=-1,
            )  # fmt: skip

    (folder / "words.txt").write_text("cat\ndog\n")
    module = tf.Module()
    module.offset = tf.Variable(10, dtype=tf.int64)
    words = Words(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    module.table = tf.lookup.StaticHashTable(words, -1)
    look_up = tf.function(lambda x: {"y": module.table.lookup(x) + module.offset}, autograph=False)
    signature = look_up.get_concrete_function(tf.TensorSpec([], tf.string))
    tf.saved_model.save(module, str(folder / "model"), signature)
    return folder / "model"


def look_up_dog(folder, trust=False, legacy=False):
    program = tf_load.saved_model(folder, None, trust, legacy, folder.parent / "copy")
    with tf_running._start(program, str(folder)) as session:
        return session.run(program.outputs[0].tensor, {program.inputs[0].tensor: "dog"})


def rewrite(folder, change):
    saved = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    change(saved.meta_graphs[0])
    (folder / "saved_model.pb").write_bytes(saved.SerializeToString())


def test_loading_reads_the_models_own_files_and_no_other(tmp_path):
    folder = with_vocabulary(tmp_path)
    assert look_up_dog(folder) == look_up_dog(folder, legacy=True) == 11
    rewrite(folder, lambda meta: setattr(meta.asset_file_def[0], "filename", "../../words.txt"))
    with pytest.raises(UsageError, match=r"would read .*\.\./words.txt.*--trust"):
        look_up_dog(folder)
    folder = with_vocabulary(tmp_path, read=str(tmp_path / "words.txt"))
    with pytest.raises(UsageError, match=f"would read {tmp_path}/words.txt.*--trust"):
        look_up_dog(folder)
    assert look_up_dog(folder, trust=True) == 11


def test_model_optimizer_is_not_given_an_object_whose_methods_write(tmp_path):
    def call_the_saver(meta):
        names = (function.signature.name for function in meta.graph_def.library.function)
        meta.object_graph_def.concrete_functions[next(n for n in names if "_save_" in n)].Clear()

    rewrite(folder := with_vocabulary(tmp_path), call_the_saver)
    with pytest.raises(UsageError, match="may touch files"):
        look_up_dog(folder, legacy=True)


def layer(kind, module="keras.layers", **config):
    return {"module": module, "class_name": kind, "config": config}


def function(module, name):
    return {"module": module, "class_name": "function", "config": name}


def hdf5(fill):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        fill(file)
    return buffer.getvalue()


def keras_file(path, inner, fill=lambda file: None, members=None):
    """The layer lies in a wrapper, in a model inside a model."""
    nested = layer("Sequential", "keras", layers=[layer("TimeDistributed", layer=inner)])
    config = json.dumps(layer("Sequential", "keras", layers=[nested]))
    if path.suffix.lower() == ".h5":
        path.write_bytes(hdf5(lambda file: (file.attrs.create("model_config", config), fill(file))))
        return path
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", config)
        for name, content in (members or {"model.weights.h5": hdf5(fill)}).items():
            archive.writestr(name, content)
    return path


@pytest.fixture(params=["model.h5", "MODEL.H5", "model.keras", "model.Keras"])
def path(request, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "keras", None)  # so that no release of it can be what refuses
    return tmp_path / request.param


BYTECODE = {"class_name": "__lambda__", "config": {"code": "", "defaults": None, "closure": None}}
RELU = function("keras.activations", "relu")


@pytest.mark.parametrize(
    ("inner", "said"),
    [
        (layer("Lambda", function=BYTECODE), "holds Python code"),
        (layer("Lambda", None, function=["", None, None]), "holds Python code"),
        (layer("Lambda", function=RELU, output_shape=BYTECODE), "holds Python code"),
        (layer("Lambda", function=RELU, mask=[""], mask_type="lambda"), "holds Python code"),
        (layer("Dense", activation=BYTECODE), "holds Python code"),
        (layer("TFOpLambda", None, function="io.read_file"), "holds Python code"),
        (layer("TFSMLayer", filepath="other"), "another program"),
        (layer("TorchModuleWrapper", module="keras.layers"), "another program"),
        (layer("Lambda", function=function("os", "getcwd")), "function getcwd"),
        (layer("Dense", activation=function("builtins", "print")), "function print"),
        (layer("Dense", activation=function("keras.utils", "get_file")), "function get_file"),
        (layer("enable_unsafe_deserialization", "keras.config"), "custom layer"),
        (layer("config.enable_unsafe_deserialization", "keras"), "custom layer"),
        (layer("Dense") | {"registered_name": "other"}, "custom layer"),
        (layer("Tokenizer", "keras_hub.tokenizers"), "custom layer or function Tokenizer"),
        (layer("StringLookup", vocabulary="words.txt"), "names the file words.txt"),
    ],
)
def test_a_keras_file_that_names_code_is_refused_without_keras(path, inner, said):
    with pytest.raises(UsageError, match=said):
        tf_keras.export(keras_file(path, inner), path.parent / "exported")


def virtual(file):
    layout = h5py.VirtualLayout((1,), "f4")
    layout[:] = h5py.VirtualSource("other.h5", "w", (1,))
    file.create_virtual_dataset("layers/w", layout)


@pytest.mark.parametrize(
    "fill",
    [
        lambda file: file.update({"layers/w": h5py.ExternalLink("other.h5", "w")}),
        lambda file: file.create_dataset("layers/w", (1,), "f4", external=[("other.bin", 0, 4)]),
        virtual,
    ],
)
def test_weights_in_another_file_are_refused(path, fill):
    with pytest.raises(UsageError, match="takes layers/w from another file"):
        tf_keras.export(keras_file(path, layer("Dense"), fill), path.parent / "exported")


def test_weights_that_could_be_a_pickle_are_refused(tmp_path):
    path = keras_file(tmp_path / "model.keras", layer("Dense"), members={"model.weights.npz": b""})
    with pytest.raises(UsageError, match="unpickle"):
        tf_keras.export(path, tmp_path / "exported")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ending", ["keras", "h5"])
def test_an_ordinary_keras_model_is_let_through(tmp_path, ending):
    from common.model import keras_safety

    keras, layers = tf.keras, tf.keras.layers
    x = keras.Input((5, 4), name="class_name")
    inner = keras.Sequential([layers.Dense(3, keras.ops.sin, kernel_regularizer="l2")])
    y = layers.TimeDistributed(inner)(x)[:, 1:, ...] + np.float32([1, 2, 3])
    model = keras.Model({"class_name": x}, layers.Lambda(keras.ops.exp)(y))
    model.compile(loss=lambda a, b: a - b)
    model.save(tmp_path / f"model.{ending}")
    assert keras_safety.check(tmp_path / f"model.{ending}", tmp_path) is None


def test_a_graph_in_text_form_is_held_to_the_same_rule(tmp_path):
    (tmp_path / "model.pbtxt").write_text('node { name: "it" op: "ReadFile" }')
    with pytest.raises(UsageError, match=r"ReadFile at it.*--trust"):
        tf_load.frozen_graph(tmp_path / "model.pbtxt", trust=False)


@pytest.mark.parametrize("place", ["output", "loading", "restoring"])
def test_so_is_a_meta_graph(tmp_path, place):
    v1, prefix = tf.compat.v1, str(tmp_path / "net")
    with tf.Graph().as_default(), v1.Session() as session:
        x, bias = v1.placeholder(tf.string, []), v1.Variable(1)
        tf.strings.length(tf.io.read_file(x) if place == "output" else x) + bias
        if place == "loading":
            v1.add_to_collection("table_initializer", tf.io.write_file(f"{prefix}.txt", "text"))
        if place == "restoring":
            other = tf.raw_ops.RestoreV2(
                prefix=prefix, tensor_names=["Variable"], shape_and_slices=[""], dtypes=[tf.int32]
            )
            v1.add_to_collection("table_initializer", other[0].op)
        session.run(bias.initializer)
        v1.train.Saver().save(session, prefix)
    with pytest.raises(UsageError, match="--trust"):
        tf_running._start(tf_meta.load(tmp_path / "net.meta", None, (), False, tmp_path / "c"), "")
    assert not (tmp_path / "net.txt").exists()
