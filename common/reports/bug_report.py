"""A failure's report.md, under the headings of OpenVINO's bug form."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from common.core.cell import Cell
from common.core.facts import Facts
from common.core.reference import Manifest, Reference
from common.core.tensors import Array, dtype_name, split_runs
from common.core.traits import traits_of
from common.core.verdict import Blame, Finding, Verdict
from common.engines.outcome import Outcome
from common.known.literal import plain, values_source
from common.reports.short_script import POISON, run_of
from common.reports.terminal import printable

MAX_TITLE = 200  # GitHub takes 256
MAX_SHOWN = 32  # values of a tensor in the description
AT_FAULT = "Part at fault: "
_STEPS = "Step-by-step reproduction"
_AROUND_COMPLEX = ("Complex", "Real", "Imag")
_DOING = {"convert": "conversion", "compile": "compilation", "infer": "inference"}
_SHAPES = {"dynamic": "dynamic shapes", "unranked": "unknown rank"}
# What OpenVINO puts before the reason for an error: its type, and the node by a generated name.
_PREAMBLE = (
    r"^\w+(Error|Failure): |with a message: |validating node '\w+': |friendly_name '.*?': "
    r"|node with name '.*?' |Node \S+ of type \w+ |[Ii]nternal error: |CALLBACK HAS THROWN: "
    r"|Details: Not Implemented: |input shapes \{\S*\} |Unexpected: |ParameterMismatch: "
)
_ODD_VALUES = {
    "nan": "NaN", "inf": "infinity", "negative_zero": "-0", "denormal": "denormals",
    "huge": "huge values", "tiny": "tiny values", "beyond_2p24": "values above 2^24",
}  # fmt: skip


def report(
    outcome: Outcome,
    verdict: Verdict,
    findings: Sequence[Finding],
    script: str | None,
    blame: Blame | None,
) -> str:
    cell, environment, manifest = outcome.cell, outcome.environment, outcome.reference.manifest
    versions = [environment.openvino]
    if manifest.strings and environment.tokenizers:
        versions.append(f"openvino-tokenizers {environment.tokenizers}")
    device = f"{cell.device}: {environment.device_name}"
    device += f", with {environment.kernels} kernels" if environment.kernels else ""
    device += f", driver {environment.driver}" if environment.driver else ""
    device += " (emulated on a CPU OpenCL runtime)" if environment.emulated else ""
    framework = f"TensorFlow {manifest.tensorflow}"
    framework = f"TensorFlow Lite (LiteRT {manifest.tflite})" if manifest.tflite else framework
    precision = f"{cell.precision} asked, {environment.precision_used} used"
    log = [f"{found}\n{found.detail}".strip() for found in findings]
    fields = {
        "OpenVINO Version": _code(versions),
        "Operating System": _code([f"{environment.platform}, Python {environment.python}"]),
        "Device used for inference": _code([device, f"Precision: {precision}"]),
        "Framework": _code([f"{framework}, through {cell.frontend.title}"]),
        "Model used": _code([f"A graph of {_ops(manifest, 12)}, from layercheck's {verdict.id}"]),
        "Issue description": _description(outcome, verdict, findings),
        _STEPS: _steps(outcome, script),
        "Relevant log output": _code(log),
    }
    body = "".join(f"\n### {field}\n\n{text}" for field, text in fields.items())
    text = f"# {title(outcome, findings[0])}\n{body}"
    return with_blame(text, blame) if blame else text


def with_blame(report: str, blame: Blame) -> str:
    """As the last line of the description, in place of an earlier one."""
    words = re.sub(r"[^\w(),: ]", "", str(blame))  # no Markdown
    line = f"\n{AT_FAULT}`{words}`, as layercheck found it.\n"
    without = re.sub(rf"\r?\n{AT_FAULT}.*\n", "", report)
    known = blame.component != "unknown"
    return re.sub(rf"(?=\r?\n### {_STEPS})", line * known, without, count=1)


def title(outcome: Outcome, finding: Finding) -> str:
    """The op, what it is given, and what goes wrong. Where that is too long, details go first."""
    manifest = outcome.reference.manifest
    start = f"[Bug]: {manifest.engine} {_ops(manifest, 5)}"
    end = f": {_symptom(finding)} on {outcome.cell.device_kind}"
    details = list(dict.fromkeys(_trigger(outcome, finding)))
    while details and len(f"{start} ({', '.join(details)}){end}") > MAX_TITLE:
        details.pop()
    text = f"{start} ({', '.join(details)}){end}" if details else start + end
    return re.sub(r"[^\w.,:;=>^×'()\[\]+/-]+", " ", text).replace("](", "] (")  # no Markdown


def builtins_in(facts: Sequence[Facts]) -> list[str]:
    """Those of a TFLite file, and none of another graph."""
    return list(dict.fromkeys(name for node in facts for name in node.attrs.get("builtin", ())))


def _ops(manifest: Manifest, most: int) -> str:
    """Of many, those that the package is named after."""
    found = manifest.source.ops if manifest.source else [node.op for node in manifest.facts]
    found = builtins_in(manifest.facts) or found
    ops = list(dict.fromkeys(op for op in found if op != "Identity")) or ["Identity"]
    own = [op for op in ops if op.lower().startswith(manifest.op.replace("_", "").lower())]
    own = [op for op in ops if op == manifest.attrs.get("op")] or own
    if not own or len(ops) <= most:
        own = [op for op in ops if op in own or op not in _AROUND_COMPLEX] or ops
    return " + ".join(own[:most]) + (f" and {len(own) - most} more" if len(own) > most else "")


def _trigger(outcome: Outcome, finding: Finding) -> Iterator[str]:
    """What sets the case apart, with what is likeliest to matter first."""
    reference, manifest = outcome.reference, outcome.reference.manifest
    operands, facts, source = reference.operands(), manifest.facts, manifest.source
    if manifest.dtype:
        yield manifest.dtype
    yield from (f"{n} groups" for node in facts for n in node.attrs.get("groups", ()) if n != "1")
    if source and source.shapes in _SHAPES:
        yield _SHAPES[source.shapes]
    cell, several_runs = outcome.cell, len(split_runs(reference.expected)) > 1
    marks = {
        "inferred repeatedly": several_runs and (finding.stage == "infer" or run_of(finding) > 1),
        cell.precision.name: cell.precision.compressed,
        "bf16 inference": outcome.environment.precision_used == "bf16",
        f"{cell.frontend} frontend": cell.frontend != Cell().frontend and not manifest.tflite,
        "default attributes stripped": source and source.stripped and not manifest.tflite,
    }
    yield from (mark for mark, holds in marks.items() if holds)
    for array in (array for array in operands.values() if array.size > 3):
        words = traits_of(array).get("values", ())
        yield from (text for word, text in _ODD_VALUES.items() if word in words)
    shown = [
        "const " * (f"{name}:0" in reference.constants) + name.rpartition("/")[2] + _brief(array)
        for name, array in operands.items()
    ]
    yield from shown[:3]
    yield from (text for text in _settings(manifest) if len(text) < 50)
    yield from shown[3:]


def _settings(manifest: Manifest) -> list[str]:
    """The attributes that are not at their defaults, or a TFLite file's options that are set."""
    if not manifest.tflite:
        return manifest.source.settings if manifest.source else []
    options = (
        (name, words[-1]) for node in manifest.facts for name, words in node.attrs.items() if words
    )
    unset = ("0", "false", "none")
    shown = (
        f"{name}={word}"
        for name, word in options
        if name != "builtin" and word.lower() not in unset
    )
    return list(dict.fromkeys(shown))


