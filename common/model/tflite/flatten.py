"""Makes a TFLite file flat, and puts a loop's rounds or a branch in place of its operator."""

import copy
from collections.abc import Sequence

import numpy as np

from common.core.tensors import Arrays, dtype_name
from common.graph.outline import STATE
from common.model.tflite.flat import COPY, FlatFile
from common.model.tflite.stepping import Stepper
from common.tflite import file as stored
from common.tflite.file import Operator, TfliteFile, listed
from common.tflite.parts import Dataflow
from common.tflite.writer import Writer

MOST_ROUNDS = 4  # of a loop, to unroll

_ON_VARIABLES = ("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE", "CALL_ONCE")


def writes_state(file: TfliteFile) -> bool:
    setting_up = {op.options["init_subgraph_index"] for op in file.operators() if _sets_up(op)}
    return any(
        any(tensor.isVariable for tensor in graph.tensors or ())
        or any(op.builtin == "ASSIGN_VARIABLE" for op in file.operators(number))
        for number, graph in enumerate(file.model.subgraphs)
        if number not in setting_up
    )


def flatten(
    original: TfliteFile, inputs: Sequence[str], outputs: Sequence[str]
) -> tuple[FlatFile, Arrays] | None:
    """Also returns the state's first values. None for a table, or a variable in a loop or branch.

    The names are the user's, in the file's order.
    """
    file = Dataflow(original).whole()
    try:
        state, last = _pass_variables(file)
    except LookupError:  # one is read that has no value yet
        return None
    file.main.outputs += last.values()
    file = Dataflow(file).whole()  # which drops what set the variables up
    kinds = {stored.dtype_of(x) for graph in file.model.subgraphs for x in graph.tensors}
    if "resource" in kinds or not all(op.outputs for op in file.all_operators()):
        return None
    _give_own_names(file)
    taken = dict(zip([*inputs, *state], file.main.inputs, strict=True))
    given = dict(zip([*outputs, *last], file.main.outputs, strict=True))
    for place, tensor in enumerate(file.main.tensors):
        if tensor.isVariable:  # such as an LSTM's, which its kernel changes in place
            name = STATE + tensor.name
            taken[name] = given[name] = place
            zero = [*stored.zero_points_of(tensor), 0][0]
            state[name] = np.full(tensor.shape, zero, stored.dtype_of(tensor).lstrip("q"))
    return FlatFile(file, taken, given), state


def unroll(flat: FlatFile, node: str, inputs: Arrays, branch: int | None) -> FlatFile | None:
    """`branch` is None for what these inputs lead to."""
    number = flat.nodes[node]
    op, values = flat.wiring.operators[number], flat.values(inputs)
    operands, options = [flat.stepper.value(place, values) for place in op.inputs], op.options
    if op.builtin == "IF":
        sides = [options["then_subgraph_index"], options["else_subgraph_index"]]
        side = int(not operands[0].item()) if branch is None else branch
        bodies, places = sides[side : side + 1], op.inputs[1:]
    else:
        body, places = options["body_subgraph_index"], op.inputs
        bodies = [body] * (branch == 0)
        while branch is None and len(bodies) < MOST_ROUNDS:
            if not flat.stepper.call(options["cond_subgraph_index"], operands)[0].item():
                break
            operands = flat.stepper.call(body, operands)
            bodies.append(body)
    if not bodies:
        return None
    file = TfliteFile.read(flat.file.packed())  # a copy in which each tensor keeps its place
    before, after = file.main.operators[:number], file.main.operators[number + 1 :]
    file.main.operators = before
    for body in bodies:
        places = _inline(file, body, places)
    moved = dict(zip(op.outputs, places, strict=True))
    for later in after:
        later.inputs = [moved.get(place, place) for place in listed(later.inputs)]
    file.main.operators += after
    file.main.outputs = [moved.get(place, place) for place in listed(file.main.outputs)]
    return FlatFile(file, flat.inputs, {n: moved.get(x, x) for n, x in flat.outputs.items()})


def _inline(file: TfliteFile, subgraph: int, operands: list[int]) -> list[int]:
    body, tensors = file.model.subgraphs[subgraph], file.main.tensors
    places = {stored.ABSENT: stored.ABSENT, **dict(zip(listed(body.inputs), operands, strict=True))}
    for place, tensor in enumerate(map(copy.copy, body.tensors)):
        if place not in places:
            tensor.name = f"{stored.text_of(tensor.name)}{COPY}{len(tensors)}"
            places[place] = len(tensors)
            tensors.append(tensor)
    for op in map(copy.copy, body.operators or ()):
        op.inputs, op.outputs, op.intermediates = (
            [places[place] for place in listed(old)]
            for old in (op.inputs, op.outputs, op.intermediates)
        )
        file.main.operators.append(op)
    return [places[place] for place in listed(body.outputs)]


def _sets_up(op: Operator) -> bool:
    return op.builtin == "CALL_ONCE"


def _pass_variables(file: TfliteFile) -> tuple[Arrays, dict[str, int]]:
    """One that is written becomes an input, and any other a constant.

    Returns the first values of those inputs, and the tensors that are last written to them.
    """
    first: Arrays = {}
    for op in filter(_sets_up, file.operators()):
        first |= _first_values(file, op.options["init_subgraph_index"])
    operators, writer = file.operators(), Writer(file)
    names = _variables(operators)
    written = {names[op.inputs[0]] for op in operators if op.builtin == "ASSIGN_VARIABLE"}
    state = {name: values for name, values in first.items() if name in written}
    now = {name: writer.input(dtype_name(x), x.shape, name) for name, x in state.items()}
    now |= {name: writer.constant(x, name) for name, x in first.items() if name not in state}
    read: dict[int, int] = {}
    for op in operators:
        op.stored.inputs = [read.get(place, place) for place in op.inputs]
        if op.builtin == "READ_VARIABLE":
            read[op.outputs[0]] = now[names[op.inputs[0]]]
        elif op.builtin == "ASSIGN_VARIABLE":
            now[names[op.inputs[0]]] = op.stored.inputs[1]
    file.main.operators = [op.stored for op in operators if op.builtin not in _ON_VARIABLES]
    file.main.outputs = [read.get(place, place) for place in file.main.outputs]
    return state, {name: now[name] for name in state}


def _first_values(file: TfliteFile, subgraph: int) -> Arrays:
    stepper, operators = Stepper(file, subgraph), file.operators(subgraph)
    names = _variables(operators)
    return {
        names[op.inputs[0]]: stepper.value(op.inputs[1], {})
        for op in operators
        if op.builtin == "ASSIGN_VARIABLE"
    }


def _variables(operators: Sequence[Operator]) -> dict[int, str]:
    return {
        op.outputs[0]: STATE + stored.text_of(op.options["shared_name"])
        for op in operators
        if op.builtin == "VAR_HANDLE"
    }


def _give_own_names(file: TfliteFile) -> None:
    """OpenVINO knows a tensor by its name alone. In a reference, `@` marks a later run."""
    for graph in file.model.subgraphs:
        taken: set[str] = set()
        for place in dict.fromkeys([*graph.inputs, *graph.outputs, *range(len(graph.tensors))]):
            name = stored.text_of(graph.tensors[place].name).replace("@", "_")
            while not name or name in taken:
                name += f"#{place}"
            graph.tensors[place].name = name
            taken.add(name)
