from common.core.facts import Facts


def has_an_open_width(node: Facts) -> bool:
    (product,) = node.outputs
    return any(str(len(shape) - 1) in node.trait(product, "open") for shape in node.shapes(product))


def has_a_constant_for_each_column(node: Facts) -> bool:
    return any(_varying_axes(node, rank) == {rank - 1} for rank in _ranks(node))


def has_a_constant_along_axis_1(node: Facts) -> bool:
    return any(_varying_axes(node, rank) == {1} for rank in _ranks(node))


def _ranks(node: Facts) -> set[int]:
    return {len(shape) for shape in node.shapes(*node.outputs)}


def _varying_axes(node: Facts, rank: int) -> set[int]:
    """The axes of the result along which a constant operand has more than one value."""
    last = 1 if node.attrs.get("data_format") == ["NCHW"] else rank - 1
    shapes = node.shapes(*node.constants)
    return {last - back for shape in shapes for back, size in enumerate(shape[::-1]) if size > 1}
