"""Small TFLite files, written operator by operator so that no test waits for the converter."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers

from common.tflite.writer import Writer

RNG = np.random.default_rng(0)
DENSE = RNG.normal(0, 0.3, (6, 8)).astype("float32")
WEIGHTS = [RNG.choice([-1, 1], shape) * RNG.uniform(0.5, 1, shape) for shape in [(32, 64), (8, 32)]]


def save(writer, path, *outputs):
    if outputs:
        writer.file.main.outputs = list(outputs)
    path.write_bytes(writer.file.packed())
    return path


def plainly(path, *inputs):
    """The reference kernels' answers, with nothing of layercheck between."""
    interpreter = Interpreter(str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    for port, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def add(w, builtin, inputs, shape, name, options=None, dtype="float32", **fields):
    inputs = [w.constant(x) if isinstance(x, np.ndarray | np.generic) else x for x in inputs]
    w.operator(builtin, inputs, [made := w.tensor(dtype, shape, name, **fields)], options)
    return made


def dense(w, x, name, weights=DENSE):
    options = schema.FullyConnectedOptionsT()
    return add(w, "FULLY_CONNECTED", [x, weights, None], [1, len(weights)], name, options)


def body(w, build, *inputs):
    """Adds a subgraph, and returns its number."""
    graphs = w.file.model.subgraphs
    graphs.insert(0, schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[]))
    w.file.main.outputs = build(*(w.input(dtype, shape) for dtype, shape in inputs))
    graphs.append(graphs.pop(0))
    return len(graphs) - 1


def sign(w, key, subgraph, inputs, outputs):
    graph = w.file.model.subgraphs[subgraph]
    sides = (
        [schema.TensorMapT(name, place) for name, place in zip(names, places, strict=True)]
        for names, places in ((inputs, graph.inputs), (outputs, graph.outputs))
    )
    signature = schema.SignatureDefT(*sides, signatureKey=key, subgraphIndex=subgraph)
    w.file.model.signatureDefs = [*(w.file.model.signatureDefs or ()), signature]


def two_signatures(path):
    w, rows = Writer(), {"shapeSignature": [-1, 6]}
    x = w.input("float32", [1, 8], "serving_default_x:0", shapeSignature=[-1, 8])
    hidden = add(
        w,
        "FULLY_CONNECTED",
        [x, DENSE, None],
        [1, 6],
        "hidden",
        schema.FullyConnectedOptionsT(),
        **rows,
    )
    w.file.main.outputs = [add(w, "LOGISTIC", [hidden], [1, 6], "call:0", **rows)]
    squash = body(w, lambda x: [add(w, "TANH", [x], [1, 8], "squashed")], ("float32", [1, 8]))
    sign(w, "serving_default", 0, ["x"], ["y"])
    sign(w, "squash", squash, ["x"], ["z"])
    return save(w, path)


def branching(path, inner="TANH"):
    """One branch only hands on an operand, and the other reads one that is a constant."""
    w = Writer()
    x = w.input("float32", [1, 8], "x")
    first = dense(w, x, "first")
    total = add(w, "SUM", [x, np.int32([0, 1])], [], "total", schema.ReducerOptionsT())
    condition = add(w, "GREATER", [total, np.float32(0)], [], "positive", dtype="bool")
    operands = ("float32", [1, 8]), ("float32", [6, 8]), ("float32", [1, 6])

    def then(x, weights, first):
        product = add(
            w,
            "FULLY_CONNECTED",
            [x, weights, None],
            [1, 6],
            "second",
            schema.FullyConnectedOptionsT(),
        )
        return [add(w, inner, [product], [1, 6], "inner")]

    options = schema.IfOptionsT(body(w, then, *operands), body(w, lambda *xs: [xs[2]], *operands))
    return save(w, path, add(w, "IF", [condition, x, 2 * DENSE, first], [1, 6], "y", options))


def looping(path):
    w = Writer()
    x, operands = w.input("float32", [1, 8], "x"), [("int32", []), ("float32", [1, 8])]

    def again(count, x):
        return [add(w, "LESS", [count, np.int32(3)], [], "again", dtype="bool")]

    def step(count, x):
        later = add(w, "ADD", [count, np.int32(1)], [], "later", schema.AddOptionsT(), "int32")
        return [later, add(w, "TANH", [x], [1, 8], "step")]

    options = schema.WhileOptionsT(body(w, again, *operands), body(w, step, *operands))
    made = [w.tensor("int32", [], "rounds"), w.tensor("float32", [1, 8], "y")]
    w.operator("WHILE", [w.constant(np.int32(0)), x], made, options)
    return save(w, path, made[1])


