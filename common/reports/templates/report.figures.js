// A model's pictures: its error by depth, the noise of quantising, and the sketch of its graph.

const UNBOUNDED = 1e30; // stands for an infinite error, which JSON cannot hold
const TOP_POWER = 2; // of ten; beyond it a tensor is simply wrong
const errorText = (error) => (error >= UNBOUNDED ? "infinite" : error ? error.toExponential(1) : "0");

function svg(name, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  add(made, children);
  return made;
}

// Places are percentages, so that the plot narrows on a phone and its text does not shrink.
function depthPlot({ depth }) {
  const forms = distinct(depth.flatMap((probe) => Object.keys(probe.errors)));
  const errors = depth.flatMap((probe) => Object.values(probe.errors));
  const low = -8, high = Math.min(TOP_POWER, Math.max(-4, Math.ceil(Math.log10(Math.max(...errors)))));
  const last = depth.at(-1).depth, x = (probe) => `${(100 * probe.depth) / last}%`;
  const y = (power) => `${(100 * (high - Math.min(high, Math.max(low, power)))) / (high - low)}%`;
  const height = (probe, form) => y(Math.log10(probe.errors[form]));
  const powers = Array.from({ length: high - low + 1 }, (_, n) => low + n).filter((power) => high - low < 7 || power % 2 === 0);
  const grid = powers.map((power) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: y(power), y2: y(power) }),
    svg("text", { x: -8, y: y(power), dy: 4, "text-anchor": "end" }, `${power === low ? "≤" : power === TOP_POWER ? "≥" : ""}1e${power}`),
  ]);
  const culprits = depth.filter((probe) => probe.culprit).map((probe) => [
    svg("line", { class: "culprit", x1: x(probe), x2: x(probe), y1: 0, y2: "100%" }),
    svg("text", { class: "culprit", x: x(probe), y: -8, "text-anchor": "middle" }, `${probe.culprit}`),
  ]);
  const lines = forms.map((form, n) => svg("g", { class: `series${n}` },
    depth.filter((probe) => form in probe.errors).map((probe, place, all) => [
      place > 0 && svg("line", { x1: x(all[place - 1]), y1: height(all[place - 1], form), x2: x(probe), y2: height(probe, form) }),
      svg("circle", { cx: x(probe), cy: height(probe, form), r: 3 }, svg("title", `${probe.node}: ${errorText(probe.errors[form])} at ${form}`)),
    ])));
  const ends = [["0%", "start", "inputs"], ["100%", "end", `after ${plural(last, "op")}`]]
    .map(([at, anchor, words]) => svg("text", { x: at, y: "100%", dy: 20, "text-anchor": anchor }, words));
  const rows = depth.map((probe) => [probe.node, probe.op, ...forms.map((form) => (form in probe.errors ? errorText(probe.errors[form]) : "-"))]);
  return [
    h("p", joined([...forms.map((form, n) => h(`strong.series${n}`, `● ${form}`)), culprits.length > 0 && h("strong.culprit", "┆ culprit")], "  ")),
    h("div.plot", svg("svg", { role: "img", "aria-label": "OpenVINO's error along the graph. The table below has its figures." }, grid, culprits, lines, ends)),
    note("Each error is a share of that tensor's largest value. To expose a tensor stops some fusions, so the plot gives no verdict."),
    h("details", h("summary", `The ${plural(depth.length, "tensor")}`), table(["tensor", "op", ...forms], rows)),
  ];
}

// A bar is the noise that a layer adds, and a dot is all that its result has. The scale is of powers of ten.
function noisePlot({ quantisation: { layers } }) {
  const low = -4, noise = (share) => `${(100 * share).toFixed(2)}%`;
  const depthOf = (share) => (100 * Math.min(-low, Math.max(0, -Math.log10(share)))) / -low;
  const width = 100 / layers.length;
  const grid = [0, -1, -2, -3, low].map((power) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: `${depthOf(10 ** power)}%`, y2: `${depthOf(10 ** power)}%` }),
    svg("text", { x: -8, y: `${depthOf(10 ** power)}%`, dy: 4, "text-anchor": "end" }, `${Number((10 ** (power + 2)).toPrecision(1))}%`),
  ]);
  const marks = layers.map(({ node, added, total }, n) => svg("g",
    svg("title", `${node}: adds ${noise(added)}, has ${noise(total)}`),
    svg("rect", { class: "series0", x: `${(n + 0.1) * width}%`, width: `${0.8 * width}%`, y: `${depthOf(added)}%`, height: `${100 - depthOf(added)}%` }),
    svg("circle", { class: "series1", cx: `${(n + 0.5) * width}%`, cy: `${depthOf(total)}%`, r: 3 })));
  const ends = [["0%", "start", "first layer"], ["100%", "end", "last layer"]]
    .map(([at, anchor, words]) => svg("text", { x: at, y: "100%", dy: 20, "text-anchor": anchor }, words));
  const ranked = [...layers].sort((a, b) => b.added - a.added);
  return [
    h("p", h("strong.series0", "▮ added by the layer"), "  ", h("strong.series1", "● with what it inherits")),
    h("div.plot", svg("svg", { role: "img", "aria-label": "The noise of quantising along the graph. The table below has its figures." }, grid, marks, ends)),
    note("Each is a root mean square, as a share of that of the layer's unquantised result."),
    h("details", h("summary", `The ${plural(layers.length, "layer")}, the noisiest first`),
      table(["layer", "op", "in the IR", "adds", "has"], ranked.map((each) => [each.node, each.op, each.layer, noise(each.added), noise(each.total)]))),
  ];
}

// An edge that passes over boxes runs beside them, in the innermost lane that is free.
function lanesOf(sketch) {
  const edges = sketch.flatMap((box, to) => box.sources.filter((from) => from < to - 1).map((from) => ({ from, to })));
  edges.sort((a, b) => (a.to - a.from) - (b.to - b.from));
  edges.forEach((edge, n) => {
    const taken = edges.slice(0, n).filter((other) => other.from < edge.to && edge.from < other.to).map((other) => other.lane);
    for (edge.lane = 1; taken.includes(edge.lane);) edge.lane++;
  });
  return edges;
}

// Each box takes two rows of a grid, so that an edge can begin and end at a box's middle.
function graphSketch({ sketch }) {
  const edges = lanesOf(sketch), lanes = Math.max(1, ...edges.map((edge) => edge.lane));
  const boxes = sketch.map((box, n) => {
    const looks = `${box.culprits.length ? ".blamed" : ""}${box.sources.includes(n - 1) ? ".follows" : ""}${box.size > 1 ? ".many" : ""}`;
    const scope = box.first.slice(0, box.first.indexOf("/") + 1);
    const last = box.last.startsWith(scope) ? box.last.slice(scope.length) : box.last;
    return h(`div.box${looks}`, { role: "listitem", style: `grid-row: ${2 * n + 1} / span 2` },
      box.culprits.length > 0 && [h("span.badge.alarm", `culprit ${box.culprits.join(", ")}`), " "],
      h("strong", box.size > 1 && `${plural(box.size, "op")}: `, box.ops.join(", ")), " ",
      h("span.quiet", box.first, box.size > 1 && ` … ${last}`));
  });
  const arcs = edges.map(({ from, to, lane }) =>
    h("div.edge", { "aria-hidden": true, style: `grid-row: ${2 * from + 2} / ${2 * to + 2}; width: ${(100 * lane) / lanes}%` }));
  return [
    note("Data flows downwards. A shaded box stands for several ops, and names the commonest."),
    h("div.sketch", { role: "list", style: `--lanes: ${lanes}` }, boxes, arcs),
  ];
}
