"""A session runs the OpenVINO that it installed, whatever the shell's variables point to."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from common.core.errors import MachineError
from common.sessions.together import announce

# Each search path, with what shows that one of its entries holds another build.
SEARCH_PATHS = {
    "PYTHONPATH": ("openvino/__init__.py", "openvino/runtime", "openvino_tokenizers/__init__.py"),
    "LD_LIBRARY_PATH": ("libopenvino*",),
    "DYLD_LIBRARY_PATH": ("libopenvino*",),
}
_FIND = """
import importlib.util, sys
sys.path[:] = filter(None, sys.path)
for spec in map(importlib.util.find_spec, ["openvino", "openvino_tokenizers"]):
    for place in spec and (spec.submodule_search_locations or [spec.origin]) or []:
        print("found", place)
"""


def without_other_builds() -> dict[str, str | None]:
    """The variables to change, after OpenVINO's setupvars.sh for one."""
    changed: dict[str, str | None] = {}
    for name, signs in SEARCH_PATHS.items():
        entries = os.environ.get(name, "").split(os.pathsep)
        others = [e for e in entries if e and any(any(Path(e).glob(sign)) for sign in signs)]
        if others:
            announce(f"Leaving {', '.join(others)} out of {name}: it holds another OpenVINO.")
            changed[name] = os.pathsep.join(e for e in entries if e not in others) or None
    return changed


def require(folder: Path, variables: Mapping[str, str | None]) -> None:
    """Asks the environment's own Python, since a start-up script can change its path too."""
    merged = {name: value for name, value in {**os.environ, **variables}.items() if value}
    command = [str(folder / "bin/python"), "-c", _FIND]
    said = subprocess.run(command, env=merged, capture_output=True, text=True, check=False).stdout
    places = [
        line.removeprefix("found ") for line in said.splitlines() if line.startswith("found ")
    ]
    places += [word for word in merged.get("LD_PRELOAD", "").split() if "libopenvino" in word]
    for place in places:
        if not Path(place).resolve().is_relative_to(folder.resolve()):
            raise MachineError(
                f"OpenVINO was installed in {folder}, but Python would run {place}. Unset "
                "PYTHONPATH and LD_PRELOAD; or, to check that build, run plain `layercheck test`."
            )
