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
    """Runs `layercheck fix` with these flags, and returns its IR as an `openvino.Model`.

    Raises RuntimeError, with the command's message, unless there is one IR and it is right.
    """
    import subprocess
    import tempfile

    import openvino as ov

    with tempfile.TemporaryDirectory() as scratch:
        xml = Path(scratch, "model.xml")
        arguments = [str(Path(path).absolute()), *flags, f"--to={xml}", f"--out={scratch}"]
        command = [sys.executable, __file__, "fix", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stdout or done.stderr)
        if Path(scratch, "model_front").exists():
            raise RuntimeError(f"{path} must be cut in two. `layercheck fix` writes both pieces.")
        if "openvino_tokenizers" in done.stdout:
            importlib.import_module("openvino_tokenizers")
        return ov.Core().read_model(xml.read_bytes(), xml.with_suffix(".bin").read_bytes())


def main() -> int:
    from common import cli
    from common.core.handover import NO_TELEMETRY

    os.environ.update(NO_TELEMETRY)
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
