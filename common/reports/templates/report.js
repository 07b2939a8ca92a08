// The address is the page's only state. Links and filters change it, and draw() follows.

const byId = (id) => document.getElementById(id);
const form = byId("filters"), main = byId("view");
const all = (values) => [["", "all"], ...values.map((value) => [value, value])];
const CHOICES = { // of the filters that are the same in every view
  family: all(families),
  dtype: all(dtypes),
  component: all(["translator", "transformation", "plugin", "unknown"]),
  kind: all(["defect", "limitation"]),
  cured: all(["yes", "no"]),
  live: [["", "in this cell and build"], ["anywhere", "in any cell or release"]],
};
const FILTERS = ["cell", "q", "show", ...Object.keys(CHOICES)];
const FIRST_VIEW = cells.length ? "support" : models.length ? "models" : "speed";
let typing = false; // one word is one step of the history, and not one for each letter

// What the address says, less whatever these results or this view do not have.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const name = VIEWS.has(given.get("view")) ? given.get("view") : FIRST_VIEW, view = VIEWS.get(name);
  const shows = SHOWS.filter(([show]) => view.shows?.includes(show) ?? true);
  const among = (key, options) => (view.filters.includes(key) && options.includes(given.get(key)) ? given.get(key) : "");
  const cell = cells.find((each) => each.name === given.get("cell"));
  return {
    name, view, shows,
    cell: cell ?? (view.oneCell ? cells[0] : undefined),
    lostCell: cell ? "" : given.get("cell"),
    op: given.get("op") ?? "",
    defect: given.get("defect") ?? "",
    q: given.get("q") ?? "",
    asked: lookUp(given.get("q") ?? ""),
    ...Object.fromEntries(Object.entries(CHOICES).map(([key, choices]) => [key, among(key, choices.map(([value]) => value))])),
    show: among("show", shows.map(([show]) => show)),
    limit: Math.max(PAGE, parseInt(given.get("limit")) || 0),
  };
}

function change(changes, replace = false) {
  const address = addressOf({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes });
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  draw();
}

function drawFilters(place) {
  const { view } = place, fields = form.elements;
  const options = {
    cell: [...(view.oneCell ? [] : [["", "every cell"]]), ...cells.map(({ name }) => [name, name])],
    ...CHOICES,
    show: [["", "all"], ...place.shows],
  };
  for (const key of FILTERS) {
    const field = fields[key], value = key === "cell" ? place.cell?.name ?? "" : place[key];
    field.parentElement.hidden = !view.filters.includes(key) || (key === "cell" && !cells.length);
    if (options[key] && form.dataset.view !== place.name) {
      field.replaceChildren(...options[key].map(([option, words]) => new Option(words, option)));
    }
    if (field.value !== value) field.value = value;
  }
  fields.q.placeholder = view.hint ?? "";
  const inUse = ["show", ...Object.keys(CHOICES)].filter((key) => place[key]).length;
  byId("unfold").textContent = inUse ? `Filters (${inUse})` : "Filters";
  form.dataset.view = place.name;
}

// A tab's link carries every filter along, also through the views that have no use for it.
function drawTabs({ name }) {
  const given = new URLSearchParams(location.hash.slice(1)), kept = Object.fromEntries(FILTERS.map((key) => [key, given.get(key)]));
  const tabs = [...VIEWS].filter(([, view]) => view.tab).map(([each, { tab, count }]) => h("a",
    { href: addressOf({ view: each, ...kept }), "aria-current": each === name && "page" },
    tab, count > 0 && h("small", " ", number(count))));
  byId("views").replaceChildren(...tabs);
}

function draw() {
  const place = readAddress();
  unfilled.length = 0;
  if (form.dataset.view !== place.name) byId("state").replaceChildren(stateOfRuns(place.name === "support"));
  drawTabs(place);
  drawFilters(place);
  const lost = place.lostCell && h("p.warning", `These results have no cell ${place.lostCell}.`);
  const answer = place.name !== "op" && answerFor(place.asked, place.cell ?? cells[0], place.dtype);
  main.replaceChildren(h("div", lost, answer, place.view.draw(place)));
  document.title = `${place.name === "op" ? place.op : place.view.tab} · layercheck report`;
  byId("spoken").textContent = (byId("named") ?? byId("count"))?.textContent ?? "";
}

// Each step of the history keeps how far down the reader was, and which link they left by.
const remember = (left) => history.replaceState({ ...history.state, ...left, top: scrollY }, "");

function scrollDownTo(top) {
  if (top) for (const fill of unfilled.splice(0)) fill();
  scrollTo(0, top);
}

function comeBack({ top, href }) {
  scrollDownTo(top);
  const left = [...document.links].find((each) => each.getAttribute("href") === href && main.contains(each));
  (left ?? main.querySelector("h2")).focus({ preventScroll: !left });
}

function arrive() {
  typing = false;
  draw();
  comeBack(history.state ?? { top: 0 });
}

function showMore() {
  const { limit } = readAddress(), open = [...main.querySelectorAll("details")].map((each) => each.open);
  change({ limit: limit + MORE }, true);
  main.querySelectorAll("details").forEach((each, place) => { each.open = open[place] ?? false; });
  main.querySelector(".paged").children[limit].focus();
}

// A page that is served over plain HTTP has no clipboard, but may still copy what is selected.
async function copy(text, button) {
  const words = (button.dataset.words ??= button.textContent);
  let done = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (!done) {
    const field = document.body.appendChild(h("textarea.unseen", text));
    field.select();
    done = document.execCommand("copy");
    field.remove();
    button.focus();
  }
  button.textContent = byId("spoken").textContent = done ? "Copied" : "Not copied";
  setTimeout(() => { button.textContent = words; }, 1500);
}

// A shorter list would otherwise leave the reader below its end.
function filter(changes, replace) {
  change({ limit: "", ...(readAddress().name === "defects" && { defect: "" }), ...changes }, replace);
  const hidden = main.getBoundingClientRect().top - form.getBoundingClientRect().bottom;
  if (hidden < 0) scrollBy(0, hidden);
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  filter({ [target.name]: target.value }, typing && target.name === "q");
  typing = target.name === "q";
});
byId("clear").addEventListener("click", () => {
  const { name, view } = readAddress();
  const keys = [...FILTERS.filter((key) => key !== "cell" || !view.oneCell), "defect", ...(name === "op" ? [] : ["op"])];
  filter(Object.fromEntries(keys.map((key) => [key, ""])));
  typing = false;
});
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) remember({ href: target.closest("a").getAttribute("href") });
  else if (target.id === "more") showMore();
  else if (target.id === "unfold") target.setAttribute("aria-expanded", form.classList.toggle("unfolded"));
  else if (target.id === "share") copy(location.href, target);
  else if (target.matches(".copy")) copy(target.previousSibling.textContent, target);
});
for (const event of ["scrollend", "beforeunload"]) addEventListener(event, () => remember());
addEventListener("hashchange", arrive);

// The bar stays in view, so whatever takes the focus must stop short of it.
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${form.offsetHeight}px`)).observe(form);
history.scrollRestoration = "manual";
draw();
if (history.state) scrollDownTo(history.state.top);
