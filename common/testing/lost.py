"""Finding tests that a file defines and pytest would pass over."""

import ast
import inspect
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import pytest

from common.core.errors import BuildError, LayerTestWarning


class _Uncollected(pytest.Collector):
    """Fails to collect, whatever is selected, and leaves the file's other tests to run."""

    def __init__(self, *, message: str, **node: Any) -> None:
        super().__init__(**node)
        self._message = message

    def collect(self) -> list[pytest.Item]:
        raise self.CollectError(self._message) from BuildError(self._message)


def in_op_file(module: pytest.Module, collected: Sequence[object]) -> list[pytest.Collector]:
    """Errors, since a warning would be gone once the target is cached."""
    problems = [*_uncollectable(module), *_misnamed(module), *_hidden(module)]
    if not (collected or problems):
        problems.append(f"{module.path} ran no test. Name its functions test_..., or remove it.")
    return _faults(module, problems)


def in_upstream_file(module: pytest.Module, strict: bool) -> list[pytest.Collector]:
    """Upstream has hidden classes, so those only warn. Plain pytest would stop at any error."""
    problems = list(_uncollectable(module))
    for text in [*_misnamed(module), *_hidden(module), *([] if strict else problems)]:
        warnings.warn(LayerTestWarning(text), stacklevel=1)
    return _faults(module, problems if strict else [])


def _faults(module: pytest.Module, problems: list[str]) -> list[pytest.Collector]:
    fault = _Uncollected.from_parent(module, name="uncollected", message=" ".join(problems))
    return [fault] if problems else []


def _uncollectable(module: pytest.Module) -> Iterator[str]:
    for name, cls in _test_classes(module):
        constructors = [key for key in ("__init__", "__new__") if _overrides(cls, key)]
        if module.istestclass(cls, name) and constructors:
            yield (
                f"{module.path.name}: pytest cannot collect class {name}, which has "
                f"{constructors[0]}, so its tests never run. Use setup_method."
            )


def _misnamed(module: pytest.Module) -> Iterator[str]:
    for name, cls in _test_classes(module):
        if not (module.istestclass(cls, name) or cls.__subclasses__()):
            yield (
                f"{module.path.name}: the tests of class {name} never run. "
                "Its name must start with Test, and it must not be abstract."
            )


def _hidden(module: pytest.Module) -> Iterator[str]:
    tree = ast.parse(module.path.read_bytes())
    for body in [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]:
        lines: dict[str, int] = {}
        for node in body:
            if isinstance(node, ast.ClassDef):
                name = f"class {node.name}"
            elif isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                name = node.name
            else:
                continue
            if name in lines:
                yield (
                    f"{module.path.name}:{node.lineno}: {name} hides the one at line "
                    f"{lines[name]}, whose tests never run. Rename one of them."
                )
            lines[name] = node.lineno


def _test_classes(module: pytest.Module) -> Iterator[tuple[str, type]]:
    """pytest takes a unittest.TestCase whatever its name and constructor."""
    for name, value in vars(module.obj).items():
        own = inspect.isclass(value) and value.__module__ == module.obj.__name__
        if own and not hasattr(value, "setUp"):
            tests = [key for key in dir(value) if module.funcnamefilter(key)]
            if any(callable(getattr(value, key)) for key in tests):
                yield name, value


def _overrides(cls: type, method: str) -> bool:
    return getattr(cls, method) is not getattr(object, method)
