// The known failures. They come ranked, an entry each, and are shown a cause each.

const isLive = (defect, cell) => (cell ? defect.live.includes(cell.number) : defect.liveAsUsual ?? true);

// The entries of each cause together. Both the causes and their entries keep their order.
function byCause(entries) {
  const causes = new Map();
  for (const entry of entries) causes.get(entry.causeKey)?.push(entry) ?? causes.set(entry.causeKey, [entry]);
  return [...causes.values()];
}

function defectMatcher({ q, asked }) {
  const fits = matcher(q);
  if (!asked) return (defect) => fits([defect.text, ...defect.tfOps, ...defect.ops].join(" "));
  const shownBy = new Set(cases.filter((c) => c.row[2].length && asked.ops.some((tfOp) => c.has(tfOp))).flatMap((c) => c.causes));
  return (defect) => shownBy.has(defect) || asked.ops.some((tfOp) => defect.tfOps.includes(tfOp)) || (!asked.isSure && fits(defect.text));
}

const labelled = (label, text) => text && h("div.command", h("span", label), [...command(text).children]);

// The answers of this cell's run, if that showed it, and else the recorded ones.
function witness(defect, cell) {
  const [, run, rerun] = defect.witnesses.find(([number]) => number === cell?.number) ?? (defect.witness ? [] : defect.witnesses[0] ?? []);
  const shown = run ?? defect.witness;
  return shown && [
    note(`Witness, ${shown.source}:`),
    h("dl.witness", shown.rows.map(([name, lines]) => [h("dt", name), h("dd", lines.map((line) => h("div", line)))])),
    labelled("Script", defect.scripts?.[cell?.number ?? 0]),
    labelled("Rerun", rerun),
  ];
}

function seenIn(defect, op) {
  const seen = defect.seen.filter((place) => !op || place.op === op);
  return distinct(seen.map((place) => place.cell)).map((cell) => {
    const count = sum(seen.filter((place) => place.cell === cell).map((place) => place.count));
    return link({ view: "cases", cell: cell.name, op, defect: defect.key }, `${plural(count, "case")} in ${cell.name}`);
  });
}

// With `op`, the counts are of that package's cases. `place` is its number in a ranked list.
function defectCard([defect, ...others], cell, { op, place }) {
  const seen = seenIn(defect, op), fact = (name, content) => [h("dt", name), h("dd", content)];
  const symptom = defect.outcome === "wrong" ? `silent: ${defect.symptom}` : defect.symptom || "fails";
  return [
    h("h4", place && h("span.quiet", `${place}. `), badge(defect.outcome, symptom), " ", defectLink(defect, cell, defect.key), " ",
      h("span.tag", defect.kind), !isLive(defect, cell) && [" ", h("span.tag", "not live here")]),
    h("p", defect.cause, defect.link && [" ", h("a", { href: defect.link }, "More upstream")]),
    defect.workaround && h("p", h("strong", "To avoid it: "), defect.workaround),
    witness(defect, cell),
    h("dl.facts",
      defect.facts.map(([name, text]) => fact(name, text)),
      others.length > 0 && fact("The same cause", joined(others.map((each) => defectLink(each, cell, each.key)))),
      seen.length > 0 && fact("Seen", [joined(seen), !op && ["; in ", joined(defect.ops.map((name) => opLink(name, cell)))]])),
  ];
}

function defectsView(place) {
  const { cell, show, dtype, defect: key } = place, fits = defectMatcher(place);
  const hasType = (defect) => defect.data?.includes(dtype) || defect.seen.some((seen) => seen.cell === cell && seen.dtype === dtype);
  const wanted = (defect) => fits(defect) && (!show || show === defect.outcome) && (!dtype || hasType(defect))
    && ["component", "kind", "cured"].every((filter) => !place[filter] || place[filter] === defect[filter]);
  const live = defects.filter((defect) => place.live || isLive(defect, cell)), causes = byCause(live);
  const places = new Map(causes.map(([first], n) => [first.causeKey, n + 1]));
  const sameCause = (one) => [one, ...defects.filter((each) => each !== one && each.causeKey === one.causeKey)];
  const shown = key ? defects.filter((defect) => defect.key === key).map(sameCause)
    : byCause(live.filter(wanted)).sort(([a], [b]) => places.get(a.causeKey) - places.get(b.causeKey));
  const elsewhere = key ? 0 : byCause(defects.filter(wanted)).length - shown.length;
  const { q, component, kind, cured } = place, anywhere = { view: "defects", cell: cell?.name, q, show, dtype, component, kind, cured, live: "anywhere" };
  return [
    title("Defects, by harm ", h("small", place.live ? "in any cell or release" : cell ? `in ${cell.name}, OpenVINO ${cell.release}` : "in the newest release")),
    h("p.note.meaning", "Silent comes before loud, ordinary data before corners, and ops that models use before the rest. ",
      "Limitations, which OpenVINO does not set out to mend, and what a later release has fixed come last."),
    key ? h("p", !shown.length && `There is no ${key} here. `, link({ view: "defects", cell: cell?.name }, "List them all"))
      : counted(shown.length, causes.length, "cause"),
    elsewhere > 0 && note(link(anywhere, `${number(elsewhere)} more in other cells or releases`)),
    paged(shown, place.limit, (entries) => defectCard(entries, cell, { place: places.get(entries[0].causeKey) })),
  ];
}
