// The pieces that views are made of. Text reaches the page only through append(), which never
// reads it as HTML.

const PAGE = 20, MORE = 100; // cards
const SYMBOLS = { right: "✓", covered: "△", wrong: "≠", crash: "✕", refused: "⊘", untested: "·" };

// `name` is a tag with its classes, as in "p.note". Children that are false or empty are left out.
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  add(made, children);
  return made;
}

function add(element, child) {
  if (Array.isArray(child)) for (const each of child) add(element, each);
  else if (child?.constructor === Object) for (const key in child) element.setAttribute(key, child[key]);
  else if (child) element.append(child);
}

// What lies below the first screen is filled in while the page is idle, so that typing never waits.
const unfilled = [];
const whenIdle = window.requestIdleCallback ?? ((work) => setTimeout(work, 50));

function later(element, content) {
  unfilled.push(() => add(element, content()));
  whenIdle(() => unfilled.shift()?.(), { timeout: 500 });
  return element;
}

const number = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const joined = (parts, between = ", ") => parts.filter(Boolean).flatMap((part, n) => (n ? [between, part] : [part]));
const addressOf = (place) =>
  `#${Object.keys(place).filter((key) => place[key]).map((key) => [key, place[key]].map(encodeURIComponent).join("=")).join("&")}`;
const link = (place, ...children) => h("a", { href: addressOf(place) }, children);
const opLink = (op, cell, tfOp) => link({ view: "op", op, cell: cell?.name, q: tfOp }, op);
const defectLink = (defect, cell, words = defect.name) => link({ view: "defects", cell: cell?.name, defect: defect.key }, words);
const title = (...children) => h("h2", { tabindex: -1 }, children);
const note = (...children) => h("p.note", children);
const badge = (outcome, words = WORDS.get(outcome)) =>
  h(`span.badge.${outcome}`, h("b", { "aria-hidden": true }, SYMBOLS[outcome]), " ", words);
const cellName = (cell) => [cell.name, cell.caveats && h("small", " ", cell.caveats)];
const shortType = (dtype) => dtype.replace(/^(b?f)loat|^(i)nt|^(u)int|^(c)omplex/, "$1$2$3$4").replace("string", "str");
const counted = (shown, all, noun) => h("p.note", { id: "count" }, `${number(shown)} of ${plural(all, noun)} shown.`);
const command = (text) => text && h("div.command", h("code", text), h("button.copy", { type: "button" }, "Copy"));

function table(headings, rows) {
  const head = h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)));
  const cell = (content, column) => h("td", { "data-name": headings[column] }, content);
  return h("table.plain", h("thead", head), h("tbody", rows.map((row) => h("tr", row.map(cell)))));
}

function paged(items, limit, draw) {
  const left = items.length - limit;
  return [
    h("ol.cards.paged", items.slice(0, limit).map((item) => h("li", { tabindex: -1 }, draw(item)))),
    left > 0 && h("button", { id: "more", type: "button" }, `Show more (${number(left)} left)`),
  ];
}

// The support table

const ran = (counts) => sum(["right", ...FAULTS].map((outcome) => counts[outcome] ?? 0));
const worstOf = (counts) => [...FAULTS, "right"].find((outcome) => counts[outcome]) ?? "untested";

// The known failures that cover these types, although no case of them went wrong.
const coveredBy = (row, types) => distinct(types.flatMap((dtype) => row.covered.get(dtype) ?? []));
const looksOf = (counts, covered) => (worstOf(counts) === "right" && covered.length ? "covered" : worstOf(counts));

function inWords(counts, covered = []) {
  if (looksOf(counts, covered) === "covered") return `${counts.right} of ${counts.right} agree, but covered by ${covered.join(", ")}`;
  const faults = FAULTS.map((fault) => (counts[fault] ? `, ${counts[fault]} ${WORDS.get(fault)}` : ""));
  return ran(counts) ? `${counts.right ?? 0} of ${ran(counts)} right${faults.join("")}` : "untested";
}

function totalOf(row, types) {
  const total = {};
  for (const { counts } of types.map((dtype) => row.squares.get(dtype)).filter(Boolean)) {
    for (const outcome in counts) total[outcome] = (total[outcome] ?? 0) + counts[outcome];
  }
  return total;
}

// A package's figures in a cell. With `tfOp` they are of that op alone, if the package has several.
function figuresOf(op, cell, tfOp) {
  const whole = cell.support.get(op);
  return tfOp && whole?.parts.size ? whole.parts.get(tfOp) : whole;
}

