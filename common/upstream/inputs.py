"""The exchange with a test's `_prepare_input`: shapes out, and checked arrays back."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tensorflow as tf

from common.core.errors import BuildError
from common.core.tensors import Array, Arrays, as_tensor
from common.upstream import graphs

if TYPE_CHECKING:
    from common.tflite.file import TfliteFile


class _Input(NamedTuple):
    """What is needed of a placeholder."""

    name: str
    shape: Any
    dtype: Any


class ByTensorName(dict[str, Any]):
    """Lists `x:0`, as newer files expect, and answers to the `x` of older ones."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(with_port(name))

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(with_port(name))

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(with_port(name), value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(with_port(name))

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(with_port(name), default)

    def pop(self, name: str, *default: Any) -> Any:
        return super().pop(with_port(name), *default)

    def copy(self) -> "ByTensorName":
        return ByTensorName(self)


def feeds(
    graph: Any,
    prepare: Callable[[ByTensorName], Any],
    names: Sequence[str] | None,
    shapes: Sequence[Sequence[int]] | None,
) -> Arrays:
    """`names` and `shapes` are what the test tells the converter, which may cut the graph."""
    used = graphs.needed(graph)
    tensors = [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]
    tensors.sort(key=lambda tensor: tensor.op.name not in used)
    if names:
        tensors = [graph.get_tensor_by_name(with_port(name)) for name in names]
    return _exchange(tensors, prepare, shapes, {t.name for t in tensors if t.op.name in used})


def feeds_of_file(file: "TfliteFile", prepare: Callable[[ByTensorName], Any]) -> Arrays:
    from common.tflite import file as stored  # the legacy stack has no LiteRT

    tensors = [
        _Input(
            with_port(stored.text_of(tensor.name)),
            tf.TensorShape([size if size >= 0 else None for size in stored.declared_shape(tensor)]),
            tf.as_dtype(stored.dtype_of(tensor).removeprefix("q")),
        )
        for tensor in (file.main.tensors[place] for place in stored.listed(file.main.inputs))
    ]
    return _exchange(tensors, prepare, None, {tensor.name for tensor in tensors})


def _exchange(
    tensors: Sequence[Any], prepare: Callable[[ByTensorName], Any],
    shapes: Sequence[Sequence[int]] | None, needed: set[str],
) -> Arrays:  # fmt: skip
    offered = {t.name: dimensions(t.shape if t.shape.rank else ()) for t in tensors}
    offered.update(zip(list(offered), map(dimensions, shapes or ()), strict=False))

    prepared = prepare(ByTensorName(offered))
    if not isinstance(prepared, Mapping):
        raise BuildError(f"_prepare_input must return a dict, not {type(prepared).__name__}.")
    # An entry that still holds its shape was passed over.
    given = {with_port(k): v for k, v in prepared.items() if v is not offered.get(with_port(k))}
    for tensor in tensors:
        if tensor.name not in given and tensor.name in needed:
            raise BuildError(f"_prepare_input gives no value for {tensor.name}. Add one.")
    return {t.name: _cast(given[t.name], t) for t in tensors if t.name in given}


def dimensions(shape: Any) -> list[int]:
    return [-1 if size is None else int(size) for size in shape]


def with_port(name: object) -> str:
    return str(name) if ":" in str(name) else f"{name}:0"


def _cast(value: object, tensor: Any) -> Array:
    array = np.asarray(value)
    if not tensor.shape.is_compatible_with(array.shape):
        raise BuildError(
            f"_prepare_input gives {tensor.name} the shape {list(array.shape)}, "
            f"but the graph takes {dimensions(tensor.shape)}."
        )
    if tensor.dtype == tf.string:
        return as_tensor(array if array.dtype.kind in "SUO" else array.astype(str))
    return array.astype(tensor.dtype.as_numpy_dtype)
