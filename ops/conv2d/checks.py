from common.core.facts import Facts


def is_grouped(node: Facts) -> bool:
    """No attribute says how many groups a convolution has. It follows from the shapes."""
    axis = 1 if "NCHW" in node.attrs.get("data_format", ()) else -1
    per_group = {shape[-2] for shape in node.shapes("filter")} - {0}
    return any(image[axis] // each > 1 for image in node.shapes("input") for each in per_group)
