"""The IRs that a check converted, kept beside its result. The result is what makes them ours."""

import itertools
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from common.engines.runner import PLAIN


def keep(made: Path, stem: Path, ours: Collection[str]) -> Path:
    """Under the first name with no file of the user's in the way. `ours` may be replaced."""
    if made.parent == stem.parent:
        return made
    name = stem.name + "-fp32" * (made.name == PLAIN)
    for ending in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
        xml = stem.with_name(f"{name}{ending}.xml")
        if xml.name in ours or not any(map(os.path.lexists, _files(xml))):
            break
    remove(xml)  # so that nothing is written through a link
    xml.parent.mkdir(parents=True, exist_ok=True)
    for source, copy in zip(_files(made), _files(xml), strict=True):
        shutil.copyfile(source, copy)
    return xml


def remove(xml: Path) -> None:
    for file in _files(xml):
        file.unlink(missing_ok=True)


def _files(xml: Path) -> tuple[Path, Path]:
    return xml, xml.with_suffix(".bin")
