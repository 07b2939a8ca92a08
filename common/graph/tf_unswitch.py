"""Opens TensorFlow 1's branches and loops, which frozen graphs have, as far as a sample goes.

A loop's first round is copied out in front of it. That leaves a branch, between the loop's end
and its later rounds, and a branch is settled by running the graph up to its condition.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from common.core.tensors import Arrays
from common.graph import tf_nodes, tf_regions
from common.graph.tf_flat import Flat
from common.graph.tf_inline import Inliner
from common.graph.tf_nodes import make, operands, owner

MAX_STEPS = 64  # the later rounds stay in the loop, which can be opened again


def unswitch(flat: Flat, inputs: Arrays) -> Flat:
    for _ in range(MAX_STEPS):
        inner = tf_regions.conditional(flat.graph.node)
        outermost = [
            node
            for node in flat.graph.node
            if node.op in ("Switch", "Enter") and inner.isdisjoint(map(owner, node.input))
        ]
        inliner = Inliner(flat.functions)
        inliner.nodes = {name: tf_nodes.copy(node) for name, node in flat.nodes.items()}
        inliner.labels = dict(flat.labels)
        if switches := [node for node in outermost if node.op == "Switch"]:
            _settle(inliner.nodes, switches, flat.values({s.input[1] for s in switches}, inputs))
        elif outermost:
            _copy_first_round(inliner, outermost[0].attr["frame_name"].s)
        else:
            break
        flat = inliner.finish(flat.weights, flat.inputs, flat.outputs, flat.graph.versions)
    return flat


def _settle(nodes: dict[str, Any], switches: list[Any], conditions: Arrays) -> None:
    taken = {switch.name: int(conditions[switch.input[1]]) for switch in switches}
    dead = {f"{name}:{1 - port}" for name, port in taken.items()}  # tensors, and whole nodes
    for node in list(nodes.values()):
        forward = [t for t in node.input if nodes[owner(t)].op != "NextIteration"]
        live = [t for t in forward if t not in dead and owner(t) not in dead]
        data = [tensor for tensor in live if not tensor.startswith("^")]
        if node.name in taken:
            nodes[node.name] = _identity(node, data[:1])
        elif len(live) < len(forward) and node.op == "Merge" and data:
            nodes[node.name] = _identity(node, data[:1]) if len(data) == 1 else node
        elif len(live) < len(forward):
            dead.add(node.name)
    for name, node in list(nodes.items()):
        node.input[:] = [
            f"{owner(t)}:0" if owner(t) in taken and ":" in t else t for t in node.input
        ]
        if name in dead:
            del nodes[name]


def _copy_first_round(inliner: Inliner, frame: bytes) -> None:
    nodes = inliner.nodes
    enters = {n.name for n in nodes.values() if n.op == "Enter" and n.attr["frame_name"].s == frame}
    merges = _fed_by(nodes, "Merge", enters)
    exits = _fed_by(nodes, "Exit", _fed_by(nodes, "Switch", merges))
    onward = {}  # each Enter of a variable of the loop, and the node that gives its next value
    for merge in merges:
        back, first = sorted(map(owner, operands(nodes[merge])), key=enters.__contains__)
        onward[first] = back
    conditions = {owner(nodes[owner(nodes[name].input[0])].input[1]) for name in exits}
    plumbing = enters | merges | exits | conditions | set(onward.values())

    copies, suffix = {}, b"/%d" % len(nodes)
    for name in _within(nodes, enters, exits):
        node = tf_nodes.copy(nodes[name])
        if name in plumbing:
            sources = [t for t in node.input if name not in merges or owner(t) in enters]
            node = _identity(node, sources)
        inliner.add(node, inliner.labels.get(name, name))
        if node.op == "Enter":  # a loop inside this one needs a frame of its own
            node.attr["frame_name"].s += suffix
        copies[name] = node.name
    for node in map(nodes.__getitem__, copies.values()):
        node.input[:] = [t.replace(owner(t), copies.get(owner(t), owner(t)), 1) for t in node.input]
    for enter, back in onward.items():
        nodes[enter].input[:] = [f"{copies[back]}:0"]
    for name in exits:  # its name goes to whichever end comes first
        later = nodes[name]
        ends = [f"{copies[name]}:0", *inliner.add(later, inliner.labels.get(name, name))]
        nodes[name] = make("Merge", name, ends, T=later.attr["T"].type)
        nodes[name].attr["N"].i = len(ends)


def _fed_by(nodes: dict[str, Any], op: str, sources: Collection[str]) -> set[str]:
    fed = (node for node in nodes.values() if node.op == op)
    return {node.name for node in fed if any(owner(t) in sources for t in operands(node))}


def _within(nodes: dict[str, Any], enters: set[str], exits: set[str]) -> list[str]:
    consumers = defaultdict(list)
    for node in nodes.values():
        for tensor in node.input:
            consumers[owner(tensor)].append(node.name)
    found, pending = set(enters), list(enters)
    while pending:
        if (name := pending.pop()) not in exits:
            pending += set(consumers[name]) - found
            found.update(consumers[name])
    return [name for name in nodes if name in found]


def _identity(node: Any, sources: list[str]) -> Any:
    dtype = next(iter(tf_nodes.results(node, {}).values()))
    return make("Identity", node.name, sources, T=dtype)
