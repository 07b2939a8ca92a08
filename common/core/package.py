"""Loading the Python files of an op's folder."""

import importlib
import re
import sys
import traceback
import types
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from common.core import known
from common.core.case import Case
from common.core.compare import Explain
from common.core.errors import BuildError
from common.core.tensors import Arrays, Shape
from common.core.tolerance import Sum


def bind_ops(ops_folder: Path) -> None:
    """Makes `import ops.x` look in this folder, and not at the ops installed with layercheck."""
    if getattr(sys.modules.get("ops"), "__path__", None) != [str(ops_folder)]:
        for name in [name for name in sys.modules if name.startswith("ops.")]:
            del sys.modules[name]
        sys.modules["ops"] = types.ModuleType("ops")
        sys.modules["ops"].__path__ = [str(ops_folder)]


def load_name(folder: Path, module: str, name: str) -> Any:
    """One name from one of an op's files, with any fault in that file as a BuildError."""
    path = folder / f"{module}.py"
    if not path.is_file():
        raise BuildError(f"{path} is missing. docs/adding-an-op.md says what it holds.")
    bind_ops(folder.parent)
    # Python misses an edit that keeps a file's size and second, and would run the old bytecode.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return getattr(importlib.import_module(f"ops.{folder.name}.{module}"), name)
    except Exception as error:
        raise BuildError(blame(error, path)) from None
    finally:
        sys.dont_write_bytecode = before


def blame(error: BaseException, path: Path) -> str:
    """An exception in one line, placed at the last line of `path` that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    place = f"{path}:{lines[-1]}" if lines else str(path)
    return f"{place}: {type(error).__name__}: {error}"


@dataclass(frozen=True)
class Package:
    """An op's cases, checked, with the known failures that go with them."""

    folder: Path
    cases: list[Case]
    known_failures: list[known.KnownFailure]

    @classmethod
    def load(cls, folder: Path) -> "Package":
        listed, path = load_name(folder, "cases", "CASES"), folder / "cases.py"
        if not (isinstance(listed, list) and listed and all(isinstance(c, Case) for c in listed)):
            raise BuildError(f"{path}: CASES must be a list of one or more Case.")
        cases = [replace(case, op=folder.name) for case in listed]
        for case_id, count in Counter(case.id for case in cases).items():
            if count > 1:
                raise BuildError(f"{path}: {count} cases have the id {case_id}. Rename one.")
            if not re.fullmatch(r"[\w.-]{1,200}", case_id, re.ASCII):
                raise BuildError(
                    f"{path}: rename {case_id!r}. An id has at most 200 letters, digits and _.-"
                )
        if odd := [case for case in cases if case.tier not in ("precommit", "nightly")]:
            raise BuildError(f"{path}: the tier of {odd[0].id} must be precommit or nightly.")
        return cls(folder, cases, known.load(folder, [case.id for case in cases]))


def sums(folder: Path, operands: Arrays, attrs: Mapping[str, Any], exact: bool) -> dict[str, Sum]:
    """The outputs that the op's checks.py allows to round. All others are exact."""
    find = _optional_check(folder, "sums")
    found: dict[str, Sum] = find(**operands, **attrs) if find else {}
    return {name: Sum(0, 0 * s.magnitude) for name, s in found.items()} if exact else found


def explainer(folder: Path, case: Case, seed: int) -> Explain:
    """Finds the operand data behind an output element, as the op's checks.py defines it."""

    def explain(output: str, index: Shape) -> Arrays:
        operands, sources = case.arrays(seed), _optional_check(folder, "sources")
        if sources is None:
            return operands
        found: Arrays = sources(output.removesuffix(":0"), index, **operands, **case.attrs)
        return found

    return explain


def _optional_check(folder: Path, name: str) -> Any:
    present = (folder / "checks.py").is_file()
    return load_name(folder, "checks", "__dict__").get(name) if present else None