def _brief(array: Array) -> str:
    """The values if they are few, or else the shape."""
    most = 6 if array.dtype.kind in "iu" else 4
    few = 0 < array.size <= most or array.shape == (0,)
    if array.ndim < 3 and few and len(values := _values(array)) < 40:
        return f"={values}"
    return f" {'×'.join(map(str, array.shape))}" if array.ndim > 1 else f" of length {array.size}"


def _symptom(finding: Finding) -> str:
    message = finding.message
    if finding.stage != "compare":
        doing = _DOING.get(finding.stage, finding.stage)
        if finding.check == "error":
            return f"{doing} fails with '{_reason(message)}'"
        signal = re.search(r"SIG[A-Z]+", message)
        crash = f"crashes with {signal[0]}" if signal else "crashes"
        return f"{doing} {'hangs' if finding.check == 'timeout' else crash}"
    if finding.check == "values":
        first = re.search(r"first \[.*?\] is (.{1,30}), not (.{1,30})$", message)
        if first and first[1] in (f"{POISON}", f"{POISON}.0"):
            return "leaves output unwritten"
        return f"gives {first[1]} instead of {first[2]}" if first else "gives wrong values"
    if finding.check == "missing":
        return "an output is missing"
    return f"gives {message.replace(', not', ' instead of')[:80]}"


