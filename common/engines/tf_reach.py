"""Which of TensorFlow's ops can reach outside their process.

An op can do so only through state, or through text that names a place. So one that has either is
refused unless it is listed here as harmless, and so is one that TensorFlow adds later.
"""

import re
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry


def _ops(names: str) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(names.split())})(V[2-4])?")


_STATE_STAYS_IN_MEMORY = _ops(
    """
    Variable VarHandleOp VarIsInitializedOp VariableShape (Assign(Add|Sub)?|Read)VariableOp
    (Destroy)?TemporaryVariable DisableCopyOnRead DestroyResourceOp GuaranteeConst Empty DeepCopy
    Resource(Gather(Nd)?|Scatter(Nd)?(Add|Sub|Mul|Div|Min|Max|Update)|StridedSliceAssign|CountUpTo)
    (Anonymous)?(Mutable(Dense)?)?HashTable(OfTensors)? InitializeTable
    LookupTable(Find|Insert|Import|Export|Remove|Size) Stack(Push|Pop|Close)?
    TensorArray(Read|Write|Gather|Scatter|Concat|Split|Pack|Unpack|Size|Close|Grad(WithShape)?)?
    If Case While StatefulPartitionedCall Assert CheckNumerics Print DeviceIndex Timestamp
    Random(Uniform(Int)?|StandardNormal|Gamma|Poisson|Shuffle(Queue)?|Crop) Multinomial
    (Parameterized)?TruncatedNormal Rng(ReadAnd)?Skip StatelessRandomGetAlg
    Stateful(Uniform(Int|FullInt)?|StandardNormal|TruncatedNormal|RandomBinomial)
    (All|(Log)?Uniform|(Fixed|Learned|ThreadUnsafe)Unigram)CandidateSampler
    SampleDistortedBoundingBox (Anonymous|Delete)RandomSeedGenerator CudnnRNN(Backprop)?
    Mutex MutexLock ConsumeMutexLock
    """
)
_TEXT_IS_DATA = _ops(
    """
    String(Join|Length|Lower|Upper|Strip|Split|NGrams|Format|ToNumber|ToHashBucket(Fast|Strong)?)
    AsString Substr ReduceJoin UnsortedSegmentJoin (Static)?Regex(Replace|FullMatch) Fingerprint
    Unicode(Decode(WithOffsets)?|Encode|Transcode) (De|En)code(Base64|Jpeg) SdcaFprint
    Decode(AndCropJpeg|Bmp|Gif|Png|Jxl|WebP|Image|Wav|CSV|Compressed|JSONExample|(Padded)?Raw)
    ExtractJpegShape Parse(Single)?(Sequence)?Example ParseTensor DeserializeManySparse
    SparseCross RaggedCross RaggedTensorToTensor CompositeTensorVariant(To|From)Components
    (Scalar|Histogram|Image|Audio|Tensor|Merge)Summary
    BoostedTrees(Sparse)?CalculateBestFeatureSplit
    (Stateful)?PartitionedCall Batch(Function)? DeviceIndex DataFormat(DimMap|VecPermute)
    Queue(Enqueue(Many)?|Dequeue(Many|UpTo)?|Size|Close|IsClosed) TensorArrayGrad(WithShape)?
    Xla(Sharding|Conv|Dot|Gather|Scatter|Svd) UniformQuantizedConvolution(Hybrid)?
    """
)
# Attributes and inputs that hold a keyword or a label in whichever op has them.
_KEYWORDS = {
    "data_format", "padding", "bad_indices_policy", "equation", "fill_mode", "interpolation",
    "kernel_type", "noise", "set_operation", "message", "frame_name", "container", "shared_name",
    "debug_name", "allowed_devices", "var_name", "stack_name", "tensor_array_name", "handle",
    "table_handle", "fused_ops", "activation_mode",
}  # fmt: skip
# These may have neither state nor text, but hand work to what has, or to another device.
_INDIRECT = re.compile(r".*(Dataset|TPU|Tpu|Infeed).*|Debug.*")
# What is harmless only with these values.
_SETTINGS = {
    "PrintV2": ("output_stream", rb"stdout|stderr|log\((info|warning|error)\)"),
    "FixedUnigramCandidateSampler": ("vocab_file", rb""),
    "DecodeProtoV2": ("descriptor_source", rb"local://|bytes://.*"),
    "EncodeProto": ("descriptor_source", rb"local://|bytes://.*"),
}


def reaches_out(node: Any) -> bool:
    """Takes the NodeDef of an op that TensorFlow knows."""
    if node.op not in _SETTINGS:
        return may_reach_out(op_def_registry.get(node.op))
    name, harmless = _SETTINGS[node.op]
    if name not in node.attr:
        return False
    value = node.attr[name]  # in a function it may be a placeholder, which the caller fills in
    return not (value.HasField("s") and re.fullmatch(harmless, value.s, re.DOTALL))


def may_reach_out(definition: Any) -> bool:
    if _INDIRECT.fullmatch(definition.name):
        return True
    if definition.is_stateful and not _STATE_STAYS_IN_MEMORY.fullmatch(definition.name):
        return True
    texts = [a.name for a in definition.input_arg if a.type == tf.string.as_datatype_enum]
    texts += [a.name for a in definition.attr if "string" in a.type and not _has_choices(a)]
    if _TEXT_IS_DATA.fullmatch(definition.name):  # unless a later version of it gains a place
        return any(re.search("file|path|dir|url", name) for name in texts)
    return not _KEYWORDS.issuperset(texts)


def _has_choices(attribute: Any) -> bool:
    return bool(attribute.allowed_values.list.s)
