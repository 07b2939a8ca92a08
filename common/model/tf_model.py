"""In a worker: load the model, run it on each sample, and save its flat graph."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tensorflow as tf

from common.core.errors import LayercheckError, UsageError
from common.core.port import Port
from common.core.tensors import Arrays, is_float, save_arrays
from common.engines.references.tf_graph import needs_tokenizers
from common.graph import tf_freeze, tf_nodes, tf_regions
from common.graph.outline import Outline
from common.graph.tf_flat import Flat, fetch, keep
from common.judge import movement
from common.model import samples, tf_generate, tf_keras, tf_load, tf_safety
from common.model.protocol import EXPECTED, INPUTS, Load, Model, variant

MAX_PROBES = 8

Runner = Callable[[Arrays], Arrays]


def load(request: Load) -> Model:
    scratch, rng = Path(request.scratch), np.random.default_rng(request.seed)
    program, layers = _open(request)
    if not program.outputs:
        raise UsageError(f"{request.source.path} has no output. Export a graph that has one.")
    ports = samples.with_shapes(program.inputs, request.shapes)
    functions = tf_nodes.functions_of(program.graph)
    nodes = {node.name: node for node in program.graph.node}
    reached = {
        port.name: tf_nodes.with_bodies(tf_nodes.needed(nodes, [port.tensor]), functions)
        for port in program.outputs
    }
    ops = {node.op for body in reached.values() for node in body}
    random = [n for n, body in reached.items() if any(map(tf_regions.draws_random_numbers, body))]

    with _start(program, request.source.path) as session:
        flat = _flatten(program, session, ports)
        random = _random_outputs(flat) if flat and random else random
        run = _runner(program, session, any("Assign" in op or "Scatter" in op for op in ops))
        uses = tf_generate.uses_of(flat)
        folders = [scratch / f"sample-{number}" for number in range(len(request.data) or 1)]
        for number, folder in reversed(list(enumerate(folders))):  # the first is needed below
            if request.data:
                inputs, expected = _given(request.data[number], ports, run)
            else:
                inputs, expected = _made_up(ports, uses, run, rng)
            folder.mkdir()
            save_arrays(folder / INPUTS, inputs)
            save_arrays(folder / EXPECTED, expected)
        _probe(folders[0], lambda: run(tf_generate.another(inputs, ports, uses, rng)), expected)

    steady = {name: value for name, value in expected.items() if name not in random}
    faithful = flat is not None and _gives(flat, inputs, steady)
    return Model(
        convertible=str(program.convertible),
        signature=program.signature,
        other_signatures=program.others,
        inputs=ports,
        outputs=program.outputs,
        samples=list(map(str, folders)),
        fed=[msgspec.structs.replace(port, shape=inputs[port.name].shape) for port in ports],
        outline=_outline(flat, uses, scratch / "flat") if flat and faithful else None,
        strings=_uses_strings(flat, ports + program.outputs),
        random=random,
        layers=layers,
        tensorflow=tf.__version__,
    )


def _open(request: Load) -> tuple[tf_load.Program, list[str]]:
    path, scratch, layers = Path(request.source.path), Path(request.scratch), []
    if request.signature is not None and request.source.kind != "SavedModel":
        raise UsageError(f"A {request.source.kind} has no signatures. Drop --signature.")
    if request.source.kind == "frozen graph":
        return tf_load.frozen_graph(path, request.trust), []
    if request.source.kind == "Keras model":
        layers, path = tf_keras.export(path, scratch / "exported"), scratch / "exported"
    copy = scratch / "one_signature"
    return tf_load.saved_model(
        path, request.signature, request.trust, request.whole_object, copy
    ), layers


def _start(program: tf_load.Program, path: str) -> Any:
    graph = tf_nodes.copy(program.graph)
    graph.node.extend(tf_freeze.readers(graph))
    try:
        session = tf_nodes.start(graph)
        for operation, feeds in program.setup:
            session.run(operation, feeds)
    except (tf.errors.OpError, ValueError) as error:
        tf_safety.explain_refusal(_gist(error))
        raise UsageError(
            f"TensorFlow cannot load {path}: {_gist(error)} It may be damaged or incomplete. "
            "Save or fetch it again."
        ) from None
    return session


def _flatten(program: tf_load.Program, session: Any, ports: Sequence[Port]) -> Flat | None:
    try:
        flat = tf_freeze.freeze(program.graph, session, ports, program.outputs)
        flat.session  # noqa: B018 (importing it is what checks it)
    except LayercheckError:
        raise
    except Exception:  # the model can still be judged, though not measured or cut
        return None
    return flat


def _runner(program: tf_load.Program, session: Any, stateful: bool) -> Runner:
    def run(inputs: Arrays) -> Arrays:
        for operation, feeds in program.setup if stateful else ():  # each sample starts afresh
            session.run(operation, feeds)
        fed = {port.tensor: inputs[port.name] for port in program.inputs if port.tensor in known}
        return fetch(session, {port.name: port.tensor for port in program.outputs}, fed)

    nodes = {node.name for node in program.graph.node}
    known = {port.tensor for port in program.inputs if tf_nodes.owner(port.tensor) in nodes}
    return run


def _given(file: str, ports: Sequence[Port], run: Runner) -> tuple[Arrays, Arrays]:
    inputs = samples.read(Path(file), ports)
    try:
        return inputs, run(inputs)
    except tf.errors.OpError as error:
        raise UsageError(
            f"TensorFlow itself refuses {file}: {_gist(error)} Give data that the model accepts."
        ) from None


def _made_up(
    ports: Sequence[Port], uses: tf_generate.Uses, run: Runner, rng: Any
) -> tuple[Arrays, Arrays]:
    """The first inputs that give finite outputs, or else the first that give any."""
    fallback, refusal = None, ""
    for recipe in tf_generate.recipes(ports):
        if fallback and not recipe.positive:
            continue
        inputs = tf_generate.generate(ports, recipe, uses, rng)
        try:
            outputs = run(inputs)
        except (tf.errors.OpError, ValueError) as error:
            refusal = refusal or _gist(error)
            continue
        if all(np.isfinite(value).all() for value in outputs.values() if is_float(value)):
            return inputs, outputs
        if fallback:
            break
        fallback = inputs, outputs
    if fallback:
        return fallback
    raise UsageError(
        f"TensorFlow refuses every generated input: {refusal} Give real data with --input, or "
        f"sizes with --shape. The model takes {'; '.join(map(str, ports)) or 'no input'}."
    )


def _probe(folder: Path, run_another: Callable[[], Arrays], expected: Arrays) -> None:
    """Saves the outputs for other inputs, until one plainly differs."""
    for number in range(MAX_PROBES):
        try:
            outputs = run_another()
        except tf.errors.OpError:
            continue
        save_arrays(variant(folder, "probe", number), outputs)
        if not _alike(outputs, expected, 0.05):
            return


def _gives(flat: Flat, inputs: Arrays, expected: Arrays) -> bool:
    """The same kernels run, so only a sum that threads share out may differ."""
    try:
        return _alike(flat.run(inputs), expected, 1e-5)
    except tf.errors.OpError:
        return False


def _alike(outputs: Arrays, expected: Arrays, share: float) -> bool:
    return all(movement.within(outputs[name], value, share) for name, value in expected.items())


def _outline(flat: Flat, uses: tf_generate.Uses, folder: Path) -> Outline:
    free = [t for name, t in flat.inputs.items() if name not in uses.limits and "mask" not in name]
    taking = tf_regions.taking_integers(flat.graph.node, flat.dtypes, free)
    nodes = [msgspec.structs.replace(n, ids=n.name in taking) for n in keep(flat, folder).nodes]
    return Outline(str(folder), nodes)


def _random_outputs(flat: Flat) -> list[str]:
    return [
        name
        for name, tensor in flat.outputs.items()
        for body in [tf_nodes.with_bodies(tf_nodes.needed(flat.nodes, [tensor]), flat.functions)]
        if any(map(tf_regions.draws_random_numbers, body))
    ]


def _uses_strings(flat: Flat | None, ports: Sequence[Port]) -> bool:
    inner = flat is not None and needs_tokenizers(flat.session.graph)
    return inner or any(port.dtype == "string" for port in ports)


def _gist(error: Exception) -> str:
    """The first form of TensorFlow's error has no Python stack in its text."""
    while isinstance(error.__context__, tf.errors.OpError):
        error = error.__context__
    return " ".join(getattr(error, "message", str(error)).split())[:400].rstrip(".") + "."
