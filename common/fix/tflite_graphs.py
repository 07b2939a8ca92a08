"""In a worker: a flat TFLite file, or a piece of it, with stand-ins for the edits."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from common.core.stand_in import StandIn
from common.core.tensors import Arrays
from common.fix import unseen
from common.fix.protocol import DrawUnseen, RewriteModel, RewritePiece, Wiring
from common.known.repairs import TFLITE_FILE_NAME
from common.model.result import CallMade
from common.model.tflite import loading, pieces, uses
from common.model.tflite.flat import kept, label_of
from common.repairs.edits import Edit, Fence, Replace, Rewritten
from common.tflite import file as stored
from common.tflite import parts
from common.tflite.file import Operator, TfliteFile
from common.tflite.writer import Writer


def rewrite_piece(job: RewritePiece) -> Rewritten:
    file = pieces.piece_of(job.subject).flat.file
    editor = _FileEditor(file, job.edits, Path(job.to).parent)
    Path(job.to).write_bytes(editor.finished().packed())
    return Rewritten(list(editor.made), list(_fences(file)))


def rewrite_model(job: RewriteModel) -> Wiring:
    """Each output gets a last op of its own, so that none is an input, a constant or another."""
    flat = kept(job.graph)
    editor = _FileEditor(flat.file, job.edits, Path(job.to).parent)
    file = editor.finished()
    names = [name for name, place in flat.outputs.items() if not flat.tensor(place).isVariable]
    ends = {name: f"layercheck_output_{number}" for number, name in enumerate(names)}
    editor.end_with(list(ends.values()))
    Path(job.to).write_bytes(file.packed())
    return Wiring(
        {name: flat.name(place) for name, place in flat.inputs.items()}, ends, [*editor.made]
    )


def draw_unseen(job: DrawUnseen) -> list[CallMade]:
    flat = kept(job.graph)

    def run(inputs: Arrays) -> Arrays:
        with loading.refusing_data():
            return flat.real_results(flat.values(inputs))

    return unseen.draw(job, run, uses.uses_of(flat))


def _fences(file: TfliteFile) -> Iterator[Fence]:
    """Between the operators first. A scalar cannot be rolled."""
    wiring, tensors = parts.Dataflow(file), file.main.tensors
    operators = [wiring.operators[number] for number in wiring.computing]
    read = {place for op in operators for place in op.inputs}
    for side in ("output", "input"):
        for op in operators:
            for index, place in enumerate(op.outputs if side == "output" else op.inputs):
                inner = place in read if side == "output" else place in wiring.varying
                if inner and stored.listed(tensors[place].shape):
                    yield Fence(_label(file, op), op.builtin, side, index)


def _label(file: TfliteFile, op: Operator) -> str:
    return label_of(parts.name_of(file, op.outputs[0]))


class _FileEditor:
    """Works on a copy. A branch of an IF that is repaired becomes a file of its own."""

    def __init__(self, file: TfliteFile, edits: Sequence[Edit], scratch: Path) -> None:
        self._file, self._edits, self._scratch = parts.Dataflow(file).whole(), edits, scratch
        self.made: dict[Edit, None] = {}

    def finished(self) -> TfliteFile:
        graphs = self._file.model.subgraphs
        untouched = TfliteFile.read(self._file.packed())
        for number in range(len(graphs)):
            operators = self._file.operators(number)
            graphs[0], graphs[number] = graphs[number], graphs[0]  # a Writer adds to the first
            self._file.main.operators = []
            for op in operators:
                self._add(op, untouched)
            graphs[0], graphs[number] = graphs[number], graphs[0]
        self._file = parts.Dataflow(self._file).whole()  # without the branches that have left
        return self._file

    def end_with(self, names: Sequence[str], real: bool = False) -> None:
        main, ends = self._file.main, []
        for place, name in zip(stored.listed(main.outputs), names, strict=True):
            ends.append(
                self._real_like(place, name)
                if real
                else Writer(self._file).tensor_like(place, name)
            )
            self._stand_in(StandIn(name, "copy"), [place], ends[-1:])
        main.outputs = ends

    def _add(self, op: Operator, untouched: TfliteFile) -> None:
        label, writer = _label(self._file, op), Writer(self._file)
        own = [edit for edit in self._edits if (edit.label, edit.op) == (label, op.builtin)]
        inputs, outputs, after = [*op.inputs], [*op.outputs], []
        for fence in (edit for edit in own if isinstance(edit, Fence)):
            side = inputs if fence.side == "input" else outputs
            old, name = side[fence.index], f"{label}#{fence.side}{fence.index}"
            side[fence.index] = new = writer.tensor_like(
                old, f"{name}#{len(self._file.main.tensors)}"
            )
            if fence.side == "input":
                self._stand_in(StandIn(name, "fence"), [old], [new])
            else:
                after.append((StandIn(name, "fence"), [new], [old]))
            self.made[fence] = None
        repairs = [
            edit for edit in own if isinstance(edit, Replace) and edit.file == TFLITE_FILE_NAME
        ]
        if repairs:
            self._repair(op, repairs[0], inputs, outputs, untouched)
            self.made[repairs[0]] = None
        else:
            op.stored.inputs, op.stored.outputs = inputs, outputs
            self._file.main.operators.append(op.stored)
        for fence_after in after:
            self._stand_in(*fence_after)

    def _repair(
        self,
        op: Operator,
        repair: Replace,
        inputs: list[int],
        outputs: list[int],
        untouched: TfliteFile,
    ) -> None:
        options, branches = op.options, {}
        if op.stored.customOptions is not None:
            options = flexbuffers.Loads(bytes(op.stored.customOptions))
        if op.builtin == "IF":
            operands = [self._file.main.tensors[place] for place in inputs[1:]]
            for side in ("then", "else"):
                subgraph = options[f"{side}_subgraph_index"]
                branches[f"{side}_branch"] = self._saved_branch(untouched, subgraph, operands)
            fed = (
                x
                for x, tensor in zip(inputs[1:], operands, strict=True)
                if not parts.holds_data(self._file, tensor)
            )
            inputs = [inputs[0], *fed]
        asked = StandIn(repair.label, repair.function, Path(repair.folder).name, options, branches)
        self._stand_in(asked, parts.present(inputs), outputs)

    def _saved_branch(self, untouched: TfliteFile, subgraph: int, operands: list[Any]) -> str:
        """It takes and gives real numbers, and holds the operands that are constants."""
        editor = _FileEditor(
            parts.Dataflow(untouched, subgraph).whole(), self._edits, self._scratch
        )
        file = editor.finished()
        self.made |= editor.made
        taken: list[int] = []
        for place, operand in zip(file.main.inputs, operands, strict=True):
            tensor = file.main.tensors[place]
            if parts.holds_data(self._file, operand):
                file.model.buffers.append(self._file.model.buffers[operand.buffer])
                tensor.buffer, tensor.shapeSignature = len(file.model.buffers) - 1, None
                tensor.shape, tensor.sparsity = operand.shape, operand.sparsity
            elif stored.is_quantised(tensor):
                taken.append(editor._real_like(place, f"operand_{len(taken)}"))
                Writer(file).operator("QUANTIZE", taken[-1:], [place], at=0)
            else:
                tensor.name = f"operand_{len(taken)}"
                taken.append(place)
        file.main.inputs = taken
        editor.end_with([f"result_{n}" for n in range(len(file.main.outputs))], real=True)
        path = Path(tempfile.mkdtemp(dir=self._scratch), "branch.tflite")
        path.write_bytes(file.packed())
        return str(path)

    def _stand_in(self, asked: StandIn, inputs: Sequence[int], outputs: Sequence[int]) -> None:
        """It works on real numbers, so what is quantised is converted on either side of it."""
        writer, tensors = Writer(self._file), self._file.main.tensors
        real = {
            place: self._real_like(place, f"{asked.name}#real{len(tensors)}")
            for place in dict.fromkeys([*inputs, *outputs])
            if stored.is_quantised(tensors[place])
        }
        for place in real.keys() & set(inputs):
            writer.operator("DEQUANTIZE", [place], [real[place]])
        taken, made = ([real.get(place, place) for place in side] for side in (inputs, outputs))
        writer.operator(asked.op, taken, made)
        for place in real.keys() & set(outputs):
            writer.operator("QUANTIZE", [real[place]], [place])

    def _real_like(self, place: int, name: str) -> int:
        tensors = self._file.main.tensors
        new = Writer(self._file).tensor_like(place, name)
        if stored.is_quantised(tensors[new]):
            tensors[new].type, tensors[new].quantization = schema.TensorType.FLOAT32, None
        return new
