from common.core.facts import Facts


def crops_its_spectrum(node: Facts) -> bool:
    """Whether it leaves out part of the last two axes of its input."""
    needed = {(rows, length // 2 + 1) for *_, rows, length in node.shapes("output")}
    return {shape[-2:] for shape in node.shapes("input")} != needed
