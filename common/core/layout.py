"""Where packages live: single ops in ops/, and ops in company in patterns/, beside it."""

from pathlib import Path

OPS, PATTERNS = ROOTS = ("ops", "patterns")
ANSWERS = "answers.json"  # in a package; answers.py reads and writes it
INSTALL_ROOT = Path(__file__).parents[2]  # holds the shipped ops/ and patterns/
FROM_WHEEL = INSTALL_ROOT.name == "layercheck_home"  # and not in a checkout


def roots(ops_folder: Path) -> tuple[Path, Path]:
    return ops_folder, ops_folder.with_name(PATTERNS)


def with_shipped(root: Path) -> list[Path]:
    """The shipped ops/ or patterns/, and then this one if it is a user's own."""
    shipped = INSTALL_ROOT / root.name
    return [root] if root.resolve() == shipped.resolve() else [shipped, root]


def package_folder(ops_folder: Path, name: str) -> Path:
    """A name is enough, since no pattern may have the name of an op's package.

    A user's package replaces the shipped one of its name.
    """
    places = [root / name for home in with_shipped(ops_folder)[::-1] for root in roots(home)]
    return next(filter(Path.is_dir, places), places[0])


def is_pattern(folder: Path) -> bool:
    return folder.parent.name == PATTERNS


def ops_folder_of(folder: Path) -> Path:
    return folder.parent.with_name(OPS) if is_pattern(folder) else folder.parent


def label(folder: Path) -> str:
    return f"//{PATTERNS if is_pattern(folder) else OPS}/{folder.name}"
