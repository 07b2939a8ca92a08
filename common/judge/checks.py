"""The functions that an op's checks.py may define. Most take operands and attributes by name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.loading import blaming, optional_name
from common.core.prediction import Prediction
from common.core.reference import Reference
from common.core.tensors import Arrays, Shape, as_tensor, join_runs, split_name, split_runs
from common.judge.compare import Explain, Promised


def defines(folder: Path, function: str) -> bool:
    return optional_name(folder, "checks", function) is not None


def satisfies(folder: Path, name: str, node: Facts) -> bool:
    """Asks the predicate that a known failure's `when` names."""
    if not (predicate := optional_name(folder, "checks", name)):
        raise BuildError(f"A `when` asks for {name}(node). Define it in {folder / 'checks.py'}.")
    with blaming(folder / "checks.py"):
        return bool(predicate(node))


def explainer(folder: Path, reference: Reference) -> Explain:
    """`sources` finds the operand data behind one element of an output."""

    def explain(output: str, index: Shape) -> Arrays:
        tensor, run = split_name(output)
        given = reference.operands(run) | reference.manifest.attrs
        return _call(folder, "sources", [tensor.removesuffix(":0"), index], given)

    return explain


def promised(folder: Path, reference: Reference) -> Promised:
    """`promised` turns outputs that TensorFlow leaves open into what it does promise of them."""

    def of_one_run(number: int, outputs: Arrays) -> Arrays:
        named = {name.removesuffix(":0"): array for name, array in outputs.items()}
        given = reference.operands(number) | reference.manifest.attrs
        return _as_outputs(_call(folder, "promised", [named], given))

    return lambda outputs: join_runs(
        [of_one_run(number, run) for number, run in enumerate(split_runs(outputs), 1)]
    )


def predictions(
    folder: Path, runs: list[Arrays], attrs: Mapping[str, Any]
) -> dict[str, Prediction]:
    """`predictions` gives, by name, the wrong outputs that a known cause would lead to."""
    found = [_call(folder, "predictions", [], {**run, **attrs}) for run in runs]
    return {name: _of_all_runs([run[name] for run in found]) for name in found[0]}


def floors(folder: Path, runs: list[Arrays], attrs: Mapping[str, Any]) -> Arrays:
    """`floors` gives each element's error in f32 from rounding a number that is no operand."""
    return join_runs([_as_outputs(_call(folder, "floors", [], {**run, **attrs})) for run in runs])


def _of_all_runs(given: list[Prediction | Arrays]) -> Prediction:
    """A run that has fewer forms than another repeats its last."""
    runs = [run if isinstance(run, Prediction) else Prediction([run]) for run in given]
    forms = [
        join_runs([_as_outputs(run.forms[: number + 1][-1]) for run in runs])
        for number in range(max(len(run.forms) for run in runs))
    ]
    return Prediction(forms, join_runs([_as_outputs(run.slack) for run in runs]))


def _call(folder: Path, name: str, first: list[Any], given: Mapping[str, Any]) -> dict[str, Any]:
    function = optional_name(folder, "checks", name)
    with blaming(folder / "checks.py"):
        return dict(function(*first, **given)) if function else {}


def _as_outputs(named: Mapping[str, object]) -> Arrays:
    return {f"{name}:0": as_tensor(value) for name, value in named.items()}
