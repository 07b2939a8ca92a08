// Each view draws the place that the address names. A filter only ever leaves rows or cards out:
// no figure is worked out from what is left.

const MAX_RED = 6; // lines above the support table
const ROW_HEIGHT = 29; // pixels, at least
const familyOf = (op) => (op.pattern ? "patterns" : op.family);
const families = distinct(data.ops.filter((op) => !op.pattern).map(familyOf)).sort()
  .concat(data.ops.some((op) => op.pattern) ? ["patterns"] : []);
const failedModels = models.filter((model) => model.status === "failed");

// A line for each op, so that one broken op does not crowd out the others.
function redOps() {
  const byOp = new Map();
  for (const c of redCases) byOp.get(c.op)?.push(c) ?? byOp.set(c.op, [c]);
  const lines = [...byOp].slice(0, MAX_RED).map(([op, [worst, ...rest]]) => h("li",
    badge(worst.outcome, worst.status === "fixed" ? "fixed" : undefined), " ",
    link({ view: "cases", op, show: "red" }, h("strong", op), `: ${plural(rest.length + 1, "case")}`),
    h("span.quiet", ` in ${distinct([worst, ...rest].map((c) => c.cell.name)).join(", ")}. ${worst.message}`)));
  return h("ul", { id: "red" }, lines, byOp.size > MAX_RED && h("li", `and ${plural(byOp.size - MAX_RED, "more op")}`));
}

// What the page opens with. No filter applies to it.
function stateOfRuns(inFull) {
  const green = data.state.startsWith("green"), idle = !cells.length && !models.length;
  const meaning = green ? " Nothing unexpected happened, which does not mean that every op is right."
    : redCases.length ? " A red case does not do what is recorded for it." : "";
  const doubted = cells.length > 0 && !redCases.length && /incomplete|stale|nothing/.test(data.state);
  const unsure = models.filter((model) => model.status === "inconclusive" || model.stale.length > 0);
  return h(`section.state.${idle ? "idle" : green ? "good" : "bad"}`,
    h("p", { id: "headline" }, h("strong", `${models.length ? "Tests and models" : "Tests"}: ${data.state}.`), inFull && meaning, " ",
      joined([
        redCases.length > 0 && link({ view: "cases", show: "red" }, `List ${plural(redCases.length, "red case")}`),
        doubted && link({ view: "runs" }, "See why"),
        warnedCases.length > 0 && link({ view: "cases", show: "warned" }, `⚠ A rewrite did not fire in ${plural(warnedCases.length, "case")}`),
        failedModels.length > 0 && link({ view: "models" }, `${plural(failedModels.length, "model check")} failed`),
        unsure.length > 0 && link({ view: "models" }, `${plural(unsure.length, "model check")} inconclusive or stale`),
      ], " · ")),
    inFull && redCases.length > 0 && redOps());
}

function hasToShow(support, { show, dtype }) {
  if (!show && !dtype) return true;
  const rows = support?.rows ?? [];
  const squares = rows.flatMap((row) => (dtype ? [row.squares.get(dtype)] : [...row.squares.values()])).filter(Boolean);
  const tested = squares.filter(({ counts }) => ran(counts));
  if (show === "untested") return !tested.length;
  const covered = rows.some((row) => coveredBy(row, dtype ? [dtype] : dtypes).length);
  if (show === "right") return !covered && tested.length > 0 && tested.every(({ counts }) => worstOf(counts) === "right");
  if (show === "warned") return rows.some((row) => row.warnings);
  return squares.some(({ counts, red }) => !show || (show === "red" ? red : counts[show]));
}

// TensorFlow's names, unless the package's own says it all.
function otherNames({ name, covers, pattern }) {
  const evident = covers.every((each) => each.toLowerCase() === name.replaceAll("_", ""));
  return !pattern && !evident && h("small.names", { title: covers.join(", ") }, covers.join(", "));
}

function familyTable(family, members, cell) {
  const rows = members.map((op) => supportRows(op.name, cell, dtypes, [opLink(op.name, cell), otherNames(op)]));
  if (family !== "patterns") return [h("h3.unseen", family), supportTable(family.replaceAll("_", " "), dtypes, rows)];
  return [
    h("h3", "Ops in company"),
    note("These are not single ops, but graphs that OpenVINO fuses or reorders, and their near misses."),
    supportTable("pattern", dtypes, rows),
  ];
}

