"""The known failures that other data could set off in a model that passed.

Each is tried: the node runs alone on such data, and is listed only if it then goes wrong.
"""

import itertools
import re
from collections.abc import Iterator

from common.core.cell import Cell
from common.core.terms import holds
from common.graph.outline import Node
from common.known.entries import KnownFailure
from common.model import causes, pieces
from common.model.engines import Engines
from common.model.protocol import Model, Subject
from common.model.result import Hazard
from common.model.stress import STRESSES

MAX_TRIALS = 12

_ELEMENTWISE = re.compile(
    r"Add(V2)?|Sub|Mul|Neg|Abs|Sign|Square|M(ax|in)imum|ClipByValue|Select(V2)?|Cast|Identity"
    r"|(Less|Greater|Not)?Equal|Less|Greater|Logical.*|Bitwise.*|(Floor|Truncate)?(Div|Mod)"
)
_ONLY_MOVES = re.compile(r"Identity|Reshape|Squeeze|ExpandDims|.*While|.*If|TensorList.*")


def find(engines: Engines, model: Model, cell: Cell) -> list[Hazard]:
    assert model.outline is not None
    found: dict[str, Hazard] = {}  # by op: one kind of data is warning enough
    for word, nodes in itertools.islice(trials(engines, model, cell), MAX_TRIALS):
        if (op := nodes[0].op) in found:
            continue
        subject = Subject(model.outline.folder, model.samples[0], (nodes[0].name,), word)
        failure = pieces.attempt(engines, subject, cell, model.strings)
        if failure and (match := causes.best_match(engines, failure)):
            found[op] = of(match.entry, word, nodes)
    return list(found.values())


def id_arithmetic(nodes: list[Node]) -> list[Node]:
    """The elementwise ops that ids pass through. Fused, they may round what each alone keeps."""
    found: dict[str, Node] = {}
    for node in nodes:
        follows = node.ids or not found.keys().isdisjoint(node.sources)
        if (
            follows
            and _ELEMENTWISE.fullmatch(node.tf_op)
            and not str(node.data).startswith("float")
        ):
            found[node.name] = node
    return list(found.values())


def of(entry: KnownFailure | None, word: str, nodes: list[Node]) -> Hazard:
    labels, when = [node.label for node in nodes], STRESSES[word].phrase
    if entry is None:
        return Hazard("not recorded", nodes[0].op, labels, when, "No known failure fits.", None)
    return Hazard(entry.name, nodes[0].op, labels, when, entry.cause, entry.workaround)


def trials(engines: Engines, model: Model, cell: Cell) -> Iterator[tuple[str, list[Node]]]:
    """For each kind of data, the nodes of each op and dtype that an entry says it may upset."""
    environment = engines.pipeline.machine(cell).environment
    entries = [entry for entry in causes.entries() if entry.holds_in(cell, environment)]
    nodes = model.outline.nodes if model.outline else []
    for word, stress in STRESSES.items():
        conditions = [
            when
            for entry in entries
            for when in entry.conditions
            for each in when.with_neighbours()
            for key, wanted in each.facts.items()
            if key.endswith("values") and word in re.split(r"[\s|]+", str(wanted))
        ]
        groups: dict[tuple[str, str], list[Node]] = {}
        for node in nodes:
            large = word.startswith("beyond")
            if node.data and node.data.startswith(stress.dtypes) and (node.ids or not large):
                groups.setdefault((node.tf_op, node.data), []).append(node)
        for (op, dtype), alike in groups.items():
            if not _ONLY_MOVES.fullmatch(op) and any(
                holds(when.op, [op]) and holds(when.facts.get("dtype", "*"), [dtype])
                for when in conditions
            ):
                yield word, alike
