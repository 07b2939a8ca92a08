"""Checks that each steady witness's short script runs, and fails in the way that is recorded.

    layercheck test -k witness --save-known
    python tests/short_scripts.py out/cpu-fp32-new [MORE CELL FOLDERS...]

A witness that is in several cells is checked in the first. The engines are imported once, and each
script runs in a fork.
"""

import ast
import json
import os
import re
import resource
import signal
import sys
import tempfile
from pathlib import Path

os.environ.update(CI="true", TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")

import layercheck  # noqa: F401 (makes `common` importable)
import numpy as np
import openvino  # noqa: F401
import tensorflow  # noqa: F401

from common.core.files import read_json
from common.core.reference import Reference
from common.core.results import Results
from common.core.tensors import as_tensor, is_float
from common.engines.serve import summarise
from common.known.entries import load_all
from common.known.literal import plain
from common.reports.failure_folder import reported
from common.reports.short_script import FILE_NAME
from common.targets.workspace import find_ops_folder

SECONDS = 300  # for one script


def main(cell_folders):
    entries = load_all(find_ops_folder())
    witnesses = {}
    for cell in map(Path, cell_folders):
        for verdict in read_json(cell / "results.json", Results).cases:
            if verdict.example and verdict.status == "known" and verdict.folder:
                witnesses.setdefault(verdict.id, (cell / verdict.folder, verdict))
    lengths, wrong = [], 0
    for folder, verdict in witnesses.values():
        causes = {(cause.name, cause.cause) for cause in verdict.causes}
        own = [
            e for e in entries if e.name == verdict.example.entry and (e.name, e.cause) in causes
        ]
        if not own or own[0].unpredictable:
            continue
        script = folder / FILE_NAME
        lengths.append(len(script.read_text().splitlines()) if script.exists() else 0)
        if problem := check(folder, own[0], reported(verdict)[0]):
            print(f"{script}: {problem}", flush=True)
            wrong += 1
    if not lengths:
        sys.exit("These results have no saved witness. Make them with -k witness --save-known.")
    print(f"{len(lengths) - wrong} of {len(lengths)} scripts fail as recorded.", end=" ")
    print(f"Their median is {np.median(lengths):.0f} lines, and the longest has {max(lengths)}.")
    return bool(wrong)


def check(folder, entry, finding):
    """What is wrong with the folder's script, if anything."""
    if not (folder / FILE_NAME).exists():
        return "there is none"
    with tempfile.TemporaryDirectory() as scratch:
        if not (child := os.fork()):
            try:
                run(folder.resolve(), Path(scratch))
            finally:
                os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        printed = Path(scratch, "printed").read_text(errors="replace")
        if code:
            said = re.search("Fatal Python error|Timeout", printed)
            expected = {"crash", "timeout"} & set(entry.excused_checks)
            return None if said and expected else f"it ends with code {code}: {printed[-300:]}"
        error, doubt = json.loads(Path(scratch, "ending").read_text())
    if error is None:
        return "it passes"
    if doubt:
        return f"{doubt}: {error[:300]}"
    if "that has no data" in finding.message:  # our words; the script is refused by OpenVINO
        same = re.search("Port for tensor name .* was not found", error)
    elif finding.stage != "compare":
        same = re.search(entry.error, error) or finding.message.endswith(error[-60:])
    elif finding.check == "missing":
        same = re.fullmatch("AssertionError: .* is missing", error)
    else:
        same = re.fullmatch(f"AssertionError: .*: wrong ({'|'.join(entry.excused_checks)})", error)
    return None if same else f"it fails in another way: {error[:300]}"


def run(folder, scratch):
    """In the fork. Leaves what the script printed, its error, and any doubt about its checks."""
    signal.alarm(SECONDS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    tempfile.tempdir = str(scratch)
    printed = os.open(scratch / "printed", os.O_WRONLY | os.O_CREAT)
    os.dup2(printed, 1), os.dup2(printed, 2)
    code, names, error = ast.parse((folder / FILE_NAME).read_text()), {}, None
    try:
        exec(compile(code, FILE_NAME, "exec"), names)
    except (Exception, SystemExit) as raised:
        error = summarise(raised)
    (scratch / "ending").write_text(json.dumps([error, doubt_about(code, names, folder)]))


def doubt_about(code, names, folder):
    """The script must build the stored graph, and must pass on TensorFlow's own answer."""
    if "want" not in names:
        return "TensorFlow gives no answer"
    several = isinstance(names["want"], list)
    wanted = [plain(as_tensor(x)) for x in (names["want"] if several else [names["want"]])]
    reference = Reference.load(folder)
    outputs = reference.expected
    stored = list(map(plain, outputs.values()))
    if reference.manifest.promised_by and len(stored) == 1:
        wanted = stored  # as with random draws, it may be another answer, and must pass too
    elif not all(any(same(want, expected) for expected in stored) for want in wanted):
        return "TensorFlow's answer is not the stored one"
    by_name = isinstance(names.get("got"), dict)  # as where an output is missing
    names["got"] = outputs if by_name else wanted if several else wanted[0]
    assertions = ast.Module([line for line in code.body if isinstance(line, ast.Assert)], [])
    try:
        exec(compile(assertions, FILE_NAME, "exec"), names)
    except Exception as error:
        return f"it would fail on the right answer too, with {error!r}"
    return None


def same(a, b):
    return a.shape == b.shape and np.array_equal(a, b, equal_nan=is_float(a) and is_float(b))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