def _reason(message: str) -> str:
    first = re.split(r"(?<!:) -- \w+ with a message", message)[0]  # the others follow from it
    reason = re.split(_PREAMBLE, first)[-1].removeprefix("Summary: -- ")
    reason = re.split(r" Summary: | Not Implemented: |\. [A-Z]", reason)[0].rstrip(".!")
    return textwrap.shorten(reason, 70, placeholder="...")


def _description(outcome: Outcome, verdict: Verdict, findings: Sequence[Finding]) -> str:
    reference, engine = outcome.reference, outcome.reference.manifest.engine
    stage = findings[0].stage
    opening = (
        f"OpenVINO reports no error, and gives another answer than {engine}."
        if stage == "compare"
        else f"{engine} runs this graph, and OpenVINO's {_DOING.get(stage, stage)} of it fails."
    )
    causes = [cause.cause for cause in verdict.causes if cause.name in {f.known for f in findings}]
    tensors = [*_tensors(reference), *_lines("OpenVINO's", outcome.actual)]
    named = _settings(reference.manifest)
    settings = [f"attributes: {', '.join(named)}"] if named else []
    recorded = f"\nWhat is known of it:\n\n{_code(causes)}" if causes else ""
    return f"{opening}\n\n{_code(settings + tensors)}{recorded}"


def _tensors(reference: Reference) -> Iterator[str]:
    yield from _lines("input", reference.inputs)
    yield from _lines("constant", split_runs(reference.constants)[0])
    yield from _lines(f"{reference.manifest.engine}'s", reference.expected)


def _lines(role: str, arrays: dict[str, Array]) -> Iterator[str]:
    for name, array in arrays.items():
        values = f" = {_values(array)[:1000]}" if 0 < array.size <= MAX_SHOWN else ""
        yield f"{role} {name}: {dtype_name(array)}{list(array.shape)}{values}"


def _values(array: Array) -> str:
    return re.sub(r"np\.(?=inf|nan)", "", values_source(plain(array)))


def _steps(outcome: Outcome, script: str | None) -> str:
    if script is None:
        return (
            "The case is too large to write out. Unpack the attached zip of its folder and run "
            "`python repro.py`, which needs OpenVINO and NumPy, and exits non-zero while the "
            "problem stands.\n"
        )
    frontend, strings = outcome.cell.frontend, outcome.reference.manifest.strings
    package = frontend.package + ", openvino-tokenizers" * (strings and frontend.extensible)
    engine = "ai-edge-litert" if frontend.reads_tflite else "tensorflow"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", script))])
    return (
        f"This needs {package} and {engine}, and no other file. It prints each engine's answer, "
        f"and exits non-zero while the problem stands.\n\n{fence}python\n{script}{fence}\n"
    )


def _code(lines: list[str]) -> str:
    """An indented block: unlike a fenced one, no text can end it early."""
    return "".join(f"    {line}\n" for line in printable("\n".join(lines)).split("\n"))
