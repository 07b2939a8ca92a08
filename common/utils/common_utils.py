"""Upstream's way to run the `ovc` converter from a test."""

import os
import subprocess
import sys
from collections.abc import Mapping


def generate_ir_ovc(
    input_model: str | os.PathLike[str], opts: Mapping[str, object]
) -> tuple[int, str, str]:
    options = [f"--{name}={value}" for name, value in opts.items()]
    command = [sys.executable, "-m", "openvino.tools.ovc", os.fspath(input_model), *options]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return done.returncode, done.stdout, done.stderr