function square(op, cell, row, dtype, tfOp) {
  const found = row.squares.get(dtype);
  if (!found) return h("td.none", { "aria-label": "untested" }, SYMBOLS.untested);
  const { counts, red, never } = found, covered = coveredBy(row, [dtype]);
  const worst = looksOf(counts, covered), tried = ran(counts);
  const stale = cell.stale.has(`${op} ${dtype}`);
  const said = `${tfOp ?? op}, ${dtype}${row.extension ? ", with our extension" : ""}: ${inWords(counts, covered)}${red ? "; red" : ""}${stale ? "; stale" : ""}`;
  const looks = `${worst}${never ? ".never" : ""}${red ? ".red" : ""}${stale ? ".stale" : ""}`;
  const href = addressOf({ view: "op", op, cell: cell.name, dtype, q: tfOp });
  return h("td", h(`a.square.${looks}`, { href, title: said, "aria-label": said, "data-name": shortType(dtype) },
    (stale && worst === "right" ? "?" : SYMBOLS[worst]) + (tried ? ` ${counts.right ?? 0}/${tried}` : "")));
}

function boundUsed(op, cell, { used, usedBy }) {
  if (used === null) return h("td.none");
  const href = addressOf({ view: "op", op, cell: cell.name, q: usedBy });
  const said = `${usedBy} uses ${percent(used)} of its bound`;
  const style = `--used: ${Math.min(100 * used, 100)}%`;
  return h("td", h("a.square.used", { href, title: said, "aria-label": said, "data-name": "bound", style }, percent(used)));
}

// An op's rows in one cell. `heading` names the first of them.
function supportRows(op, cell, types, heading, tfOp) {
  const { rows, needsExtension } = figuresOf(op, cell, tfOp) ?? { rows: [{ squares: new Map(), used: null }] };
  return rows.map((row) => h("tr",
    h("th", { scope: "row" },
      row.extension ? h("span.under", "with our extension") : heading,
      !row.squares.size && h("small.narrow", "untested"),
      !row.extension && needsExtension && [" ", h("span.tag", "needs our extension")],
      row.warnings > 0 && [" ", h("a.tag", { href: addressOf({ view: "op", op, cell: cell.name, show: "warned" }) },
        `⚠ ${plural(row.warnings, "warning")}`)]),
    types.map((dtype) => square(op, cell, row, dtype, tfOp)),
    boundUsed(op, cell, row)));
}

function supportTable(corner, types, rows) {
  const columns = types.map((dtype) => h("th", { scope: "col" }, h("abbr", { title: dtype }, shortType(dtype))));
  const head = h("tr", h("th", { scope: "col" }, corner), columns, h("th", { scope: "col" }, "bound"));
  return h("table.support", { style: `--columns: ${types.length + 1}` }, h("thead", head), h("tbody", rows));
}

function legend(isQuickTier) {
  const key = (looks, symbol, words) => h("li", h(`span.square.${looks}`, h("b", symbol)), " ", words);
  return h("details", { id: "legend" }, !matchMedia("(max-width: 700px)").matches && { open: "" }, h("summary", "How to read the squares"),
    h("ul",
      key("right", SYMBOLS.right, "right"),
      key("covered", SYMBOLS.covered, COVERED),
      key("wrong", SYMBOLS.wrong, [h("strong", "silently wrong")]),
      key("crash", SYMBOLS.crash, "crashes or hangs"),
      key("refused", SYMBOLS.refused, "refused with an error"),
      key("untested", SYMBOLS.untested, "untested"),
      key("refused.never", SYMBOLS.refused, "dark: never right"),
      key("untested.red", "", "red: not as recorded"),
      key("right.stale", "?", "stale: its files changed since, so run it again")),
    note("A square shows the worst that any case did, and how many are right; many are hard on purpose (empty, NaN, huge). ",
      "A known failure counts as a failure here.", isQuickTier && " This is the precommit tier, which tries few types. The nightly tier fills the table."));
}

// Cases and benchmarks

const RED = { failed: "red: not recorded", fixed: "red: recorded as failing" };

function caseCard(c) {
  const share = c.used !== null && c.outcome === "right" && `${percent(c.used)} of its bound`;
  const stage = c.outcome !== "right" && c.stage && `at ${c.stage}`;
  const causes = c.causes.map((defect) => h("p", defectLink(defect, c.cell), ": ", defect.cause));
  return [
    h("h4", c.red && [h("span.badge.alarm", RED[c.status]), " "],
      c.stale && c.outcome === "right" ? badge("untested", "was right") : badge(c.outcome), " ", h("code", c.id)),
    note(joined([opLink(c.op, c.cell), c.cell.name, c.status === "known" ? "a known failure" : c.status === "skipped" && c.status, stage, share, c.extension && "with our extension", c.source], " · ")),
    c.warnings && h("p.warning", "⚠ ", c.warnings),
    !c.red && causes,
    c.message && h(c.red ? "p" : "p.note", c.message),
    c.red && h("details", h("summary", "Detail"), h("pre", c.detail), causes),
    command(c.rerun),
  ];
}

function benchmarks(each) {
  const [headings, ...rows] = each.table;
  const marked = rows.map(([name, ...rest], n) => [[name, each.slowdowns[n] > 1 && [" ", h("span.tag", "slower")]], ...rest]);
  const alt = `Throughput against size: ${each.op} on ${each.cell}`;
  return [
    note(joined([each.cell, each.about])),
    headings && table(headings, marked),
    each.plot && h("img", { src: `data:image/png;base64,${each.plot}`, alt }),
  ];
}
