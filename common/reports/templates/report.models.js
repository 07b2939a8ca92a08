// What the check of one model found.

const MODEL_LOOKS = { passed: "right", inconclusive: "untested" };
const findingOutcome = ({ stage, check }) =>
  (check === "crash" || check === "timeout" ? "crash" : stage === "compare" ? "wrong" : "refused");
const findingText = ({ output, message }) => (output ? `${output}: ${message}` : message);
const rightBadge = (stale) => (stale ? badge("untested", "was right") : badge("right"));
const modelName = (model) => model.model.split("/").filter(Boolean).pop();

function culpritCard(culprit, number, replay) {
  const covering = (name) => data.ops.find((op) => !op.pattern && op.covers.includes(name));
  const names = culprit.ops.map((name) => (covering(name) ? link({ view: "op", op: covering(name).name }, name) : name));
  const defect = defects.find((each) => each.name === culprit.known && each.cause === culprit.cause);
  const fix = culprit.fixed_in ? `Fixed in ${culprit.fixed_in}.` : "No release fixes it.";
  return h("li",
    h("h4", `Culprit ${number}: `, joined(names, " + "), ` at ${culprit.nodes.join(", ") || "an input"}`),
    culprit.layers.length > 0 && h("p", `In layer ${culprit.layers.join(", ")}.`),
    culprit.results.length > 0 && note(`${culprit.operands.join(", ") || "constants"} → ${culprit.results.join(", ")}`),
    h("pre", culprit.findings.map((found) => [findingText(found), found.detail].join("\n").trim()).join("\n")),
    culprit.also.length > 0 && h("p", `The same op is also wrong at ${culprit.also.join(", ")}.`),
    culprit.known && h("p", "Fits the known failure ", defect ? defectLink(defect) : culprit.known, `: ${culprit.cause} ${fix}`),
    culprit.workaround && h("p", h("strong", "To avoid it: "), culprit.workaround),
    !culprit.known && culprit.cause && h("p", culprit.cause),
    replay && command(replay));
}

function formsTable({ forms, findings }, stale) {
  const marks = {
    passed: () => rightBadge(stale),
    failed: () => badge(findings.length ? findingOutcome(findings[0]) : "wrong"),
    inconclusive: () => badge("untested", "inconclusive"),
    skipped: () => badge("untested", "not run"),
  };
  return table(["form", "verdict", "what it is", "computed in"], forms.map((form) => [
    h("strong", form.name), [marks[form.status](), form.too_coarse && ` ${form.too_coarse}`], form.title, form.computed ?? "-",
  ]));
}

function outputsTable({ outputs }, stale) {
  const byForm = (figures, written) => Object.entries(figures).map(([form, figure]) => h("div", `${written(figure)} at ${form}`));
  const exactPercent = (share) => `${(100 * share).toFixed(1)}%`;
  const errors = (output) => {
    if (!Object.keys(output.errors).length) return output.relative_error === null ? "-" : errorText(output.relative_error); // an older file
    return byForm(output.errors, output.error === null ? (share) => `${exactPercent(share)} differ` : errorText);
  };
  return table(["output", "type", "verdict", "error, of its largest value", "same top class", "bound used"], outputs.map((output) => [
    h("strong", output.name), output.type, output.right ? rightBadge(stale) : badge("wrong"), errors(output),
    Object.keys(output.agreement).length ? byForm(output.agreement, exactPercent) : "-",
    output.bound_used === null || !output.right ? "-" : percent(output.bound_used),
  ]));
}

function planList({ plan }) {
  return h("ol.plan", plan.map(({ action, culprits }) => {
    const [words, ...flags] = action.split(" --");
    return h("li", `For culprit${culprits.length > 1 ? "s" : ""} ${culprits.join(", ")}: ${words}`,
      flags.length > 0 && command(["", ...flags].join(" --").trim()));
  }));
}

