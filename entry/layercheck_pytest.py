"""Loads layercheck's plugin into a pytest run that holds op packages or OpenVINO's layer tests.

Every pytest run in the environment imports this module. To any other run it adds no option,
marker, fixture or import, so it uses nothing of `common`.
"""

import contextlib
import fnmatch
import glob
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

_ROOTS = ("ops", "patterns")
_OUR_FLAGS = {"--use_legacy_frontend", "--use_new_frontend", "--api_2"}  # they take no value
_OUR_IMPORT = re.compile(r"^\s*(from|import)\s+common\.(core|describe)\b", re.MULTILINE)
_BASE_IMPORT = re.compile(
    r"^\s*(from|import)\s+common\b.*\btf(2|lite)?_layer_test_class\b", re.MULTILINE
)
_ANY_IMPORT = re.compile(r"^\s*(?:from|import)\s+\.*([\w.]+)", re.MULTILINE)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    plugins = early_config.pluginmanager
    if plugins.has_plugin("layercheck") or plugins.is_blocked("layercheck"):
        return
    if any(_holds_ours(path, early_config) for path in _starts(early_config, parser, args)):
        plugins.import_plugin("layercheck")
        # pytest does not give a hook that is under way to a plugin that has just come.
        sys.modules["common.upstream.plugin"].pytest_load_initial_conftests(early_config)


def _starts(config: pytest.Config, parser: pytest.Parser, args: list[str]) -> list[Path]:
    """Where pytest will collect. So far it takes the value of a conftest's option for a path."""
    unknown = set(parser.parse_known_and_unknown_args(args)[1]) - _OUR_FLAGS
    given = config.known_args_namespace.file_or_dir
    names = [
        name.partition("::")[0]
        for before, name in zip(["", *args], args, strict=False)
        if name in given and (before not in unknown or "=" in before or ".py" in name)
    ]
    here = config.invocation_params.dir
    if not names and here == config.rootpath:
        patterns = config.getini("testpaths")
        names = [name for each in patterns for name in glob.glob(each, recursive=True)]  # noqa: PTH207
    return [(here / name).resolve() for name in names] or [here]


def _holds_ours(start: Path, config: pytest.Config) -> bool:
    for folder in (start, *start.parents):
        packages = folder.glob("*/") if folder.name in _ROOTS else [folder]
        if any(map(_is_package, packages)):
            return True
    return _is_layer_test(start) or any(
        _is_package(path.parent) if path.name == "BUILD.toml" else _is_layer_test(path)
        for path in _files_under(start, config)
    )


def _files_under(top: Path, config: pytest.Config) -> Iterator[Path]:
    """The test files and BUILD files that pytest would meet."""
    options, here = config.known_args_namespace, config.invocation_params.dir
    ignored = {(here / name).resolve() for name in options.ignore or ()}
    ignored_globs = [str(here / pattern) for pattern in options.ignore_glob or ()]
    wanted, passed_over = ["BUILD.toml", *config.getini("python_files")], ["__pycache__"]
    passed_over += config.getini("norecursedirs")
    seen = {top}
    for parent, folders, files in os.walk(top, followlinks=True):
        if _has_own_common(Path(parent)):  # ours would take its place, so it must be asked for
            folders.clear()
        for name in list(folders):
            folder = Path(parent, name)
            skip = _matches(folder, passed_over + ignored_globs) or _is_environment(folder)
            if skip or folder in ignored or folder.resolve() in seen:
                folders.remove(name)
            else:
                seen.add(folder.resolve())
        for file in (Path(parent, name) for name in files):
            if _matches(file, wanted) and not (file in ignored or _matches(file, ignored_globs)):
                yield file


def _matches(path: Path, patterns: list[str]) -> bool:
    """As in pytest, a pattern with a slash is for the end of the whole path."""
    return any(
        fnmatch.fnmatch(str(path), str(Path("*", pattern)))
        if "/" in pattern
        else fnmatch.fnmatch(path.name, pattern)
        for pattern in patterns
    )


def _is_environment(folder: Path) -> bool:
    return any(_exists(folder / name) for name in ("pyvenv.cfg", "conda-meta/history"))


def _has_own_common(folder: Path) -> bool:
    """Upstream's `common` is the one that ours stands in for, and both have this file."""
    if _exists(folder / "common/layer_test_class.py"):
        return False
    files = (name for _, _, names in os.walk(folder / "common") for name in names)
    return _exists(folder / "common.py") or any(name.endswith(".py") for name in files)


def _is_package(folder: Path) -> bool:
    """Other tools have a BUILD.toml too."""
    if not (_exists(folder / "BUILD.toml") and _exists(folder / "cases.py")):
        return False
    return _exists(folder / "builder.py") or bool(_OUR_IMPORT.search(_text(folder / "cases.py")))


def _is_layer_test(file: Path) -> bool:
    """It imports one of our base classes, or calls `_test` and imports a module that does."""
    text = _text(file) if file.suffix == ".py" else ""
    modules = _ANY_IMPORT.findall(text) if "._test(" in text else []
    others = (
        _text(Path(folder, f"{module.replace('.', '/')}.py"))
        for module in modules
        for folder in (str(file.parent), *sys.path)
    )
    return bool(_BASE_IMPORT.search(text)) or any(map(_BASE_IMPORT.search, others))


def _exists(file: Path) -> bool:
    return os.path.isfile(file)  # noqa: PTH113 (Path.is_file raises in a locked folder)


def _text(file: Path) -> str:
    with contextlib.suppress(OSError):
        if _exists(file):
            return file.read_text("utf-8-sig", errors="replace")
    return ""
