// Each view draws the place that the address names. A filter only ever leaves rows or cards out:
// no figure is worked out from what is left.

const MAX_RED = 6; // lines above the support table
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
    h("p", { id: "headline" }, h("strong", `${models.length ? "Tests and models" : "Tests"}: ${data.state}.`), inFull && h("span.meaning", meaning),
      /stale/.test(data.state) && " Stale means that files have changed since a run, so it must be run again.", " ",
      joined([
        redCases.length > 0 && link({ view: "cases", show: "red" }, `List ${plural(redCases.length, "red case")}`),
        doubted && link({ view: "runs" }, "See why"),
        redCases.length > 0 && cells.some((cell) => cell.changed.length) && link({ view: "runs" }, "What is stale"),
        warnedCases.length > 0 && link({ view: "cases", show: "warned" }, `⚠ A rewrite did not fire in ${plural(warnedCases.length, "case")}`),
        failedModels.length > 0 && link({ view: "models" }, `${plural(failedModels.length, "model check")} failed`),
        unsure.length > 0 && link({ view: "models" }, `${plural(unsure.length, "model check")} inconclusive or stale`),
      ], " · ")),
    inFull && redCases.length > 0 && redOps());
}

function casesOf({ cell, op, dtype, show, defect, q, asked }) {
  const hasOp = (c) => asked.ops.some((tfOp) => c.has(tfOp));
  const hasWords = asked?.isSure ? () => false : caseMatcher(q), fits = (c) => hasWords(c) || (asked && hasOp(c));
  const numbers = defects.filter((each) => each.key === defect).map((each) => each.number);
  const shows = (c) => (show === "red" ? c.red : show === "warned" ? c.warnings : c.outcome === show);
  return cases.filter((c) => (!cell || c.cell === cell) && (!op || c.op === op) && (!dtype || c.dtype === dtype)
    && (!show || shows(c)) && (!defect || c.row[2].some((number) => numbers.includes(number))) && fits(c));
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

function speedView({ q, asked }) {
  const fits = matcher(q);
  const named = (each) => (asked ? asked.ops.some((tfOp) => packagesOf(tfOp).includes(each.op)) : fits([each.op, each.cell, ...ops.get(each.op).covers].join(" ")));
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
      : note("Nothing was timed. ", h("code", data.commands.bench), " does that."),
    timed.length > 0 && counted(rows.length, slower.length, "row"),
    rows.length > 0 && table(["op", "time, over TensorFlow's", "workload", "OpenVINO", "TensorFlow", "workloads slower", "cell"], rows),
    rest.length > 0 && h("p", "Timed, and not found slower: ", joined(rest.map((op) => opLink(op)))),
  ];
}

const modelsView = () => [
  title("Models"),
  models.length ? models.map(modelCard) : note("None was checked. ", h("code", `${data.commands.model} PATH`), " does that."),
];

const runsView = () => [
  title("Runs"),
  note("A known case fails as it is recorded to, which keeps a run green. A failed one does not, and a fixed one no longer fails."),
  table(["cell", "verdicts", "ran on"], cells.map((cell) => [link({ cell: cell.name }, cellName(cell)), cell.tally || "none", cell.about])),
  cells.map((cell) => cell.changed.length > 0 && h("p.warning.changed",
    h("strong", `Stale in ${cell.name}. `), `These have changed since their verdicts were reached: ${cell.changed.join(", ")}.`)),
];

const SHOWS = [["red", "red"], ...WORDS, ["warned", "with a warning"]];

const ANY_OP = "an op, such as Conv2D or tf.matmul";

// `oneCell` views always have a cell chosen. The others may list every cell.
const VIEWS = new Map(Object.entries({
  support: { tab: "Ops", draw: supportView, oneCell: true, filters: ["cell", "q", "family", "dtype", "show"], hint: ANY_OP },
  op: { draw: opView, oneCell: true, filters: ["cell", "q", "dtype", "show"], hint: "in its defects and cases" },
  defects: {
    tab: "Defects", draw: defectsView, oneCell: true, hint: "an op, a pass or a cause", shows: FAULTS,
    filters: ["cell", "q", "dtype", "show", "component", "kind", "cured", "live"],
  },
  speed: { tab: "Slower", count: slower.length, draw: speedView, filters: ["q"], hint: "an op or a cell" },
  models: { tab: "Models", count: models.length, draw: modelsView, filters: ["q"], hint: ANY_OP },
  cases: { tab: "Cases", draw: casesView, filters: ["cell", "q", "dtype", "show"], hint: "an op, an id, a cause or an error" },
  runs: { tab: "Runs", draw: runsView, filters: ["q"], hint: ANY_OP },
}));
