"""Times `layercheck model` on EfficientNetB0, beside a plain script that runs it on both engines.

Usage: python benchmarks/model.py [--rounds N] [--model FOLDER]. It takes about three minutes.
Memory is the peak of the proportional set size, summed over all the processes.
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

MODELS = Path(__file__).parents[1] / "tests/models"
PLAIN = """
import sys
import numpy as np, openvino as ov, tensorflow as tf

loaded = tf.saved_model.load(sys.argv[1])
signature = loaded.signatures["serving_default"]
specs, rng = signature.structured_input_signature[1], np.random.default_rng(0)
inputs = {n: rng.standard_normal([d or 1 for d in s.shape], "float32") for n, s in specs.items()}
expected = signature(**inputs)
settings = {"INFERENCE_PRECISION_HINT": "f32"}
actual = ov.Core().compile_model(ov.convert_model(sys.argv[1]), "CPU", settings)(inputs)
pairs = [(actual[name], value) for name, value in expected.items()]
sys.exit(0 if all(a.shape == b.shape and np.allclose(a, b, atol=1e-4) for a, b in pairs) else 3)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str], code: int = 0, **variables: str) -> Cost:
    environment = {**os.environ, "CI": "true", **variables}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                process.wait(0.25)
        if process.returncode != code:
            log.seek(0)
            sys.exit(f"{command[:3]} exited {process.returncode}:\n{log.read().decode()}")
    return Cost(time.monotonic() - started, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest of these counts")
    parser.add_argument("--model", help="another SavedModel, with float inputs and one Softmax")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = args.model or f"{scratch}/efficientnet"
        if not args.model:
            measure([sys.executable, str(MODELS / "zoo.py"), scratch, "0", "efficientnet"])
        check = [
            str(Path(sys.executable).with_name("layercheck")),
            "model",
            model,
            "--out",
            scratch,
        ]
        rounds = [
            (measure([sys.executable, "-c", PLAIN, model]), measure(check))
            for _ in range(args.rounds)
        ]
        # The last node is the slowest to find: every piece before it is large, and is right.
        search = measure(check, 3, PYTHONPATH=str(MODELS), OV_MODEL_FAULTS="Softmax")
        culprits = json.loads(Path(scratch, "cpu-fp32-new/model.json").read_bytes())["culprits"]
    if [culprit["ops"] for culprit in culprits] != [["Softmax"]]:
        sys.exit(f"The search did not name the planted fault: {culprits}")
    plain, right = (min(costs, key=lambda c: c.seconds) for costs in zip(*rounds, strict=True))
    for name, cost in [("plain script", plain), ("right model", right), ("one culprit", search)]:
        print(
            f"{name:13}{cost.seconds:6.1f} s {cost.seconds / plain.seconds:5.2f}×"
            f"{cost.megabytes:8.0f} MB {cost.megabytes / plain.megabytes:5.2f}×"
        )


if __name__ == "__main__":
    main()