function supportView(place) {
  const { cell } = place, fits = matcher(place.q);
  if (!cell) return [title("There are no test results"), note("Make them with ", h("code", "nox -s precommit"), ".")];
  const shown = data.ops.filter((op) => fits([op.name, familyOf(op), ...op.covers].join(" "))
    && (!place.family || place.family === familyOf(op)) && hasToShow(cell.support.get(op.name), place));
  let above = 0;
  const sections = families.map((family) => {
    const members = shown.filter((op) => familyOf(op) === family);
    const section = h("section.family", { style: `--rows: ${members.length}` }), inSight = above < innerHeight;
    const content = () => familyTable(family, members, cell);
    above += members.length * ROW_HEIGHT;
    if (inSight && members.length) add(section, content());
    return members.length > 0 && (inSight ? section : later(section, content));
  });
  return [
    title(`Can I use this op in ${cell.name}? `, h("small", joined([`OpenVINO ${cell.release}`, cell.caveats]))),
    legend(), cell.tier === "precommit" && note("This is the precommit tier, which tries few types. The nightly tier fills the table."),
    counted(shown.length, data.ops.length, "package"), sections,
    !shown.length && h("p", "No op in these results fits. One that is not here is untested. ",
      place.q && ["Look for these words in the ", link({ view: "defects", q: place.q }, "defects"), " or the ", link({ view: "cases", q: place.q }, "cases"), "."]),
  ];
}

function casesOf({ cell, op, dtype, show, defect, q }) {
  const fits = caseMatcher(q), numbers = defects.filter((each) => each.key === defect).map((each) => each.number);
  const shows = (c) => (show === "red" ? c.red : show === "warned" ? c.warnings : c.outcome === show);
  return cases.filter((c) => (!cell || c.cell === cell) && (!op || c.op === op) && (!dtype || c.dtype === dtype)
    && (!show || shows(c)) && (!defect || c.row[2].some((number) => numbers.includes(number))) && fits(c));
}

function inShort(op, cell) {
  const support = cell.support.get(op.name);
  if (!support) return h("p.answer", `It did not run in ${cell.name}.`);
  const [plain, extended] = support.rows.map(totalOf);
  const stale = dtypes.some((dtype) => cell.stale.has(`${op.name} ${dtype}`));
  const [covered, coveredExtended] = support.rows.map((row) => coveredBy(row, dtypes));
  const looks = looksOf(plain, covered);
  const mark = stale ? badge("untested", "stale") : badge(looks, WORDS.get(looks) ?? "has known failures");
  return h("p.answer", mark, ` In ${cell.name}: ${inWords(plain, covered)}.`,
    support.needsExtension && [" ", h("strong", "It needs our extension"), ", ", h("code", `ops/${op.name}/extension.py`), "."],
    extended && ` With the extension: ${inWords(extended, coveredExtended)}.`);
}

function opDefects(op, place) {
  const { cell, dtype, show } = place, fits = matcher(place.q);
  const here = (defect) => defect.seen.filter((seen) => seen.op === op.name && seen.cell === cell);
  const wanted = (defect) => fits(defect.text) && (!show || show === defect.outcome);
  const cards = (list) => h("ol.cards", list.map((defect) => h("li", defectCard(defect, cell, op.name))));
  const folded = (words, list) => list.length > 0 && h("details.group", h("summary", `${words}: ${list.length}`), cards(list));
  const own = op.own.map((number) => defects[number]), seen = own.filter((defect) => here(defect).length);
  const shown = seen.filter((defect) => wanted(defect) && here(defect).some((each) => !dtype || each.dtype === dtype));
  const holdsHere = (defect) => defect.cells.includes(cell.number);
  const unseen = [...own.filter((defect) => !seen.includes(defect)), ...op.also.map((number) => defects[number])];
  return h("section", { id: "defects" },
    h("h3", `Defects in ${cell.name}`),
    note(seen.length ? `${shown.length} of the ${seen.length} that its cases show here, the worst first.` : "Its cases show no recorded defect here."),
    cards(shown),
    folded("Not shown by these cases, but may bear on it here", unseen.filter((defect) => holdsHere(defect) && wanted(defect))),
    folded("Recorded for it in other cells", own.filter((defect) => unseen.includes(defect) && !holdsHere(defect) && wanted(defect))));
}

function opView(place) {
  const op = ops.get(place.op), { cell } = place;
  if (!op) return [title(`These results have no op named ${place.op}`), h("p", link({ q: place.op }, "Search the table"))];
  const rowsOfOp = cells.flatMap((each) => each.support.get(op.name)?.rows ?? []);
  const types = dtypes.filter((dtype) => rowsOfOp.some((row) => row.squares.has(dtype)));
  const heading = (each) => h("a", { href: addressOf({ view: "op", op: op.name, cell: each.name }), "aria-current": each === cell }, cellName(each));
  const benches = timed.filter((each) => each.op === op.name), shown = casesOf(place);
  return [
    title(op.name, " ", h("small", `${op.pattern ? "a pattern of " : ""}${op.covers.join(", ")}`)),
    cell && [
      inShort(op, cell),
      supportTable("cell", types, cells.flatMap((each) => supportRows(op.name, each, types, heading(each)))),
      legend(),
      opDefects(op, place),
    ],
    h("section", { id: "benchmarks" }, h("h3", "Benchmarks"),
      benches.length ? benches.map(benchmarks) : note("It was not timed. ", h("code", "nox -s bench"), " does that.")),
    cell && [
      h("h3", `Cases in ${cell.name}`),
      counted(shown.length, casesOf({ cell, op: op.name, q: "" }).length, "case"),
      paged(shown, place.limit, caseCard),
    ],
  ];
}

