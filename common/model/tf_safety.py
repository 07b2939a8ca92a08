"""A model is a program. This refuses the ops with which it could reach outside its process."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from common.core.errors import UsageError
from common.model import tf_nodes

# What loading a SavedModel does: it reads the checkpoint and the vocabularies.
LOADING = ("RestoreV2", "InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
SAVING = ("SaveV2", "MergeV2Checkpoints", "ShardedFilename")

# Any other op with state is refused, so that one which TensorFlow adds later is refused too.
_KEEPS_TO_ITSELF = re.compile(
    r"Var.*|(Assign|Read).*VariableOp|DisableCopyOnRead|DestroyResourceOp|TemporaryVariable"
    r"|Resource(Gather|Scatter|Strided|Count).*|.*HashTable.*|LookupTable.*|InitializeTableV2"
    r"|If|Case|While|Stateful.*|Assert|CheckNumerics.*|Print|TensorArray.*|Stack.*|Empty|DeepCopy"
    r"|.*Random.*|.*TruncatedNormal|Multinomial|Rng.*|.*CandidateSampler|SampleDistorted.*"
    r"|GuaranteeConst|DeviceIndex|Timestamp|CudnnRNN.*|Mutex.*|ConsumeMutexLock"
)
_REACHES_OUT = re.compile(r".*(PyFunc|File|Dataset|Reader).*|Debug.*|ImmutableConst")
_PRINTS_TO = (b"", b"stdout", b"stderr", b"log(info)", b"log(warning)", b"log(error)")


def check(
    nodes: Sequence[Any], functions: tf_nodes.Functions, trust: bool, allowed: Collection[str] = ()
) -> None:
    for node in tf_nodes.with_bodies(nodes, functions):
        if node.op in functions and not tf_nodes.definition(node.op):
            continue
        if not tf_nodes.definition(node.op):
            raise UsageError(
                f"The model has the op {node.op} at {node.name}, which this TensorFlow does not "
                "know: a custom op, or one from a later release. Export the model without it, or "
                "check it where a TensorFlow that has it is installed."
            )
        if not trust and node.op not in allowed and _reaches_out(node):
            harm = "calls Python" if "PyFunc" in node.op else "can touch files or the network"
            raise UsageError(
                f"The model has the op {node.op} at {node.name}, which {harm}. Nothing was run. "
                "If you trust whoever made the model, add --trust."
            )


def _reaches_out(node: Any) -> bool:
    if node.op == "PrintV2":
        return "output_stream" in node.attr and node.attr["output_stream"].s not in _PRINTS_TO
    if node.op in ("DecodeProtoV2", "EncodeProto") and "descriptor_source" in node.attr:
        return not node.attr["descriptor_source"].s.startswith((b"local://", b"bytes://"))
    if _REACHES_OUT.fullmatch(node.op):
        return True
    return tf_nodes.definition(node.op).is_stateful and not _KEEPS_TO_ITSELF.fullmatch(node.op)
