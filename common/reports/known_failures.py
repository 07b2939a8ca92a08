"""The page of known failures, in Markdown: an index, and then each package's, the worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from common.core import layout
from common.core.verdict import Check
from common.reports.markdown import escaped
from common.reports.recorded import Recorded, releases, symptom
from common.reports.support import HARMS, worst_first
from common.targets.workspace import Target

SHARED = {layout.OPS: "Causes that cross ops", layout.PATTERNS: "Causes that cross patterns"}
PATTERNS = "Ops in company"
MAX_WITNESS = 140  # letters; a longer one is left to `query --known-failures OP`

INTRODUCTION = """\
# Known failures

What OpenVINO is known to get wrong. For one op, with its witnesses and the shared causes that bear
on it, run `layercheck query --known-failures OP`, or open it in the [report](report.md).

A *defect* is a wrong answer, a crash, or the refusal of a valid graph by a rule that is meant to
take it. A *limitation* is something that OpenVINO does not set out to do. A cell is a device,
precision and frontend, so `cpu-*-new` is the CPU with the new frontend. An example shows what
OpenVINO gives. Each entry's last line says whether [`fix`](fix.md) cures it. Where there is no
repair, a fence or freezing the model may still help, and `fix` tries both.

This page is generated from the `known_failures.toml` files by
`layercheck query --known-failures > docs/known-failures.md`."""


def page(targets: Sequence[Target], entries: Sequence[Recorded]) -> str:
    homes = defaultdict(list)
    for each in sorted(entries, key=lambda each: list(HARMS).index(_worst_check(each))):
        homes[each.package or SHARED[each.root]].append(each)
    groups: dict[str, list[str]] = defaultdict(list)
    for target in sorted(targets, key=lambda t: (layout.is_pattern(t.folder), _group(t), t.op)):
        if target.op in homes:
            groups[_group(target)].append(target.op)
    shared = [title for title in SHARED.values() if title in homes]
    covers = {target.op: ", ".join(target.ops) for target in targets}

    def links(names: list[str]) -> str:
        return ", ".join(_link(name, homes[name]) for name in names)

    listed = [*shared, *(name for names in groups.values() for name in names)]
    index = {"Shared": shared, **groups}
    parts = [
        INTRODUCTION,
        _totals([each for name in listed for each in homes[name]]),
        "\n".join(f"- {escaped(title)}: {links(names)}" for title, names in index.items() if names),
    ]
    for title in shared:
        parts += [f"## {title}", _list(homes[title])]
    for title, names in groups.items():
        parts.append(f"## {escaped(title)}")
        for name in names:
            parts += [f"### {escaped(name)}", escaped(covers[name]), _list(homes[name])]
    return "\n\n".join(filter(None, parts)) + "\n"


def _group(target: Target) -> str:
    """Not the family's bare name, whose anchor an op may need."""
    family = target.family.replace("_", " ").capitalize()
    return PATTERNS if layout.is_pattern(target.folder) else f"{family} ops"


def _worst_check(each: Recorded) -> Check:
    return worst_first(each.entry.excused_checks)[0]


def _outcome(each: Recorded) -> str:
    return HARMS[_worst_check(each)][0]


def _totals(entries: Sequence[Recorded]) -> str:
    counts = Counter(map(_outcome, entries))
    return (
        f"Of {len(entries)} causes, {counts['wrong']} give a **silently wrong** answer, "
        f"{counts['crash']} a crash and {counts['refused']} a refusal.\n"
        "A name in bold has one of the first kind."
    )


def _link(name: str, entries: Sequence[Recorded]) -> str:
    bold = "**" * any(_outcome(each) == "wrong" for each in entries)
    return f"{bold}[{escaped(name)}](#{name.lower().replace(' ', '-')}){bold}"


def _list(entries: Sequence[Recorded]) -> str:
    return "\n".join("- " + "\n  ".join(_lines(each)) for each in entries)


def _lines(each: Recorded) -> Iterator[str]:
    entry = each.entry
    yield f"**{symptom(entry.excused_checks).capitalize()}.** {escaped(entry.cause)}"
    shown = f"{each.asks} gives {each.gives}"
    if each.gives and len(shown) <= MAX_WITNESS and "`" not in shown and shown.isprintable():
        on = "" if each.host == each.package else f"on {escaped(each.host)}, "
        yield f"For example, {on}`{each.asks}` gives `{each.gives}`."
    if entry.workaround:
        yield f"To avoid it: {escaped(entry.workaround)}"
    facts = [entry.name, entry.kind, each.where, releases(entry.openvino), each.cure, entry.link]
    yield f"<br><sub>{' · '.join(escaped(fact) for fact in facts if fact)} </sub>"
