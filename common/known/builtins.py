"""TFLite's builtin ops in TensorFlow's words: the op that each stands for, and its arguments."""

from collections.abc import Mapping, Sequence

from common.known import signatures

# The others are spelled as their twins are, but for the case and the underscores.
TWINS = {
    "ADD": "AddV2", "AVERAGE_POOL_2D": "AvgPool", "BATCH_MATMUL": "BatchMatMulV2",
    "CONCATENATION": "ConcatV2", "CONV_3D_TRANSPOSE": "Conv3DBackpropInputV2",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2dNative", "DIV": "RealDiv", "FULLY_CONNECTED": "MatMul",
    "GATHER": "GatherV2", "LOCAL_RESPONSE_NORMALIZATION": "LRN", "LOGISTIC": "Sigmoid",
    "MAX_POOL_2D": "MaxPool", "REDUCE_ALL": "All", "REDUCE_ANY": "Any", "REDUCE_MAX": "Max",
    "REDUCE_MIN": "Min", "REDUCE_PROD": "Prod", "TRANSPOSE_CONV": "Conv2DBackpropInput",
}  # fmt: skip
_LIST_INPUTS = ("ADD_N", "CONCATENATION", "PACK", "WHILE")
_LIST_OUTPUTS = ("SPLIT", "SPLIT_V", "UNPACK", "WHILE", "IF")
# Where the tensors of the op's main type are not just its first input.
_DATA = {
    **dict.fromkeys(["SPLIT", "FILL", "SCATTER_ND"], slice(1, 2)),
    **dict.fromkeys(["SELECT", "SELECT_V2", "TRANSPOSE_CONV"], slice(1, 3)),
    **dict.fromkeys(["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"], slice(2)),
    "ONE_HOT": slice(2, 4),
}
# Those that the converter gives int8 tensors. It leaves the others in float32.
QUANTISABLE = (
    "ABS", "ADD", "ARG_MAX", "ARG_MIN", "AVERAGE_POOL_2D", "BATCH_MATMUL", "BATCH_TO_SPACE_ND",
    "BROADCAST_TO", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE", "DIV",
    "EQUAL", "EXP", "EXPAND_DIMS", "FILL", "FULLY_CONNECTED", "GATHER", "GATHER_ND", "GREATER",
    "GREATER_EQUAL", "LEAKY_RELU", "LESS", "LESS_EQUAL", "LOG", "LOGISTIC", "LOG_SOFTMAX",
    "MAXIMUM", "MAX_POOL_2D", "MEAN", "MINIMUM", "MIRROR_PAD", "MUL", "NOT_EQUAL", "PACK", "PAD",
    "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD", "RELU", "RELU6", "RESHAPE", "RESIZE_BILINEAR",
    "RESIZE_NEAREST_NEIGHBOR", "REVERSE_V2", "RSQRT", "SCATTER_ND", "SELECT_V2", "SLICE", "SOFTMAX",
    "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH", "SPLIT", "SQRT", "SQUARED_DIFFERENCE", "SQUEEZE",
    "STRIDED_SLICE", "SUB", "SUM", "TANH", "TILE", "TOPK_V2", "TRANSPOSE", "TRANSPOSE_CONV",
    "UNPACK",
)  # fmt: skip

# An option that names a subgraph, and the attribute of TensorFlow's that names that function.
SUBGRAPHS = {
    "cond_subgraph_index": "cond", "body_subgraph_index": "body",
    "then_subgraph_index": "then_branch", "else_subgraph_index": "else_branch",
}  # fmt: skip
# Options that TensorFlow's ops have no attribute for.
NUMERIC_OPTIONS = (
    "stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor", "filter_height",
    "filter_width", "depth_multiplier", "beta", "axis", "keep_num_dims", "approximate",
)  # fmt: skip
# The order of axes that turns a builtin's filter into its twin's.
FILTER_AXES = {
    "CONV_2D": (1, 2, 3, 0), "DEPTHWISE_CONV_2D": (1, 2, 3, 0), "TRANSPOSE_CONV": (1, 2, 0, 3),
}  # fmt: skip
AXIS_IS_AN_OPTION = ("CONCATENATION", "GATHER")  # where the twin has a constant input
# An attribute that lists a size for each axis, and the options for the axes of the image.
_PER_AXIS = {
    "strides": ("stride_d", "stride_h", "stride_w"),
    "dilations": ("dilation_d_factor", "dilation_h_factor", "dilation_w_factor"),
    "ksize": ("filter_height", "filter_width"),
}
ACTIVATIONS = ("NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT")


def twin_of(builtin: str) -> str:
    """One that TensorFlow has no op for keeps its own name."""
    return TWINS.get(builtin) or signatures.spelled(builtin.replace("_", "")) or builtin


def arguments(
    builtin: str, inputs: Sequence[int], outputs: Sequence[int]
) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """An operator's tensors under its twin's names. One that the twin lacks is the `bias`."""
    twin = signatures.of_ops().get(twin_of(builtin))
    taken, made = (twin.inputs, twin.outputs) if twin else (["input"], ["output"])
    return (
        _named(inputs, [*taken, "bias"], builtin in _LIST_INPUTS),
        _named(outputs, made, builtin in _LIST_OUTPUTS),
    )


def twin_attrs(builtin: str, options: Mapping[str, object], inputs: int) -> dict[str, object]:
    """The attributes of its twin that the operator has under other names."""
    attrs: dict[str, object] = {}
    for attr, names in _PER_AXIS.items():
        if sizes := [options[name] for name in names if name in options]:
            attrs[attr] = [1, *sizes, 1]
            attrs["data_format"] = "NDHWC" if "stride_d" in options else "NHWC"
    if builtin in ("ADD_N", "CONCATENATION", "PACK"):
        attrs["N"] = inputs
    if "num_splits" in options:
        attrs["num_split"] = options["num_splits"]
    if builtin == "FULLY_CONNECTED":
        attrs |= {"transpose_a": False, "transpose_b": True}
    return attrs


def data_among(builtin: str, inputs: list[str]) -> list[str]:
    return inputs if inputs == ["x", "y"] else inputs[_DATA.get(builtin, slice(1))]


def _named(places: Sequence[int], names: list[str], is_list: bool) -> dict[str, list[int]]:
    if is_list:
        return {names[0]: list(places)}
    more = [f"tensor_{number}" for number in range(len(names), len(places))]
    return {name: [place] for name, place in zip([*names, *more], places, strict=False)}
