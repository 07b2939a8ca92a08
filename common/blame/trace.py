"""What OpenVINO's own tracing shows of one run: the graph after each pass that changed it."""

import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from common.blame import switch
from common.engines.jobs import Convert, Infer
from common.engines.protocol import PRINTED, Watch

VARIABLES = {"OV_ENABLE_SERIALIZE_TRACING": "1", "OV_ENABLE_PROFILE_PASS": "1", switch.SKIP: ""}

NARROWING = "ConvertPrecision"  # how a plugin turns the types that it lacks into others

_FILE_NAME = re.compile(r".*?_(\d{3,})_(.*)\.xml")  # the model, a count, and the pass


@dataclass(frozen=True)
class Snapshot:
    xml: Path
    step: int  # how many passes ran before this one
    after: str  # the pass, which may group others


@dataclass(frozen=True)
class Trace:
    snapshots: list[Snapshot]  # some are of a loop's body, or cannot be read back
    changes: list[switch.ActivePass]  # none without a compiler
    compiling: int  # the first step that the plugin took, and not the converter
    narrowed: int  # the step at which the plugin first runs NARROWING, or else the end
    stopped_in_a_pass: bool
    unfinished: switch.ActivePass | None  # that pass, if it can be told

    def between(self, first: Snapshot, last: Snapshot) -> list[switch.ActivePass]:
        return [change for change in self.changes if first.step < change.step <= last.step]

    @classmethod
    def read(cls, watch: Watch, run_folder: Path) -> "Trace":
        """Model Optimizer works in the run's folder, so the first files may lie there."""
        converting, compiling = watch.folder_of(Convert), watch.folder_of(Infer)
        before, after = _in_order(run_folder, converting), _in_order(compiling)
        snapshots, last = [], None
        for step, (_, name, xml) in enumerate([*before, *after]):
            if (digest := _digest(xml)) != last:
                snapshots.append(Snapshot(xml, step, name))
            last = digest
        first, second = _printed(converting), _printed(compiling)
        changes = [*switch.changes(first, 0), *switch.changes(second, len(before))]
        # Many a pass says that it changed the graph when it did not, or only left a mark on it.
        steps, end = {snapshot.step for snapshot in snapshots}, len(before) + len(after)
        changes = [change for change in changes if change.step in steps or change.step >= end]
        narrowing = (place for place, (_, name, _) in enumerate(after) if name == NARROWING)
        narrowed = len(before) + next(narrowing, len(after))
        printed = second or first
        stopped = printed.count("PassManager started") > printed.count("PassManager finished")
        return cls(snapshots, changes, len(before), narrowed, stopped, switch.unfinished(printed))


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
