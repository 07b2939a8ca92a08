"""What the page needs in order to answer for any of TensorFlow's ops, whether or not it ran."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from common.core import layout
from common.core.files import SCHEMA, read_toml
from common.core.results import Results
from common.known import builtins, signatures
from common.reports.defects import is_pattern
from common.targets.not_covered import read_not_covered
from common.targets.workspace import covered_ops

SHIPPED = layout.INSTALL_ROOT / layout.OPS


class _FunctionsFile(msgspec.Struct, forbid_unknown_fields=True):
    functions: dict[str, str]  # each one's ops, with spaces between them
    schema: int = SCHEMA


@dataclass(frozen=True)
class OpNames:
    packages: dict[str, list[str]]  # for every op, those that test it
    functions: dict[
        str, list[str]
    ]  # the ops of the functions and builtins that are named otherwise
    gaps: dict[str, str]  # why an op that OpenVINO translates has no package
    release: str  # it translates no other op


def gather(ops_folder: Path, runs: Sequence[Results]) -> OpNames:
    homes = layout.with_shipped(ops_folder)
    packages = defaultdict(set, {op: set[str]() for op in signatures.of_ops()})
    for op, names in (item for home in homes for item in covered_ops(home).items()):
        packages[op].update(names)
    for name, subject in (item for run in runs for item in run.subjects.items()):
        for op in () if is_pattern(subject) else subject.ops:
            packages[op].add(name)
    functions = read_toml(SHIPPED / "functions.toml", _FunctionsFile).functions
    functions |= {
        name: op for builtin, op in builtins.TWINS.items() for name in (builtin, builtin.lower())
    }
    left_out = read_not_covered(SHIPPED)
    return OpNames(
        {op: sorted(names) for op, names in packages.items()},
        {name: listed.split() for name, listed in functions.items()},
        {op: gap.reason for gap in left_out.gap for op in gap.ops},
        left_out.openvino,
    )
