"""A pruned layer. The file holds only the weights that are not 0, and DENSIFY unpacks them."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.tensors import Array
from common.tflite.writer import Writer

BLOCK = 4  # weights in a row that are pruned together, where the row's length allows


def write(file: Writer, a: int, b: int, product: int, **_: object) -> None:
    weights = file.tensor("float32", file.shape(b))
    file.operator("DENSIFY", [_sparse(file, file.value(b))], [weights], schema.DensifyOptionsT())
    options = schema.FullyConnectedOptionsT()
    file.operator("FULLY_CONNECTED", [a, weights, None], [product], options)


def _sparse(file: Writer, weights: Array) -> int:
    rows, columns = weights.shape
    width = 1 if columns % BLOCK else BLOCK
    blocks = weights.reshape(rows, -1, width)
    kept = np.asarray(blocks.any(axis=2))
    axes = [_dense(rows), _compressed(kept), *([_dense(width)] if width > 1 else [])]
    sparsity = schema.SparsityParametersT(list(range(len(axes))), [1] if width > 1 else None, axes)
    place = file.constant(blocks[kept], sparsity=sparsity)
    file.file.main.tensors[place].shape = [rows, columns]
    return place


def _dense(size: int) -> Any:
    return schema.DimensionMetadataT(schema.DimensionType.DENSE, size)


def _compressed(kept: Array) -> Any:
    return schema.DimensionMetadataT(
        schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=schema.SparseIndexVector.Int32Vector,
        arraySegments=schema.Int32VectorT([0, *np.cumsum(kept.sum(axis=1))]),
        arrayIndicesType=schema.SparseIndexVector.Int32Vector,
        arrayIndices=schema.Int32VectorT(np.nonzero(kept)[1].tolist()),
    )
