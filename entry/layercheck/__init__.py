"""What `import layercheck` finds once layercheck is installed. It hands over to the real module.

That one lies beside `common`, `ops` and `patterns`. Other projects use those names too, so their
folder stays off the path until layercheck runs.
"""

import importlib.util
import sys
from pathlib import Path

_here = Path(__file__).resolve().parents[1]
_from_wheel = _here / "layercheck_home"
_home = _from_wheel if (_from_wheel / "common").is_dir() else _here.parent
_spec = importlib.util.spec_from_file_location(__name__, _home / "layercheck.py")
assert _spec is not None
assert _spec.loader is not None
sys.modules[__name__] = _real = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_real)
