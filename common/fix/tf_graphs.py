"""In a worker: a model's flat graph, or a piece of it, with edits made."""

from pathlib import Path

from common.core.facts import Facts
from common.engines.references.tf_facts import graph_facts
from common.fix import unseen
from common.fix.protocol import DrawUnseen, RewriteModel, RewritePiece, Wiring
from common.graph import tf_cut, tf_nodes
from common.graph.tf_flat import kept
from common.model import tf_load, tf_pieces, tf_uses
from common.model.protocol import Subject
from common.model.result import CallMade
from common.repairs import tf_rewrite
from common.repairs.edits import Fence, Rewritten


def rewrite_piece(job: RewritePiece) -> Rewritten:
    return tf_rewrite.save(tf_pieces.piece_of(job.subject).flat, job.edits, job.to)


def facts_of(subject: Subject) -> list[Facts]:
    piece = tf_pieces.piece_of(subject)
    with tf_nodes.start(tf_cut.standalone(piece.flat)) as session:
        values = tf_pieces.all_values(piece)
        return graph_facts(session.graph, values, stripped=False, extension=False)


def draw_unseen(job: DrawUnseen) -> list[CallMade]:
    flat = kept(job.graph)
    return unseen.draw(job, tf_load.refusing_data()(flat.run), tf_uses.uses_of(flat))


def rewrite_model(job: RewriteModel) -> Wiring:
    """Each output gets a last node of its own, by whose name OpenVINO's result can be found."""
    flat = kept(job.graph)
    fences = []
    for name in job.fenced:
        owner, _, port = flat.outputs[name].partition(":")
        fences.append(
            Fence(flat.labels.get(owner, owner), flat.nodes[owner].op, "output", int(port))
        )
    edited, made = tf_rewrite.rewrite(flat, list(dict.fromkeys([*job.edits, *fences])))
    ends = {}
    for number, (name, tensor) in enumerate(edited.outputs.items()):
        dtype = flat.dtypes[flat.outputs[name]]
        ends[name] = tf_nodes.make("Identity", f"layercheck_output_{number}", [tensor], T=dtype)
    graph = tf_cut.standalone(edited)
    graph.node.extend(ends.values())
    Path(job.to).write_bytes(graph.SerializeToString(deterministic=True))
    return Wiring(flat.inputs, {name: f"{node.name}:0" for name, node in ends.items()}, made)
