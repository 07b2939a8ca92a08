from common.core.facts import Facts


def ends_are_offsets(node: Facts) -> bool:
    return node.attrs.get("offset") == ["true"]
