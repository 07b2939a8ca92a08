"""What --openvino names: a release, a wheel, or a folder of wheels."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import sys_tags
from packaging.utils import BuildTag, InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from common.core.errors import UsageError
from common.core.oldest import why_too_old

RELEASE = re.compile(r"v?(\d{4}\.\d+)(\.\d+)?((?:(?:a|b|rc|\.post|\.dev)\d+)*)", re.IGNORECASE)


@dataclass(frozen=True)
class Build:
    name: str  # safe as a folder's name
    openvino: str  # what to install
    tokenizers: str
    digest: str = ""  # of the wheels, which can be rebuilt under the same name

    @classmethod
    def parse(cls, typed: str) -> "Build":
        if release := RELEASE.fullmatch(typed.strip()):
            number = f"{release[1]}{release[2] or '.0'}"
            version = number + release[3].lower()
            require_supported(version)
            return cls(version, f"openvino=={version}", f"openvino-tokenizers=={number}.*")
        path = Path(os.path.expanduser(typed)).resolve()
        if not typed.strip() or not path.exists():
            raise UsageError(
                f"--openvino {typed!r} is neither a release number, such as 2026.5.1, nor a wheel "
                "or folder that exists."
            )
        candidates = sorted(path.glob("*.whl")) if path.is_dir() else [path]
        wheel = _only_wheel(candidates, "openvino")
        if wheel is None:
            raise UsageError(
                f"{path} has no openvino-*.whl for this Python and platform. "
                "Give --openvino the wheel that the build made, or its folder."
            )
        tokenizers = _only_wheel(candidates, "openvino-tokenizers")
        number = parse_wheel_filename(wheel.name)[1].base_version
        require_supported(number)
        place = hashlib.sha256(bytes(path)).hexdigest()[:8]
        content = hashlib.sha256(b"".join(w.read_bytes() for w in (wheel, tokenizers) if w))
        return cls(
            f"{number}-{place}",
            str(wheel),
            str(tokenizers or f"openvino-tokenizers=={number}.*"),
            content.hexdigest(),
        )


def require_supported(version: str, fix: str = "Name a newer one.") -> None:
    if why := why_too_old(version):
        raise UsageError(f"{why}. {fix}")


def fitting_wheels(paths: Iterable[Path], project: str) -> list[tuple[Version, BuildTag, Path]]:
    """The project's wheels for this Python and platform: by version, build number and path."""
    supported, fitting = set(sys_tags()), []
    for path in paths:
        with contextlib.suppress(InvalidWheelFilename):
            name, version, build, tags = parse_wheel_filename(path.name)
            if name == project and tags & supported:
                fitting.append((version, build, path))
    return sorted(fitting)


def _only_wheel(candidates: list[Path], project: str) -> Path | None:
    fitting = [path for *_, path in fitting_wheels(candidates, project)]
    if len(fitting) > 1:
        names = ", ".join(wheel.name for wheel in fitting)
        raise UsageError(f"{fitting[0].parent} has several builds: {names}. Leave or name one.")
    return fitting[0] if fitting else None