function defectsView({ cell, q, show, dtype, defect: key, limit }) {
  const fits = matcher(q);
  const seenHere = (defect) => (!cell && !dtype)
    || defect.seen.some((seen) => (!cell || seen.cell === cell) && (!dtype || seen.dtype === dtype));
  const names = (defect) => [defect.home, ...defect.ops].flatMap((op) => [op, ...ops.get(op)?.covers ?? []]);
  const shown = defects.filter((defect) => (key ? defect.key === key
    : seenHere(defect) && (!show || show === defect.outcome) && fits([defect.text, ...names(defect)].join(" "))));
  return [
    title("Defects, by harm"),
    note("Every known failure. Silently wrong values come first, then shapes and types, crashes, and refusals; ",
      "within each, those seen in the most ops. A limitation is what OpenVINO does not set out to do."),
    key ? h("p", !shown.length && `There is no ${key} here. `, link({ view: "defects" }, "List them all"))
      : counted(shown.length, defects.length, "defect"),
    paged(shown, limit, (defect) => defectCard(defect, cell)),
  ];
}

function casesView(place) {
  const shown = casesOf(place);
  return [
    title("Cases", place.op && ` of ${place.op}`, place.defect && ` that show ${place.defect}`),
    note("Red ones come first, and then the worst."),
    counted(shown.length, cases.length, "verdict"),
    paged(shown, place.limit, caseCard),
  ];
}

function speedView({ q }) {
  const fits = matcher(q), named = (each) => fits([each.op, each.cell, ...ops.get(each.op).covers].join(" "));
  const rows = slower.map((each, place) => {
    const [workload, openvino, tensorflow] = each.table[1 + each.slowdowns.indexOf(each.worst)];
    const lost = `${each.slowdowns.filter((ratio) => ratio > 1).length} of ${each.slowdowns.filter(Boolean).length}`;
    const op = [`${place + 1}. `, opLink(each.op, cells.find((cell) => cell.name === each.cell))];
    return named(each) && [op, `${each.worst.toFixed(2)}×`, workload, openvino, tensorflow, lost, each.cell];
  }).filter(Boolean);
  const rest = distinct(timed.filter((each) => named(each) && !slower.some(({ op }) => op === each.op)).map(({ op }) => op));
  return [
    title("Where OpenVINO is slower than TensorFlow"),
    timed.length ? note("Each op by its worst workload. ± is the spread of single calls; a loss within it may be noise.")
      : note("Nothing was timed. ", h("code", "nox -s bench"), " does that."),
    timed.length > 0 && counted(rows.length, slower.length, "row"),
    rows.length > 0 && table(["op", "time, over TensorFlow's", "workload", "OpenVINO", "TensorFlow", "workloads slower", "cell"], rows),
    rest.length > 0 && h("p", "Timed, and not found slower: ", joined(rest.map((op) => opLink(op)))),
  ];
}

const modelsView = () => [
  title("Models"),
  models.length ? models.map(modelCard) : note("None was checked. ", h("code", "nox -s model -- PATH"), " does that."),
];

const runsView = () => [
  title("Runs"),
  note("A known case fails as it is recorded to, which keeps a run green. A failed one does not, and a fixed one no longer fails."),
  table(["cell", "verdicts", "ran on"], cells.map((cell) => [link({ cell: cell.name }, cellName(cell)), cell.tally || "none", cell.about])),
];

const SHOWS = [["red", "red"], ...WORDS, ["warned", "with a warning"]];

// `oneCell` views always have a cell chosen. The others may list every cell.
const VIEWS = new Map(Object.entries({
  support: { tab: "Ops", draw: supportView, oneCell: true, filters: ["cell", "q", "family", "dtype", "show"], hint: "an op, such as Conv2D" },
  op: { draw: opView, oneCell: true, filters: ["cell", "q", "dtype", "show"], hint: "in its defects and cases" },
  defects: { tab: "Defects", count: defects.length, draw: defectsView, filters: ["cell", "q", "dtype", "show"], hint: "an op or a cause", shows: FAULTS },
  speed: { tab: "Slower", count: slower.length, draw: speedView, filters: ["q"], hint: "an op or a cell" },
  models: { tab: "Models", count: models.length, draw: modelsView, filters: [] },
  cases: { tab: "Cases", draw: casesView, filters: ["cell", "q", "dtype", "show"], hint: "an id, a cause or an error" },
  runs: { tab: "Runs", draw: runsView, filters: [] },
}));
