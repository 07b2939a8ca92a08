// The answer for one of TensorFlow's ops, which every view gives when the search names one.

const plainName = (name) => name.toLowerCase().replace(/[\s_-]/g, "");
const withoutVersion = (name) => plainName(name).replace(/v\d$/, "");
const tfOps = Object.keys(data.names.packages);
const tfOpByName = new Map(tfOps.map((op) => [plainName(op), op]));
const functions = new Map(Object.entries(data.names.functions));
// The modules whose functions leave the start of their op's name off, as tf.sparse.reshape does.
const OP_PREFIXES = new Map([["strings", "string"], ["sparse", "sparse"], ["random", "random"], ["ragged", "ragged"]]);

// Undefined if the words name no op. Unless it `isSure`, they may also be a plain word, as "empty" is.
function lookUp(query) {
  const typed = query.trim().replace(/\(.*\)$/, "");
  const path = typed.toLowerCase().match(/^(?:tf|tensorflow)\.(?:compat\.v\d\.)?(?:math\.|nn\.)?([\w.]+)$/)?.[1];
  if (!path || path.startsWith("raw_ops.")) {
    const name = path?.slice("raw_ops.".length) ?? typed, op = tfOpByName.get(plainName(name));
    if (op) return { typed, ops: [op], isSure: Boolean(path) || name === op };
    return functions.get(name)?.length ? { typed, ops: functions.get(name), isSure: false } : undefined;
  }
  const [name, module] = path.split(".").reverse(), prefix = OP_PREFIXES.get(module) ?? "";
  const wanted = plainName(name.startsWith(prefix) ? name : prefix + name);
  const alike = tfOps.filter((op) => [plainName(op), withoutVersion(op)].includes(wanted));
  return { typed, ops: functions.get(path) ?? alike, isSure: true, isFunction: true };
}

// A package's figures in a sentence: of one of its ops with `tfOp`, and of one type with `dtype`.
function inShort(op, cell, tfOp, dtype) {
  const support = figuresOf(op, cell, tfOp), types = dtype ? [dtype] : dtypes;
  const isPooled = tfOp && ops.get(op).covers.length > 1 && !cell.support.get(op)?.parts.size;
  const where = `${tfOp && !isPooled ? `${tfOp} in` : "In"} ${cell.name}${dtype ? `, on ${dtype}` : ""}`;
  if (!support) return [badge("untested", "not run"), ` ${where}: no case ran.`];
  const [plain, extended] = support.rows.map((row) => totalOf(row, types));
  const [covered, coveredExtended] = support.rows.map((row) => coveredBy(row, types));
  const looks = looksOf(plain, covered), stale = types.some((each) => cell.stale.has(`${op} ${each}`));
  const skipped = looks === "untested" && casesOf({ cell, op, dtype, q: "" }).find((c) => c.message && (!tfOp || c.has(tfOp)));
  return [
    stale ? badge("untested", "stale") : badge(looks, WORDS.get(looks) ?? "has known failures"),
    ` ${where}: ${inWords(plain, covered)}`, skipped ? ` (${skipped.message}).` : ".",
    isPooled && ` These results do not tell ${tfOp} from the other ops of its package.`,
    support.needsExtension && [" ", h("strong", "It needs our extension"), ", ", h("code", `ops/${op}/extension.py`), "."],
    extended && ` With the extension: ${inWords(extended, coveredExtended)}.`,
  ];
}

function withoutPackage(tfOp, cell) {
  const { gaps, release } = data.names, build = `The TensorFlow frontend of OpenVINO ${release}`;
  if (Object.hasOwn(gaps, tfOp)) return [badge("untested", "not covered"), ` ${tfOp}: ${build} translates it, but no package tests it. ${gaps[tfOp]}`];
  const isThatBuild = !cell || (cell.usualFrontend && cell.release === release);
  return [
    isThatBuild ? badge("refused", "not translated") : badge("untested", "not covered"),
    ` ${tfOp}: no package tests it. ${build} has no translator for it, and refuses a model that has it.`,
  ];
}

function answerForOp(tfOp, cell, dtype) {
  const packages = packagesOf(tfOp), answer = (...content) => h("p.answer", content);
  if (!packages.length) return answer(withoutPackage(tfOp, cell));
  const ranHere = packages.filter((op) => cell && figuresOf(op, cell, tfOp));
  const works = ranHere.some((op) => cell.support.get(op).parts.size + (ops.get(op).covers.length === 1) > 0
    && totalOf(figuresOf(op, cell, tfOp).rows[0], dtypes).right);
  const own = defects.filter((defect) => isLive(defect, cell) && defect.tfOps.includes(tfOp));
  const refusal = !works && own.find((defect) => defect.refuses.includes(tfOp));
  return [
    refusal && answer(badge("refused", /no (rule|translator)/.test(refusal.cause) ? "not translated" : "always refused"),
      ` ${tfOp}: ${refusal.cause} `, defectLink(refusal, cell, refusal.key), refusal.cured === "yes" && [". ", h("code", "fix"), " has a repair for it."]),
    ranHere.map((op) => answer(inShort(op, cell, tfOp, dtype), " See ", opLink(op, cell, tfOp), ".")),
    !ranHere.length && !refusal && [
      answer(badge("untested", "not run"), ` ${tfOp}: ${packages.join(" and ")} can test it, but these results have no case of it${cell ? ` in ${cell.name}` : ""}. `,
        own.length > 0 && link({ view: "defects", cell: cell?.name, q: tfOp }, `It is named by ${plural(byCause(own).length, "known failure")}.`)),
      command([data.commands.test, tfOp, cell?.flags].filter(Boolean).join(" ")),
    ],
  ];
}

function answerFor(asked, cell, dtype) {
  if (!asked) return null;
  const { typed, ops: named, isFunction } = asked;
  return h("section", { id: "named" },
    isFunction && note(named.length ? `${typed} stands for ${named.join(", ")}.`
      : `No single op is known for ${typed}. It is made of several, or misspelt. Search for those ops, or check a model that uses it.`),
    named.map((tfOp) => answerForOp(tfOp, cell, dtype)));
}