def running_total(path):
    w = Writer()

    def handle():
        return add(
            w, "VAR_HANDLE", [], [], "total", schema.VarHandleOptionsT("", "total"), "resource"
        )

    def set_up():
        w.operator("ASSIGN_VARIABLE", [handle(), w.constant(np.full((1, 8), 5, "float32"))], [])
        return []

    x = w.input("float32", [1, 8], "x")
    w.operator("CALL_ONCE", [], [], schema.CallOnceOptionsT(body(w, set_up)))
    old = add(w, "READ_VARIABLE", [variable := handle()], [1, 8], "old")
    new = add(w, "ADD", [old, x], [1, 8], "new", schema.AddOptionsT())
    w.operator("ASSIGN_VARIABLE", [variable, new], [])
    return save(w, path, dense(w, new, "y"))


def recurrent(path):
    """Its kernel keeps the state in a tensor of its own."""
    w = Writer()
    x, state = (
        w.input("float32", [1, 8], "x"),
        w.tensor("float32", [1, 6], "state", isVariable=True),
    )
    operands = [x, DENSE, DENSE[:, :6].copy(), np.zeros(6, "float32"), state]
    return save(w, path, add(w, "RNN", operands, [1, 6], "y", schema.RNNOptionsT(4)))


def nearest(path, **options):
    w = Writer()
    x, options = (
        w.input("float32", [1, 4, 6, 1], "x"),
        schema.ResizeNearestNeighborOptionsT(**options),
    )
    resized = add(
        w, "RESIZE_NEAREST_NEIGHBOR", [x, np.int32([3, 17])], [1, 3, 17, 1], "resized", options
    )
    return save(w, path, add(w, "TANH", [resized], [1, 3, 17, 1], "y"))


def fusing(path):
    w = Writer()
    sine = add(w, "SIN", [w.input("float32", [1, 8], "x")], [1, 8], "sine")
    return save(w, path, add(w, "ABS", [sine], [1, 8], "y"))


def suppressing(path, sigma=None):
    w = Writer()
    boxes, scores = w.input("float32", [30, 4], "boxes"), w.input("float32", [30], "scores")
    limits = [np.int32(20), *np.float32([0.3, 0.1, sigma][: 2 + (sigma is not None)])]
    made = [w.tensor("int32", [20], "indices"), w.tensor("int32", [], "count")]
    made[1:1] = [] if sigma is None else [w.tensor("float32", [20], "kept")]
    builtin = f"NON_MAX_SUPPRESSION_V{len(limits) + 1}"
    w.operator(builtin, [boxes, scores, *map(w.constant, limits)], made)
    return save(w, path, *made)


def detector(path, quantised=False, **options):
    """As in published files, its outputs declare no shape."""
    w, rng = Writer(), np.random.default_rng(1)
    anchors = np.hstack([rng.uniform(0, 1, (40, 2)), rng.uniform(0.2, 0.6, (40, 2))])
    if quantised:
        encodings = w.input("uint8", [1, 40, 4], "encodings", quantization=steps(0.05, 128))
        scores = w.input("uint8", [1, 40, 4], "scores", quantization=steps(1 / 256, 0))
        anchors = w.constant((anchors * 255).astype("uint8"), quantization=steps(1 / 255, 0))
    else:
        encodings, scores = (
            w.input("float32", [1, 40, 4], name) for name in ("encodings", "scores")
        )
        anchors = w.constant(anchors.astype("float32"))
    made = [w.tensor("float32", [], name) for name in ("boxes", "classes", "kept", "count")]
    w.operator("TFLite_Detection_PostProcess", [encodings, scores, anchors], made)
    scales = {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    usual = {"num_classes": 3, "max_detections": 25, "max_classes_per_detection": 1}
    limits = {"nms_score_threshold": 0.75, "nms_iou_threshold": 0.3}
    packed = flexbuffers.Dumps(scales | usual | limits | options)
    w.file.main.operators[-1].customOptions = np.frombuffer(packed, np.uint8)
    return save(w, path, *made)


def steps(scale, zero):
    return schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero])


def classifier(path, kind, most=63):
    """Two layers. `kind` is float, dynamic (int8 weights), int8, or int8_edges.

    If `most` lets the weights have all eight bits, two of their products can pass 16.
    """
    w, in_steps = Writer(), kind.startswith("int8")
    taken = steps(2 / 255, 0)
    if kind == "int8_edges":
        x = w.input("int8", [1, 64], "x", quantization=taken)
    else:
        x = w.input("float32", [1, 64], "x")
        x = (
            add(w, "QUANTIZE", [x], [1, 64], "x_int8", dtype="int8", quantization=taken)
            if in_steps
            else x
        )
    for name, values, made in zip(
        ("hidden", "logits"), WEIGHTS, (steps(0.06, -128), steps(0.4, 0)), strict=True
    ):
        weights = values.astype("float32")
        if kind != "float":
            weights = w.constant(
                np.round(values * most).astype("int8"), quantization=steps(1 / most, 0)
            )
        options = schema.FullyConnectedOptionsT(fusedActivationFunction=int(name == "hidden"))
        fields = {"dtype": "int8", "quantization": made} if in_steps else {}
        x = add(w, "FULLY_CONNECTED", [x, weights, None], [1, len(values)], name, options, **fields)
    return save(w, path, add(w, "DEQUANTIZE", [x], [1, 8], "y") if kind == "int8" else x)
