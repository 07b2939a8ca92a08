// The data that html.py embeds, indexed, and the search through it.

const data = JSON.parse(document.getElementById("data").textContent);
const { cells, defects, dtypes, models, texts, timed } = data;
const WORDS = new Map(data.outcomes);
const COVERED = "agrees here, but a known failure covers it";
const FAULTS = ["wrong", "crash", "refused"]; // the worst first
const ops = new Map(data.ops.map((op) => [op.name, op]));
const packagesOf = (tfOp) => data.names.packages[tfOp] ?? [];

// A case is stored as [cell, used, causes], and then the place in `texts` of each of these.
const TEXTS = ["id", "op", "dtype", "outcome", "status", "stage", "extension", "message", "detail",
  "warnings", "source", "tfOps", "beforeId", "afterId"];
const FIRST_TEXT = 3;
const SEARCHED = FIRST_TEXT + TEXTS.indexOf("source");

class Case {
  constructor(row) { this.row = row; }
  get cell() { return cells[this.row[0]]; }
  get used() { return this.row[1]; }
  get causes() { return this.row[2].map((number) => defects[number]); }
  get red() { return this.status === "failed" || this.status === "fixed"; }
  get stale() { return this.source.startsWith("stale"); }
  // Only a package of several ops says which of them a case has.
  has(tfOp) { return this.tfOps ? this.tfOps.split(" ").includes(tfOp) : this.cell.support.get(this.op).parts.size === 0 && packagesOf(tfOp).includes(this.op); }
  get rerun() { return this.beforeId ? this.beforeId + this.id + this.afterId : this.afterId; }
}
TEXTS.forEach((name, place) =>
  Object.defineProperty(Case.prototype, name, { get() { return texts[this.row[FIRST_TEXT + place]]; } }));

const cases = data.cases.map((row) => new Case(row));
const redCases = cases.filter((c) => c.red);
const warnedCases = cases.filter((c) => c.warnings);

cells.forEach((cell, number) => {
  cell.number = number;
  cell.stale = new Set(cell.stale.map((square) => square.join(" ")));
  cell.support = new Map(cell.support.map(([op, whole, parts]) => [op, { ...whole, parts: new Map(parts) }]));
  for (const row of [...cell.support.values()].flatMap((whole) => [whole, ...whole.parts.values()]).flatMap(({ rows }) => rows)) {
    row.covered = new Map(row.covered);
    row.squares = new Map(row.squares.map(([dtype, counts, red, never]) => [dtype, { counts, red, never }]));
  }
});

const distinct = (list) => [...new Set(list)];
const sum = (list) => list.reduce((a, b) => a + b, 0);

defects.forEach((defect, number) => {
  defect.number = number;
  defect.tfOps ??= [];
  defect.seen = defect.seen.map(([cell, op, dtype, count]) => ({ cell: cells[cell], op, dtype, count }));
  defect.ops = distinct(defect.seen.map((place) => place.op)).sort();
  defect.text = [defect.key, defect.kind, defect.symptom, defect.cause, defect.workaround, new Map(defect.facts).get("At fault")].join(" ");
});

// Each op and cell in which OpenVINO loses a race, the largest loss first.
const slower = timed
  .map((each) => ({ ...each, worst: Math.max(0, ...each.slowdowns) }))
  .filter((each) => each.worst > 1)
  .sort((a, b) => b.worst - a.worst);

function patternsOf(query) {
  const words = query.split(/\s+/).filter(Boolean);
  return words.map((word) => new RegExp(word.replace(/[^\w-]/g, "\\$&"), "i"));
}

function matcher(query) {
  const patterns = patternsOf(query);
  return (text) => patterns.every((pattern) => pattern.test(text));
}

// Each word is tried once on each text, and not once on each case.
function caseMatcher(query) {
  const words = patternsOf(query).map((pattern) => ({
    inText: texts.map((text) => pattern.test(text)),
    inCause: defects.map((defect) => pattern.test(defect.text)),
    inCell: cells.map((cell) => pattern.test(cell.name)),
  }));
  return ({ row }) => words.every(({ inText, inCause, inCell }) => {
    for (let place = FIRST_TEXT; place < SEARCHED; place++) if (inText[row[place]]) return true;
    return inCell[row[0]] || row[2].some((number) => inCause[number]);
  });
}
