"""In a worker: a model in a session of TensorFlow's, and the calls that it has answered."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import tensorflow as tf

from common.core.errors import LayercheckError, UsageError
from common.core.port import Port
from common.core.tensors import Array, Arrays, Shape, load_arrays
from common.engines.references.tf_graph import needs_tokenizers
from common.graph import tf_freeze, tf_nodes, tf_regions
from common.graph.outline import Outline, state_in
from common.graph.tf_flat import Flat, fetch, keep
from common.graph.tf_regions import draws_random_numbers
from common.model import calls, samples, tf_load, tf_safety, tf_uses
from common.model.feeding import Feeding
from common.model.generate import Uses
from common.model.protocol import INPUTS, Load, Model
from common.model.series import Series

ENGINE = "TensorFlow"

_WRITES = re.compile(
    r"Assign.*|(Resource)?Scatter(?!Nd$).*|LookupTable(Insert|Remove).*|.*CountUpTo"
)


class Running:
    def __init__(self, loaded: tf_load.Loaded, request: Load) -> None:
        self._loaded, self._request = loaded, request
        self._feeding = _feeding(loaded, request)
        self.ports = [feed.model for feed in self._feeding.feeds]
        self.notes: list[str] = []
        functions = tf_nodes.functions_of(loaded.graph)
        self._nodes = {node.name: node for node in loaded.graph.node}
        reached = {
            port.name: tf_nodes.with_bodies(tf_nodes.needed(self._nodes, [port.tensor]), functions)
            for port in loaded.outputs
        }
        self.stateful = any(_WRITES.fullmatch(n.op) for body in reached.values() for n in body)
        self._session = _start(loaded, request.source.path)
        self.flat, self._state = _flatten(loaded, self._session, self.ports)
        self._uses = tf_uses.uses_of(self.flat)
        self._random = [n for n, body in reached.items() if any(map(draws_random_numbers, body))]
        self._constant: list[str] = []
        if flat := self.flat:
            self._random = _random_outputs(flat) if self._random else []
            self._constant = [n for n, t in flat.outputs.items() if tf_nodes.owner(t) in flat.fixed]
        restart = self._restart if self.stateful else None
        exempt = [*self._random, *self._constant]
        self.series = Series(
            ENGINE, Path(request.scratch), self._run, restart, exempt, self._feeding
        )

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def add_calls(self) -> None:
        self.notes += calls.add(self.series, self._request, self._uses)
        first = self.series.data_of(self.series.folders[0])
        self.notes += [_about_empty_shape(name, first[name]) for name in self._loaded.unshaped]

    def model(self, layers: list[str]) -> Model:
        loaded, flat, folders = self._loaded, self.flat, self.series.folders
        first = load_arrays(folders[0] / INPUTS)
        outline, writes = None, []
        if flat and self._flat_gives_the_same(flat):
            outline = _outline(flat, self._uses, Path(self._request.scratch, "flat"))
            writers = {tf_nodes.owner(tensor) for tensor in state_in(flat.outputs).values()}
            writes = [node for node in outline.nodes if node.name in writers]
        ops = {p.name: self._nodes.get(tf_nodes.owner(p.tensor)) for p in self.ports}
        feeding, unsigned = self._feeding, self.ports if loaded.signature is None else []
        legacy = self._request.whole_object  # which reads `x:0` as what goes into x
        return Model(
            convertible=str(loaded.convertible),
            signature=loaded.signature,
            other_signatures=loaded.others,
            inputs=self.ports,
            outputs=loaded.outputs,
            samples=list(map(str, folders)),
            calls=self.series.calls,
            fed=[
                msgspec.structs.replace(port, shape=first[port.name].shape) for port in self.ports
            ],
            outline=outline,
            strings=_uses_strings(flat, self.ports + loaded.outputs),
            random=self._random,
            constant=self._constant,
            stateful=self.stateful,
            writes=writes,
            notes=self.notes,
            layers=layers,
            needs_shapes=self.ports != loaded.inputs,
            converter_names={
                port.name: tf_nodes.owner(port.tensor) if legacy else port.tensor
                for port in unsigned
            },
            inner_inputs={
                n: node.op for n, node in ops.items() if node and node.op != "Placeholder"
            },
            ir_inputs=[feed.ir for feed in feeding.feeds] if feeding.differs else None,
            raw=feeding.raw,
        )

    def _run(self, inputs: Arrays) -> Arrays:
        known = (port for port in self.ports if tf_nodes.owner(port.tensor) in self._nodes)
        outputs = {port.name: port.tensor for port in self._loaded.outputs}
        with tf_load.refusing_data():
            return fetch(self._session, outputs, {port.tensor: inputs[port.name] for port in known})

    def _restart(self) -> None:
        for operation, feeds in self._loaded.setup:
            self._session.run(operation, feeds)

    def _flat_gives_the_same(self, flat: Flat) -> bool:
        def run(inputs: Arrays) -> Arrays:
            with tf_load.refusing_data():
                return flat.run(inputs)

        return self.series.is_repeated_by(run, self._state, self._random)


def _feeding(loaded: tf_load.Loaded, request: Load) -> Feeding:
    """An old graph's empty shape is a scalar's only if nothing says otherwise."""

    def shaped(port: Port, shape: Shape | None) -> Port:
        return msgspec.structs.replace(port, shape=shape) if port.name in unshaped else port

    unshaped = loaded.unshaped
    ports = samples.with_shapes([shaped(port, None) for port in loaded.inputs], request.shapes)
    if not (request.data or request.ir_inputs):
        ports = [shaped(port, port.shape or ()) for port in ports]
    return Feeding.of(ports, request.ir_inputs, request.preparation, request.raw, not request.data)


def _about_empty_shape(name: str, values: Array) -> str:
    fix = "It was checked as one; --shape or --input gives it another shape."
    if values.ndim:
        fix = "The converter was told its shape here, and ovc needs that too, with its --input."
    return (
        f"{name} has an empty shape, which in a graph of that age means any shape, but which "
        f"OpenVINO takes for a scalar's. {fix}"
    )


def _start(loaded: tf_load.Loaded, path: str) -> Any:
    graph = tf_nodes.copy(loaded.graph)
    graph.node.extend(tf_freeze.readers(graph))
    try:
        session = tf_nodes.start(graph)
        for operation, feeds in loaded.setup:
            session.run(operation, feeds)
    except (tf.errors.OpError, ValueError) as error:
        tf_safety.explain_refusal(tf_load.gist(error))
        raise UsageError(
            f"TensorFlow cannot load {path}: {tf_load.gist(error)} "
            "It may be damaged or incomplete. Save or fetch it again."
        ) from None
    return session


def _flatten(
    loaded: tf_load.Loaded, session: Any, ports: Sequence[Port]
) -> tuple[Flat | None, Arrays]:
    try:
        flat, state = tf_freeze.freeze(loaded.graph, session, ports, loaded.outputs)
        flat.session  # noqa: B018 (importing it is what checks it)
    except LayercheckError:
        raise
    except Exception:  # the model can still be judged, though not measured or cut
        return None, {}
    return flat, state


def _outline(flat: Flat, uses: Uses, folder: Path) -> Outline:
    free = [t for name, t in flat.inputs.items() if name not in uses.limits and "mask" not in name]
    taking = tf_regions.taking_integers(flat.graph.node, flat.dtypes, free)
    nodes = [msgspec.structs.replace(n, ids=n.name in taking) for n in keep(flat, folder).nodes]
    return Outline(str(folder), nodes)


def _random_outputs(flat: Flat) -> list[str]:
    return [
        name
        for name, tensor in flat.outputs.items()
        for body in [tf_nodes.with_bodies(tf_nodes.needed(flat.nodes, [tensor]), flat.functions)]
        if any(map(draws_random_numbers, body))
    ]


def _uses_strings(flat: Flat | None, ports: Sequence[Port]) -> bool:
    inner = flat is not None and needs_tokenizers(flat.session.graph)
    return inner or any(port.dtype == "string" for port in ports)
