"""What an op's folder could once hold. To ignore it would drop a bound or a search unnoticed."""

import re
from pathlib import Path

from common.core.errors import BuildError

_SUMS = re.compile(rb"^(def sums\(|from .* import .*\b(Sum|sums)\b)", re.MULTILINE)


def refuse_sums(folder: Path) -> None:
    path = folder / "checks.py"  # read as text, since its import of Sum would fail
    if path.is_file() and _SUMS.search(path.read_bytes()):
        raise BuildError(
            f"{path}: bounds are now measured, so delete `sums` and `Sum`. In cases.py, give Op "
            "`rounds=True`, or each Case `rounding=Rounding()`, from common.core.tolerance."
        )


def refuse_strategy(folder: Path) -> None:
    if (path := folder / "strategy.py").is_file():
        raise BuildError(
            f"{path}: `explore` now draws from the op's description, so delete this file. "
            "In cases.py, define OP = Op(...), as docs/adding-an-op.md shows."
        )
