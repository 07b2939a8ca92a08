// Can I use this op? The table of all packages, and the view of one.

const ROW_HEIGHT = 29; // pixels, at least
const familyOf = (op) => (op.pattern ? "patterns" : op.family);
const families = distinct(data.ops.filter((op) => !op.pattern).map(familyOf)).sort()
  .concat(data.ops.some((op) => op.pattern) ? ["patterns"] : []);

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

function familyTable(family, members, cell, types) {
  const rows = members.map(({ op, tfOp }) => {
    const own = tfOp && cell.support.get(op.name)?.parts.size ? tfOp : undefined;
    return supportRows(op.name, cell, types, [opLink(op.name, cell, own), own ? h("small", `only its cases of ${own}`) : otherNames(op)], own);
  });
  if (family !== "patterns") return [h("h3.unseen", family), supportTable(family.replaceAll("_", " "), types, rows)];
  return [
    h("h3", "Ops in company"),
    note("These are not single ops, but graphs that OpenVINO fuses or reorders, and their near misses."),
    supportTable("pattern", types, rows),
  ];
}

// The rows that the words ask for. An op's name finds that op, and no longer name that holds it.
function rowsAskedFor({ q, asked }) {
  const fits = matcher(q), word = q.trim().toLowerCase();
  if (!asked) return data.ops.filter((op) => fits([op.name, familyOf(op), ...op.covers].join(" "))).map((op) => ({ op }));
  return data.ops.flatMap((op) => (!asked.isSure && [op.name, familyOf(op)].includes(word) ? [{ op }]
    : asked.ops.filter((tfOp) => packagesOf(tfOp).includes(op.name)).map((tfOp) => ({ op, tfOp }))));
}

function noSuchRow({ q, cell }) {
  const letters = plainName(q), similar = letters ? Object.keys(data.names.packages).filter((op) => plainName(op).includes(letters)) : [];
  return h("p", { id: "nothing" }, `No package in these results fits “${q}”, and TensorFlow has no op of that name. `,
    similar.length > 0 && ["These have it in theirs: ", joined(similar.slice(0, PAGE).map((op) => link({ cell: cell.name, q: op }, op))), similar.length > PAGE ? " and more. " : ". "],
    "Check the spelling, or look for the words in the ", link({ view: "defects", cell: cell.name, q }, "defects"), " or the ", link({ view: "cases", q }, "cases"), ".");
}

function supportView(place) {
  const { cell } = place;
  if (!cell) return [title("There are no test results"), note("Make them with ", h("code", data.commands.test), ".")];
  const asked = rowsAskedFor(place), figures = ({ op, tfOp }) => figuresOf(op.name, cell, tfOp);
  const present = asked.filter((row) => figures(row) || place.show === "untested");
  const shown = present.filter((row) => (!place.family || place.family === familyOf(row.op)) && hasToShow(figures(row), place));
  const rowsHere = [...cell.support.values()].flatMap(({ rows }) => rows);
  const types = dtypes.filter((dtype) => rowsHere.some((row) => row.squares.has(dtype)));
  let above = 0;
  const sections = families.map((family) => {
    const members = shown.filter(({ op }) => familyOf(op) === family);
    const section = h("section.family", { style: `--rows: ${members.length}` }), inSight = above < innerHeight;
    const content = () => familyTable(family, members, cell, types);
    above += members.length * ROW_HEIGHT;
    if (inSight && members.length) add(section, content());
    return members.length > 0 && (inSight ? section : later(section, content));
  });
  const absent = asked.length - present.length, hidden = present.length - shown.length;
  return [
    title(`Can I use this op in ${cell.name}? `, h("small", joined([`OpenVINO ${cell.release}`, cell.caveats]))),
    shown.length > 0 && legend(cell.tier === "precommit"),
    counted(distinct(shown.map(({ op }) => op)).length, place.show === "untested" ? data.ops.length : cell.support.size, "package"),
    !shown.length && hidden > 0 && h("p", { id: "hidden" }, `The filters hide ${plural(hidden, "row")} with results. `, link({ cell: cell.name, q: place.q }, "Drop them")),
    absent > 0 && !place.asked && h("p.note", { id: "absent" }, `${number(absent)} more did not run in this cell. `, link({ cell: cell.name, q: place.q, show: "untested" }, "List them")),
    sections,
    !asked.length && place.q && !place.asked && noSuchRow(place),
  ];
}

