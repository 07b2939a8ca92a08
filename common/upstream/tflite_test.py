"""One call of a TFLite layer test's `_test`: TFLite converts its graph, and gives the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, InexpressibleError
from common.core.reference import Manifest, Reference
from common.core.tensors import dtype_name
from common.core.tolerance import Close
from common.known.builtins import twin_of
from common.testing import variables
from common.testing.harness import Harness, conclude
from common.testing.selection import op_of
from common.upstream.layer_test import RUNNING, LayerCall, faulty_test, settle


@dataclass(frozen=True)
class Conversion:
    """The nodes that the file lies between, and the builtins that it must hold."""

    inputs: Sequence[str] | None
    outputs: Sequence[str] | None
    allowed_ops: Sequence[str] | Sequence[Sequence[str]] | None  # a list, or several to choose from


def check(
    question: LayerCall, conversion: Conversion, prepare: Callable[[Any], Any], cell: Cell,
    timeout: float,
) -> None:  # fmt: skip
    __tracebackhide__ = True
    item, run_cell = RUNNING.get()
    harness = Harness.of(item.config)
    if cell.precision.quantised:
        pytest.skip(f"its file holds floats, so there is nothing to check in {cell.precision}")
    variables.before_tensorflow()
    try:
        reference = _reference(item, question, conversion, prepare)
    except InexpressibleError as error:
        pytest.skip(str(error))
    except Exception as error:
        verdict = faulty_test(item, error, "build")
    else:
        seconds = harness.settings.seconds(cell, timeout)
        verdict = settle(item, harness.pipeline.run(reference, cell, seconds), question)
    conclude(item, verdict, run_cell)


def _reference(
    item: pytest.Item, question: LayerCall, conversion: Conversion, prepare: Callable[[Any], Any]
) -> Reference:
    from common.engines.references import tf_to_tflite
    from common.tflite.file import TfliteFile
    from common.tflite.reference import Answered
    from common.upstream import graphs, inputs

    if not (conversion.inputs and conversion.outputs):
        raise BuildError("name the graph's nodes in the test's `inputs` and `outputs`.")
    graph = graphs.load(graphs.definition(question.model))
    taken, made = ([*map(inputs.with_port, x)] for x in (conversion.inputs, conversion.outputs))
    content = tf_to_tflite.convert(graph, taken, made)
    found = {op.builtin for op in TfliteFile.read(content).all_operators()}
    _require_ops(found, conversion, graph)
    fed = inputs.feeds(graph, prepare, taken, None)
    manifest = Manifest(
        id=item.nodeid,
        op=op_of(item.path),
        dtype=next(map(dtype_name, fed.values()), None),
        tensorflow=graphs.VERSION,
        tolerances={},
    )
    exact = Answered.of(content, [fed]).reference(manifest)
    tolerances = dict.fromkeys(exact.expected, Close(question.eps and float(question.eps)))
    return replace(exact, manifest=msgspec.structs.replace(exact.manifest, tolerances=tolerances))


def _require_ops(found: set[str], conversion: Conversion, graph: Any) -> None:
    """Otherwise the test would pass without checking the builtin that it is about."""
    allowed = conversion.allowed_ops
    if allowed is None:
        raise BuildError(f"list the file's builtins in the test's `allowed_ops`: {sorted(found)}.")
    is_one_list = all(isinstance(each, str) for each in allowed)
    choices: list[set[Any]] = [set(each) for each in ([allowed] if is_one_list else allowed)]
    if found in choices:
        return
    built = {op.type for op in graph.get_operations()}
    for lost in (choice - found for choice in choices):
        if lost and set(map(twin_of, lost)) <= built:  # so the test is right, and the converter new
            raise InexpressibleError(
                f"TFLite's converter makes {', '.join(sorted(found)) or 'nothing'} of this "
                f"{', '.join(sorted(lost))}"
            )
    raise BuildError(f"TFLite's converter makes {sorted(found)}, but allowed_ops is {allowed}.")
