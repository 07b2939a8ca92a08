"""How often `layercheck bench --compare` raises a false alarm, and how often it misses a true one.

alarms.py [BENCH ARGUMENT...]   ten comparisons of the build with itself, ten with a slowed one
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Makes each of OpenVINO's inferences really take 1.3 times as long.
SLOWDOWN = """
import sys, time
if "pytest" in sys.orig_argv:
    import openvino
    infer = openvino.InferRequest.infer
    def slowed(*arguments, **options):
        started = time.perf_counter()
        result = infer(*arguments, **options)
        until = started + 1.3 * (time.perf_counter() - started)
        while time.perf_counter() < until:
            pass
        return result
    openvino.InferRequest.infer = slowed
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "sitecustomize.py").write_text(SLOWDOWN)

        def bench(*flags: str, **variables: str) -> subprocess.CompletedProcess[str]:
            command = [f"{Path(sys.executable).parent}/layercheck", "bench", *sys.argv[1:], *flags]
            return subprocess.run(
                command, cwd=scratch, env=os.environ | variables, capture_output=True, text=True
            )

        bench("--save", "base").check_returncode()
        for number in range(1, 11):
            for kind, variables in (("same", {}), ("slowed", {"PYTHONPATH": scratch})):
                done = bench("--compare", "base", **variables)
                blamed, unsure, compared = map(
                    done.stdout.count, ("REGRESSION", "unsure", "× time")
                )
                counts = f"of {compared} workloads, {blamed} blamed and {unsure} unsure"
                print(f"{number} {kind}: exit {done.returncode}; {counts}", flush=True)


if __name__ == "__main__":
    main()
