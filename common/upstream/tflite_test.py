"""One call of a TFLite layer test's `_test`: TFLite converts its graph, and gives the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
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
from common.testing.harness import OUTCOME, Harness, conclude
from common.testing.selection import op_of
from common.upstream.layer_test import RUNNING, faulty_test


@dataclass(frozen=True)
class TfliteCall:
    model: Any  # a GraphDef, unless the test has a file of its own
    produce: Callable[[], str]  # returns the file's path
    prepare: Callable[[Any], Any]
    allowed_ops: Sequence[str] | Sequence[Sequence[str]] | None  # a list, or several to choose from
    eps: float | None


def check(call: TfliteCall, cell: Cell, timeout: float) -> None:
    __tracebackhide__ = True
    item, run_cell = RUNNING.get()
    harness = Harness.of(item.config)
    variables.before_tensorflow()
    try:
        reference = _reference(item, call, cell)
    except InexpressibleError as error:
        pytest.skip(str(error))
    except Exception as error:
        verdict = faulty_test(item, error, "build")
    else:
        seconds = harness.settings.seconds(cell, timeout)
        item.stash[OUTCOME] = harness.pipeline.run(reference, cell, seconds)
        verdict = item.stash[OUTCOME].verdict
    conclude(item, verdict, run_cell)


def converted(model: Any, taken: Sequence[str] | None, made: Sequence[str] | None) -> bytes:
    """The file of the graph between these nodes."""
    # Imported here, so that a file that never builds a graph does not wait for TensorFlow.
    from common.engines.references import tf_to_tflite
    from common.upstream import graphs, inputs

    if not (taken and made):
        raise BuildError("name the graph's nodes in the test's `inputs` and `outputs`.")
    graph = graphs.load(graphs.definition(model))
    return tf_to_tflite.convert(
        graph, [*map(inputs.with_port, taken)], [*map(inputs.with_port, made)]
    )


def _reference(item: pytest.Item, call: TfliteCall, cell: Cell) -> Reference:
    from common.tflite.file import TfliteFile
    from common.tflite.reference import Answered
    from common.upstream import graphs, inputs

    content = Path(call.produce()).read_bytes()
    file = TfliteFile.read(content)
    _require_ops({op.builtin for op in file.all_operators()}, call)
    fed = inputs.feeds_of_file(file, call.prepare)
    answered = Answered.of(content, [fed])
    if cell.precision.quantised and not answered.is_quantised:
        raise InexpressibleError(f"its file holds floats, so it checks nothing in {cell.precision}")
    manifest = Manifest(
        id=item.nodeid,
        op=op_of(item.path),
        dtype=next(map(dtype_name, fed.values()), None),
        tensorflow=graphs.VERSION,
        tolerances={},
    )
    exact = answered.reference(manifest)
    if answered.is_quantised:
        return answered.in_steps(exact)
    tolerances = dict.fromkeys(exact.expected, Close(call.eps and float(call.eps)))
    return replace(exact, manifest=msgspec.structs.replace(exact.manifest, tolerances=tolerances))


def _require_ops(found: set[str], call: TfliteCall) -> None:
    """Otherwise the test would pass without checking the builtin that it is about."""
    from common.upstream import graphs

    allowed = call.allowed_ops
    if allowed is None:
        raise BuildError(f"list the file's builtins in the test's `allowed_ops`: {sorted(found)}.")
    is_one_list = all(isinstance(each, str) for each in allowed)
    choices: list[set[Any]] = [set(each) for each in ([allowed] if is_one_list else allowed)]
    if found in choices:
        return
    built = {node.op for node in graphs.definition(call.model).node} if call.model else set()
    for lost in (choice - found for choice in choices):
        if lost and set(map(twin_of, lost)) <= built:  # so the test is right, and the converter new
            raise InexpressibleError(
                f"TFLite's converter makes {', '.join(sorted(found)) or 'nothing'} of this "
                f"{', '.join(sorted(lost))}"
            )
    raise BuildError(f"TFLite's converter makes {sorted(found)}, but allowed_ops is {allowed}.")
