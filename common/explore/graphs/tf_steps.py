"""In TensorFlow's worker: runs steps one by one, plainly or with their roundings disturbed."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.random import Generator

from common.core.cell import Cell
from common.core.loading import load_name
from common.core.tensors import Array, Arrays, is_float
from common.describe import Op
from common.engines.references.tf_graph import Builder
from common.explore.graphs.graph import Step
from common.explore.graphs.protocol import Member

REFUSALS = (tf.errors.OpError, ValueError, TypeError)


@functools.cache
def builder(member: Member) -> Builder:
    build: Builder = load_name(Path(member.folder), "builder", "build")
    return build


@functools.cache
def description(member: Member) -> Op | None:
    found = load_name(Path(member.folder), "cases", "__dict__").get("OP")
    return found if isinstance(found, Op) else None


def call(build: Builder, operands: Arrays, attrs: Mapping[str, Any]) -> Arrays:
    """Raises one of REFUSALS, as the functions that use it do."""
    tensors = {name: tf.constant(array) for name, array in operands.items()}
    try:
        results = build(**tensors, **attrs)
    except AttributeError as error:  # with these options it looks at the graph, and there is none
        raise ValueError(error) from None
    return {name: np.asarray(x) for name, x in results.items()}


def run(step: Step, values: Arrays) -> Arrays:
    results = call(step.build, {key: values[name] for key, name in step.reads.items()}, step.attrs)
    return {name: results[key] for key, name in step.makes.items()}


def noise_in(cell: Cell) -> float:
    """Some way above one rounding."""
    return {"f32": 2.0**-18, "f16": 2.0**-10, "bf16": 2.0**-8}[cell.precision.hint]


def disturbed(array: Array, noise: float, rng: Generator, zeros: bool = False) -> Array:
    """Many functions have an error that does not shrink with their result."""
    if not is_float(array):
        return array
    draw = rng.uniform(-0.5, 0.5, array.shape)
    change = noise * (draw + np.copysign(0.5, draw)) * (np.abs(array) + ((array != 0) | zeros))
    return np.asarray(array + change, array.dtype)


def disturbed_step(step: Step, values: Arrays, noise: float, rng: Generator) -> Arrays:
    rounds = step.rounding is not None
    return {name: disturbed(x, noise, rng, rounds) for name, x in run(step, values).items()}


def disturbed_operand(array: Array, noise: float, rng: Generator) -> Array:
    """A whole number stays, since it may be a power or a limit, and no precision changes it."""
    if not is_float(array):
        return array
    return np.where(array == np.round(array), array, disturbed(array, noise, rng))
