// One search's half of the stepper: its picture, its step in words, its algorithm and its open list.
const VERBS = ["Start", "Expand", "Generate", "Cut", "Duplicate", "Back up", "Goal"];

// `lookOf(state, size)` draws a state. `menu` chooses the method, if there is a kernel to ask.
function searchPanel(map, lookOf, menu) {
  const [title, ending, counts] = [make("b", { class: "label" }), make("div", { class: "ending" }), make("div", { class: "total" })];
  const [now, listing, lists, tree] = [make("div", { class: "now" }), make("div", { class: "listing" }), make("div", { class: "lists" }), treeView()];
  const showListing = onChange((lines) => listing.replaceChildren(...lines.map((line) => make("div", {}, line || " "))));
  const numbers = (run, step) => (run.informed && run.h[step] !== null ? [run.g[step], run.h[step], fOf(run, step)] : [run.g[step]]).map(cost);

  function list(run, heading, steps, count, hasPictures) {
    const more = count > steps.length ? `, the first ${steps.length} of ${grouped(count)}` : count === 0 ? ": none" : "";
    const sum = ([g, h, f]) => (f ? `${g}+${h}=${f}` : `g=${g}`);
    const priority = (step) => (run.priority.length ? [cost(run.priority[step])] : []);
    const card = (step) => make("div", { class: "entry" }, lookOf(run.state[step], 50), sum(numbers(run, step)), ...priority(step).map((key) => make("b", { title: "priority" }, key)));
    const cards = () => make("div", { class: "cards" }, ...steps.map(card));
    const line = (tag, cells) => make("tr", { class: tag === "td" ? "entry" : "" }, ...cells.map((cell) => make(tag, {}, cell)));
    const lines = () => steps.map((step) => line("td", [lookOf(run.state[step]), ...numbers(run, step), ...priority(step)]));
    const headings = ["state", ...(run.informed ? "ghf" : "g"), ...(run.priority.length ? ["priority"] : [])];
    const table = () => make("div", { class: "lines" }, make("table", {}, line("th", headings), ...lines()));
    return make("div", { class: "list" }, make("div", { class: "title" }, heading + more), hasPictures ? cards() : table());
  }

  function draw(run, moment, { spots, asTree, hasPictures }) {
    const { step } = moment;
    const [g, h, f] = numbers(run, step);
    const isLast = step === run.steps - 1;
    title.textContent = run.label;
    if (menu) menu.value = run.method;
    tree.el.hidden = !asTree;
    if (map) map.el.hidden = asTree;
    asTree ? tree.draw(run, moment, lookOf) : map.draw(run, moment, spots);

    const verb = make("b", { class: "event" }, VERBS[run.kind[step]] + (run.side[step] ? ", from the goal" : ""));
    const facts = (f ? `g = ${g}, h = ${h}, f = ${f}` : `g = ${g}`) + (moment.bound === undefined ? "" : ` · bound ${cost(moment.bound)}`);
    const state = lookOf(run.state[step], 76);
    now.replaceChildren(hasPictures ? state : "", make("div", {}, row(verb, hasPictures ? "" : state), make("div", { class: "facts" }, facts), counts));
    counts.textContent = `${isLast && !run.whole ? "At least " : ""}${grouped(moment.expanded)} expanded, ${grouped(moment.generated)} generated`;
    ending.textContent = isLast || !run.whole ? run.ending : "";
    ending.classList.toggle("fault", !run.whole);

    showListing(run.listing);
    listing.hidden = !run.listing.length;
    [...listing.children].forEach((line, index) => line.classList.toggle("running", index === run.line[step]));
    const running = listing.querySelector(".running");
    if (running) listing.scrollTop = running.offsetTop - listing.clientHeight / 2;

    const sides = run.side[1] ? ["Open, from the start", "Open, from the goal"] : [run.order];
    lists.replaceChildren(
      ...sides.map((side, index) => list(run, side, moment.first[index], moment.waiting[index], hasPictures)),
      hasPictures ? list(run, "Expanded, latest first", moment.latest, moment.closed.length, true) : "",
    );
    el.classList.remove("stale");
  }

  // The kernel is at work on another question, so nothing here may pass for its answer.
  function fade() {
    el.classList.add("stale");
    ending.textContent = counts.textContent = "";
    map?.fade();
  }

  const left = column(map?.el ?? "", tree.el, now, ending);
  const el = make("div", { class: "panel column" }, make("div", { class: "row heading" }, title, menu ?? ""), make("div", { class: "halves" }, left, column(listing, lists)));
  tree.el.hidden = Boolean(map);
  return { el, map, draw, fade };
}
