"""Where packages live: single ops in ops/, and ops in company in patterns/, beside it."""

from pathlib import Path

OPS, PATTERNS = ROOTS = ("ops", "patterns")
ANSWERS = "answers.json"  # in a package; answers.py reads and writes it
INSTALL_ROOT = Path(__file__).parents[2]  # holds the shipped ops/ and patterns/


def roots(ops_folder: Path) -> tuple[Path, Path]:
    return ops_folder, ops_folder.with_name(PATTERNS)


def with_shipped(root: Path) -> list[Path]:
    """The shipped ops/ or patterns/, and then this one if it is a user's own."""
    shipped = INSTALL_ROOT / root.name
    return [root] if root.resolve() == shipped.resolve() else [shipped, root]


def package_folder(ops_folder: Path, name: str) -> Path:
    """A name is enough, since no pattern may have the name of an op's package."""
    op, pattern = (root / name for root in roots(ops_folder))
    return pattern if pattern.is_dir() and not op.is_dir() else op


def is_pattern(folder: Path) -> bool:
    return folder.parent.name == PATTERNS


def ops_folder_of(folder: Path) -> Path:
    return folder.parent.with_name(OPS) if is_pattern(folder) else folder.parent


def label(folder: Path) -> str:
    return f"//{PATTERNS if is_pattern(folder) else OPS}/{folder.name}"
