"""The way in, for the `layercheck` command and for pytest.

OpenVINO's layer tests have a package called `common` too, and their users put it first on the
path. This module has a name of its own, so it can bind `common` to ours before anything imports it.
It also puts its folder last on the path. An installation does not: see entry/.
"""

import importlib.util
import os
import sys
from pathlib import Path
from typing import Any


def _bind_common() -> None:
    home = Path(__file__).resolve().parent
    if str(home) not in sys.path:
        sys.path.append(str(home))
    spec = importlib.util.spec_from_file_location("common", home / "common/__init__.py")
    assert spec is not None
    sys.modules.setdefault("common", importlib.util.module_from_spec(spec))


_bind_common()

pytest_plugins = ["common.plugin"]


def convert_model(path: str | os.PathLike[str], *flags: str) -> Any:
    """The `openvino.Model` that `layercheck fix` would write. docs/fix.md describes it."""
    from common.commands import fix

    return fix.convert_model(path, *flags)


def main() -> int:
    from common import cli
    from common.core.handover import NO_TELEMETRY

    os.environ.update(NO_TELEMETRY)
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