function harmsTable({ harms }) {
  return [
    table(["layer", "error that it causes alone", "constant", "values", "largest loss"],
      harms.map((harm) => [h("strong", harm.layer), errorText(harm.error), harm.constant, number(harm.size), harm.change])),
    note(h("code", "ovc --compress_to_fp16=False"), " keeps every constant in float32."),
  ];
}

function pricePart({ quantisation: { costs, dynamic_group_size: group }, said }) {
  return [
    costs.length > 0 && [h("p", `${said.price}:`), table(["output", "cost"], costs.map((cost, n) => [h("strong", cost.name), said.costs[n]]))],
    said.ranges.length > 0 && h("ul", said.ranges.slice(0, 5).map((text) => h("li", text))),
    note(`The plugin's dynamic quantisation: ${group ? `allowed, in groups of ${group}` : "off"}.`),
  ];
}

function timesPart({ times, said }) {
  return [
    h("p", said.speed),
    said.engines.length > 0 && table(["engine", `one call (${times.shapes})`, "as"], said.engines.map(([engine, ...rest]) => [h("strong", engine), ...rest])),
    times.slowest.length > 0 && h("p", "OpenVINO's slowest layers:"),
    times.slowest.length > 0 && table(["layer", "runs as", "share of the time"],
      times.slowest.map((layer) => [layer.name, layer.kind, percent(layer.share)])),
  ];
}

function modelCard(model) {
  const stale = model.stale.length > 0, looks = stale && model.status === "passed" ? "untested" : MODEL_LOOKS[model.status];
  const outcome = looks ?? (model.findings.length ? findingOutcome(model.findings[0]) : "wrong");
  const { openvino, emulated } = model.environment;
  const inputs = model.samples.length ? plural(model.samples.length, "sample") : `inputs generated from seed ${model.seed}`;
  const hazards = model.hazards.map(({ op, nodes, when, known }) => `${op} at ${nodes.slice(0, 3).join(", ")} is wrong for ${when} (${known})`);
  const untranslated = model.untranslated.length > 0 && `No translator for ${model.untranslated.join(", ")}.`;
  const unsearched = model.search === "skipped" && model.status === "failed" && "No search was made for the cause.";
  const part = (name, heading, present, draw) => present && h(`section.${name}`, heading && h("h4", heading), draw(model, stale));
  const paragraphs = (texts) => texts.map((text) => text && h("p", text));
  return h("section.model",
    h("h3", badge(outcome, model.status), ` ${modelName(model)} in ${model.cell}${emulated ? " (emulated)" : ""}`),
    note(`${model.title}: ${model.kind}, on OpenVINO ${openvino.split("-")[0]}, with ${inputs}`, model.origin.made && `, made ${model.origin.made}`),
    model.part.length > 0 && note(`Only this part: ${model.part.join(" ")}`),
    stale && h("p.warning", `Stale: ${model.stale.join(", ")} changed since.`),
    part("forms", "", model.forms.length > 0, formsTable),
    part("outputs", "", model.outputs.length > 0, outputsTable),
    paragraphs([...model.findings.map(findingText), untranslated, ...model.reasons, ...model.notes, ...model.said.bits, unsearched]),
    part("steps", "What to do", model.plan.length > 0, planList),
    h("ol.cards", model.culprits.map((culprit, n) => culpritCard(culprit, n + 1, model.replays[n]))),
    part("price", "Quantising", model.quantisation, pricePart),
    part("noise", "Noise by layer", model.quantisation?.layers.length > 0, noisePlot),
    part("harms", "The constants that f16 hurts most", model.harms.length > 0, harmsTable),
    part("hazards", "Other data could set off known failures", hazards.length > 0, () => h("ul", hazards.map((text) => h("li", text)))),
    part("depth", "Error by depth", model.depth.length > 0, depthPlot),
    part("times", "Time", model.times, timesPart),
    part("irs", "The IRs that were checked", model.kept_irs.length > 0, () => model.kept_irs.map(command)),
    model.sketch.length > 0 && h("details.graph", model.culprits.length > 0 && { open: "" },
      h("summary", `Its graph: ${plural(sum(model.sketch.map((box) => box.size)), "op")}`), graphSketch(model)));
}