function opDefects(op, place, tfOp) {
  const { cell, dtype, show } = place, fits = defectMatcher(place);
  const shownByTfOp = new Set(tfOp && casesOf({ ...place, dtype: "", show: "" }).flatMap((c) => c.causes));
  const here = (defect) => defect.seen.filter((seen) => seen.op === op.name && seen.cell === cell);
  const wanted = (defect) => (shownByTfOp.has(defect) || fits(defect)) && (!show || show === defect.outcome);
  const cards = (list) => h("ol.cards", byCause(list).map((entries) => h("li", defectCard(entries, cell, { op: op.name }))));
  const folded = (words, list) => list.length > 0 && h("details.group", h("summary", `${words}: ${byCause(list).length}`), cards(list));
  const own = op.own.map((number) => defects[number]), seen = own.filter((defect) => here(defect).length);
  const shown = seen.filter((defect) => wanted(defect) && here(defect).some((each) => !dtype || each.dtype === dtype));
  const unseen = [...own.filter((defect) => !seen.includes(defect)), ...op.also.map((number) => defects[number])];
  return h("section", { id: "defects" },
    h("h3", `Defects in ${cell.name}`),
    note(seen.length ? `${byCause(shown).length} of the ${byCause(seen).length} that its cases show here, the worst first.` : "Its cases show no recorded defect here."),
    cards(shown),
    folded("Not shown by these cases, but may bear on it here", unseen.filter((defect) => isLive(defect, cell) && wanted(defect))),
    folded("Recorded for it in other cells or releases", own.filter((defect) => unseen.includes(defect) && !isLive(defect, cell) && wanted(defect))));
}

function opView(place) {
  const op = ops.get(place.op), { cell, dtype } = place;
  if (!op) return [title(`These results have no package named ${place.op}`), answerFor(lookUp(place.op), cell), h("p", link({ q: place.op }, "Search the table"))];
  const named = place.asked?.ops.filter((each) => op.covers.includes(each)) ?? [];
  const tfOp = named.length === 1 && !op.pattern ? named[0] : undefined;
  const rowsOfOp = cells.flatMap((each) => figuresOf(op.name, each, tfOp)?.rows ?? []);
  const types = dtypes.filter((each) => rowsOfOp.some((row) => row.squares.has(each)));
  const heading = (each) => h("a", { href: addressOf({ view: "op", op: op.name, cell: each.name, dtype, q: tfOp }), "aria-current": each === cell }, cellName(each));
  const benches = timed.filter((each) => each.op === op.name), shown = casesOf(place);
  return [
    title(op.name, " ", h("small", `${op.pattern ? "a pattern of " : ""}${op.covers.join(", ")}`)),
    cell && [
      h("p.answer", inShort(op.name, cell, tfOp, dtype), dtype && [" ", link({ view: "op", op: op.name, cell: cell.name, q: tfOp }, "All types")]),
      supportTable("cell", types, cells.flatMap((each) => supportRows(op.name, each, types, heading(each), tfOp))),
      legend(),
      opDefects(op, place, tfOp),
    ],
    h("section", { id: "benchmarks" }, h("h3", "Benchmarks"),
      benches.length ? benches.map(benchmarks) : note("It was not timed. ", h("code", data.commands.bench), " does that.")),
    cell && [
      h("h3", `Cases in ${cell.name}`),
      counted(shown.length, casesOf({ cell, op: op.name, q: "" }).length, "case"),
      paged(shown, place.limit, caseCard),
    ],
  ];
}
