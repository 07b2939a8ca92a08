"""Upstream's name for the one helper that its TensorFlow tests take from here."""


def check_ir_version(left: int | None, right: int | None, ir_version: int | str) -> bool:
    version = int(ir_version)
    return (left is None or left <= version) and (right is None or version < right)
