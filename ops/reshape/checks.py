from common.core.facts import Facts


def has_two_shapes(node: Facts) -> bool:
    """An option that is left out reads `None`, and an empty one `none`."""
    return "shape" in node.inputs and node.attrs.get("new_shape", ["None"]) != ["None"]
