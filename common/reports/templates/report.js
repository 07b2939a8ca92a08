"use strict";
// Text reaches the page only through append(), which never reads it as HTML.
const byId = (id) => document.getElementById(id);
const { cells, cases, statuses, state } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const PAGE = 200;
const worstFirst = ["failed", "fixed", "known", "skipped", "passed"];
let limit = PAGE;

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const td = (children, className = "") => element("td", [children].flat(), { className });
const distinct = (list, key) => [...new Set(list.map((c) => c[key]))].filter((v) => v !== undefined);
const isRed = (c) => c.status === "failed" || c.status === "fixed";
const cellHeading = (n) => [cells[n].name, element("small", [cells[n].caveats])];

function fill(id, headings, rows) {
  const head = element("tr", headings.map((heading) => element("th", [heading].flat())));
  byId(id).replaceChildren(head, ...rows.map((row) => element("tr", row)));
}

// A row for each op, and a column for each value of `key`.
function grid(id, list, key, heading, draw) {
  const columns = distinct(list, key).sort((a, b) => `${a}`.localeCompare(b, "en", { numeric: true }));
  const groups = new Map();
  for (const c of list) {
    const place = JSON.stringify([c.op, c[key]]);
    (groups.get(place) ?? groups.set(place, []).get(place)).push(c);
  }
  fill(id, ["op", ...columns.map(heading)], distinct(list, "op").sort().map((op) => [
    td(op),
    ...columns.map((column) => groups.get(JSON.stringify([op, column]))).map((g) => (g ? draw(g) : td(""))),
  ]));
}

function tally(list) {
  const counts = statuses.map((status) => [list.filter((c) => c.status === status).length, status]);
  return counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ");
}

function support(list) {
  const passed = list.filter((c) => c.status === "passed").length;
  const colour = list.some(isRed) ? "failed" : passed === list.length ? "passed" : passed ? "known" : "skipped";
  return td(`${passed}/${list.length}`, colour);
}

function tolerance(list) {
  const worst = list.reduce((a, b) => (b.used > a.used ? b : a));
  const bar = element("meter", [], { value: worst.used, title: worst.id });
  return td([bar, `${(100 * worst.used).toFixed(1)}%`]);
}

function caseRow(c) {
  const what = c.cause ?? c.message ?? (c.used === undefined ? "" : `${(100 * c.used).toFixed(1)}% of its bound`);
  const link = c.link ? [element("a", [c.link], { href: c.link })] : [];
  const detail = c.detail && element("details", [element("summary", [what]), element("pre", [c.detail]), ...link]);
  const where = td(cellHeading(c.cell).map((part) => element("div", [part])));
  return [td(c.id), where, td(c.status, c.status), td(c.stage ?? ""), td(detail ?? what)];
}

function draw() {
  const words = filters.text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const shown = cases.filter((c) =>
    ["op", "cell", "status"].every((key) => !filters[key].value || filters[key].value === `${c[key]}`) &&
    words.every((word) => c.text.includes(word)));
  const colour = (list) => (list.some(isRed) ? "failed" : list.some((c) => c.status === "passed") ? "passed" : "known");
  grid("matrix", shown, "cell", cellHeading, (list) => td(tally(list), colour(list)));
  grid("support", shown.filter((c) => c.dtype && c.status !== "skipped"), "dtype", (dtype) => dtype, support);
  grid("tolerance", shown.filter((c) => c.used !== undefined && !isRed(c) && c.used <= 1), "cell", cellHeading, tolerance);
  fill("cases", ["case", "cell", "status", "stage", "cause"], shown.slice(0, limit).map(caseRow));
  byId("count").textContent = `${Math.min(limit, shown.length)} of ${shown.length} shown, worst first. Open a cause for the detail and the rerun command.`;
  byId("more").hidden = shown.length <= limit;
}

for (const c of cases) c.text = [c.id, c.cause, c.message, c.detail].join(" ").toLowerCase();
cases.sort((a, b) => worstFirst.indexOf(a.status) - worstFirst.indexOf(b.status));
filters.op.append(new Option("all", ""), ...distinct(cases, "op").sort().map((op) => new Option(op, op)));
filters.cell.append(new Option("all", ""), ...cells.map((cell, number) => new Option(cell.name, number)));
filters.status.append(new Option("all", ""), ...worstFirst.map((status) => new Option(status, status)));
byId("headline").textContent = `OpenVINO against TensorFlow: ${state}. ${tally(cases) || "No test results"}.`;
byId("headline").className = state.startsWith("green") ? "passed" : "failed";
fill("environments", ["cell", "ran on"], cells.map((cell) => [td(cell.name), td([cell.about, " ", element("b", [cell.caveats])])]));
byId("filters").oninput = () => { limit = PAGE; draw(); };
byId("filters").onsubmit = () => false;
byId("more").onclick = () => { limit += 5 * PAGE; draw(); };
draw();
