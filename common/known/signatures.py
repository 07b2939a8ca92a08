"""TensorFlow's definitions of its ops, from a stored copy, so that reading them needs no engine."""

import functools
from pathlib import Path

import msgspec

SIGNATURES = Path(__file__).with_name("signatures.json")


class Signature(msgspec.Struct, frozen=True, array_like=True):
    inputs: list[str]
    outputs: list[str]
    attrs: dict[str, str | list[str]]  # each one's type, or the texts that it may hold


@functools.cache
def of_ops() -> dict[str, Signature]:
    return msgspec.json.decode(SIGNATURES.read_bytes(), type=dict[str, Signature])


@functools.cache
def by_lower_name() -> dict[str, str]:
    return {op.lower(): op for op in of_ops()}


def spelled(name: str) -> str | None:
    """The op of this name, in any letter case."""
    return by_lower_name().get(name.lower())
