from common.core.facts import Facts


def is_plain_slice(node: Facts) -> bool:
    """A StridedSlice that neither drops nor adds an axis, and leaves only its first bounds out."""
    bounds = max(map(int, node.trait("begin", "size")), default=0)
    leading = [[str(2**count - 1)] for count in range(bounds + 1)]
    others = (node.attrs.get(f"{kind}_mask") for kind in ("shrink_axis", "new_axis", "ellipsis"))
    return all(mask == ["0"] for mask in others) and all(
        node.attrs.get(mask) in leading for mask in ("begin_mask", "end_mask")
    )


def has_several_readers(node: Facts) -> bool:
    return len(set(node.links.get("output.into", ()))) > 1
