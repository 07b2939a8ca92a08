"""All that a target depends on beside the harness: its files, its deps, and what they import."""

import functools
import os
import re
import site
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from common.core import layout
from common.core.layout import INSTALL_ROOT
from common.targets.workspace import KNOWN_FAILURES, Target, intact_test_target

# What tools leave behind. Any other name that starts with a dot may be data.
_LITTER = re.compile(
    r"__pycache__|.*(\.pyc|~)|\.#.*|\..*\.sw[a-p]|\.(pytest|mypy|ruff|import_linter)_cache"
    r"|\.(git|hypothesis|benchmarks|ipynb_checkpoints|DS_Store)"
)
# Parsing every op would take a cached run several times as long. A match too many costs nothing,
# and undeclared.py refuses an import that this misses.
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*|[^\n;]*)", re.MULTILINE
)
_SAME_AS = re.compile(rb"""same_as["']?\s*=\s*["']+(?:(\w+)/)?""")  # whose entry gives the cause
_NEVER_FOLLOWED = sys.stdlib_module_names | {
    *("tensorflow", "numpy", "ml_dtypes", "openvino", "ai_edge_litert"),  # in the keys already
    *("hypothesis", "pytest"),  # and these have no part in a reference
}


@dataclass
class Inputs:
    # Files and folders, which need not exist, each with whether its Markdown counts.
    roots: dict[Path, bool] = field(default_factory=dict)
    files: dict[Path, str] = field(default_factory=dict)  # each with a name that a move keeps
    harness_modules: set[str] = field(default_factory=set)
    imports_packages: bool = False  # installed ones, other than the engines
    reads_environment: bool = False

    def include(self, path: Path) -> bool:
        """Whether a change to this file or folder, which need not exist, is a change to them."""
        return any(covers(root, path, docs=docs) for root, docs in self.roots.items()) or (
            path in self._linked
        )

    @functools.cached_property
    def _linked(self) -> set[Path]:
        return {file.resolve() for file in self.files}


def of(target: Target) -> Inputs:
    inputs, ops_folder = Inputs(), layout.ops_folder_of(target.folder)
    pending = [(target.folder, False), *((dep, True) for dep in target.deps)]
    while pending:
        root, docs = pending.pop()
        if root in inputs.roots and inputs.roots[root] >= docs:
            continue
        inputs.roots[root] = docs
        is_other_package = root != target.folder and (root / "BUILD.toml").is_file()
        if is_other_package and (other := intact_test_target(root)):
            pending += [(dep, True) for dep in other.deps]
        for file in source_files(root, docs=docs):
            inputs.files[file] = str(file)[len(str(root.parent)) :]
            if file.suffix == ".py" and file.is_file():
                pending += [(found, False) for found in _follow(file, ops_folder, inputs)]
    return inputs


def others_failures(target: Target) -> list[Path]:
    """The entries, predicates and repairs outside the package that its cases are judged by."""
    ops_folder = layout.ops_folder_of(target.folder)
    if layout.is_pattern(target.folder):
        return _all_failures(ops_folder)
    files = [home / KNOWN_FAILURES for home in layout.with_shipped(target.folder.parent)]
    texts = (f.read_bytes() for f in (target.folder / KNOWN_FAILURES, *files) if f.is_file())
    packages = sorted({os.fsdecode(name) for text in texts for name in _SAME_AS.findall(text)})
    homes = [home for root in layout.roots(ops_folder) for home in layout.with_shipped(root)]
    return files + [home / package / KNOWN_FAILURES for home in homes for package in packages]


@functools.cache
def _all_failures(ops_folder: Path) -> list[Path]:
    roots = [home for root in layout.roots(ops_folder) for home in layout.with_shipped(root)]
    folders = [folder for root in roots for folder in (root, *sorted(root.glob("*/")))]
    files = [folder / KNOWN_FAILURES for folder in folders]
    asking = (file.parent for file in files if file.is_file() and b"satisfies" in file.read_bytes())
    predicates = [code for folder in asking for code in sorted(folder.glob("*.py"))]
    return files + predicates + [folder / "repairs.py" for folder in folders]


def harness_files(modules: set[str]) -> set[Path]:
    """The files of these modules of `common`, and of those that they import in turn."""
    found: set[Path] = set()
    pending = [file for module in modules for file in _harness_module(module)]
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += _harness_imports(file)
    return found


def covers(root: Path, path: Path, *, docs: bool = False) -> bool:
    """On plain text, since --changed-since asks this of every target for every changed file."""
    top, name = f"{root}/", f"{path}/"
    if name.startswith(top) and name != top:
        litter = any(map(_LITTER.fullmatch, name[len(top) :].split("/")))
        return not litter and (docs or not name.endswith(".md/"))
    return top.startswith(name)


def source_files(root: Path, *, docs: bool = False) -> Iterator[Path]:
    if root.is_file():
        yield root
    for parent, folders, files in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        for name in sorted(files):
            if not _LITTER.fullmatch(name) and (docs or not name.endswith(".md")):
                yield Path(parent, name)


@functools.cache
def installed_folders() -> tuple[str, ...]:
    """Where Python itself and the installed packages are, each with a closing slash."""
    folders = [str(Path(os.__file__).parent), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(f"{folder}/" for folder in folders)


def _follow(file: Path, ops_folder: Path, inputs: Inputs) -> Iterator[Path]:
    """Where the file's imports may lead. Notes in `inputs` what else the file reaches for."""
    code = file.read_text(errors="replace")
    inputs.reads_environment |= any(word in code for word in ("environ", "getenv", "expandvars"))
    if "import_module" in code or "__import__" in code:  # the name may be that of any op
        yield ops_folder
    for module in _imported(code):
        top, _, rest = module.partition(".")
        if top == "common":
            inputs.harness_modules.add(module)
        elif top == "ops":
            yield from _places(ops_folder, rest)
        elif not top:
            levels = len(module) - len(module.lstrip("."))
            yield from _places(file.parents[min(levels, len(file.parents)) - 1], module[levels:])
        elif top not in _NEVER_FOLLOWED:
            inputs.imports_packages = True
            searched = [p for p in sys.path if p and not f"{p}/".startswith(installed_folders())]
            for folder in {ops_folder.parent, file.parent, *map(Path, searched)}:
                yield from _places(folder, top)


def _places(folder: Path, module: str) -> list[Path]:
    """A package counts whole, with its data."""
    top = module.partition(".")[0]
    return [folder / top, folder / f"{top}.py"] if top else []


def _imported(code: str) -> Iterator[str]:
    """`from a import b` gives `a.b`, since b may be a module."""
    for package, names in _IMPORT.findall(code.replace("\\\n", " ")):
        prefix = package if package.endswith(".") or not package else f"{package}."
        for name in re.sub(r"#.*|\(", "", names).split(","):
            if words := name.split():
                yield prefix + words[0]


@functools.cache
def _harness_module(module: str) -> list[Path]:
    parts = module.split(".")
    places = [INSTALL_ROOT.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    files = [file for place in places for file in (place / "__init__.py", Path(f"{place}.py"))]
    return [file for file in files if file.is_file()]


@functools.cache
def _harness_imports(file: Path) -> list[Path]:
    modules = [name for name in _imported(file.read_text()) if name.startswith("common.")]
    return [imported for module in modules for imported in _harness_module(module)]
