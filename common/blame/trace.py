"""What OpenVINO's own tracing shows of one run: the graph after each pass that changed it."""

import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from common.blame import switch
from common.engines.jobs import Convert, Infer
from common.engines.protocol import PRINTED, Watch

VARIABLES = {"OV_ENABLE_SERIALIZE_TRACING": "1", "OV_ENABLE_PROFILE_PASS": "1", switch.SKIP: ""}

_FILE_NAME = re.compile(r".*?_(\d{3,})_(.*)\.xml")  # the model, a count, and the pass


@dataclass(frozen=True)
class Snapshot:
    xml: Path
    step: int  # how many passes ran before this one
    after: str  # the pass, which may group others
    compiling: bool  # the plugin ran it, and not the converter


@dataclass(frozen=True)
class Trace:
    snapshots: list[Snapshot]  # some are of a loop's body, or cannot be read back
    changes: list[switch.Change]  # none without a compiler
    stopped_in_a_pass: bool
    unfinished: str | None  # that pass, if there is a compiler

    @classmethod
    def read(cls, watch: Watch, run_folder: Path) -> "Trace":
        """Model Optimizer works in the run's folder, so the first files may lie there."""
        converting, compiling = watch.folder_of(Convert), watch.folder_of(Infer)
        before = _in_order(run_folder, converting)
        snapshots, last = [], None
        for step, (_, after, xml) in enumerate([*before, *_in_order(compiling)]):
            if (digest := _digest(xml)) != last:
                snapshots.append(Snapshot(xml, step, after, compiling=step >= len(before)))
            last = digest
        first, second = _printed(converting), _printed(compiling)
        changes = [*switch.changes(first, 0), *switch.changes(second, len(before))]
        printed = second or first
        stopped = printed.count("PassManager started") > printed.count("PassManager finished")
        return cls(snapshots, changes, stopped, switch.unfinished(printed))


def _in_order(*folders: Path) -> list[tuple[int, str, Path]]:
    found = ((_FILE_NAME.fullmatch(f.name), f) for folder in folders for f in folder.glob("*.xml"))
    return sorted((int(m[1]), m[2].partition("<")[0].split("::")[-1], f) for m, f in found if m)


def _digest(xml: Path) -> int:
    weights = xml.with_suffix(".bin")
    return xxhash.xxh3_64_intdigest(
        xml.read_bytes() + (weights.read_bytes() if weights.exists() else b"")
    )


def _printed(folder: Path) -> str:
    return (folder / PRINTED).read_text(errors="replace") if folder.is_dir() else ""
