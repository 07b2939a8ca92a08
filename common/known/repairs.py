"""The repairs that a package has, which its entries may name."""

import ast
import functools
from pathlib import Path

from common.core.loading import blaming

FILE_NAME = "repairs.py"
TFLITE_FILE_NAME = "tflite_repairs.py"  # each of its functions is named after the op that it builds


@functools.cache
def repairs_in(folder: Path, file: str = FILE_NAME) -> dict[str, str]:
    """Each repair's name and docstring. The file is not run, since it imports an engine."""
    path = folder / file
    with blaming(path):
        statements = ast.parse(path.read_bytes()).body if path.is_file() else []
    return {
        each.name: " ".join((ast.get_docstring(each) or "Replaced.").split())
        for each in statements
        if isinstance(each, ast.FunctionDef) and not each.name.startswith("_")
    }
