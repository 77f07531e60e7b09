// A search's open list, or one for each side: as a table, as cards with pictures, or in a line.
function openLists(looks) {
  const el = make("div", { class: "lists" });
  const priorityOf = (run, step) => (run.priority.length ? [cost(run.priority[step])] : []);

  // A value that RBFS has backed up is no sum of g and h.
  function numbers(run, step) {
    if (run.kind[step] === BACK && run.informed) return [cost(run.g[step]), "–", cost(fOf(run, step))];
    return (run.informed ? [run.g[step], run.h[step], fOf(run, step)] : [run.g[step]]).map((value) => cost(value));
  }

  function cards(run, steps, em) {
    const sum = ([g, h, f]) => (f === undefined ? `g=${g}` : h === "–" ? `f=${f}` : `${g}+${h}=${f}`);
    const card = (step) => [looks.draw(run.state[step], em), sum(numbers(run, step)), ...priorityOf(run, step).map((key) => make("b", { title: "priority" }, key))];
    return make("div", { class: "cards" }, ...steps.map((step) => make("div", { class: "entry" }, ...card(step))));
  }

  function table(run, steps, em) {
    const line = (tag, cells) => make("tr", { class: tag === "td" ? "entry" : "" }, ...cells.map((cell) => make(tag, {}, cell)));
    const lines = steps.map((step) => line("td", [looks.draw(run.state[step], em), ...numbers(run, step), ...priorityOf(run, step)]));
    const headings = ["state", ...(run.informed ? "ghf" : "g"), ...(run.priority.length ? ["priority"] : [])];
    return make("div", { class: "lines" }, make("table", {}, line("th", headings), ...lines));
  }

  function list(run, heading, steps, count, em) {
    const more = count > steps.length ? `, the first ${steps.length} of ${grouped(count)}` : count === 0 ? ": none" : "";
    return make("div", { class: "list" }, make("div", { class: "title" }, heading + more), (looks.arePictures() ? cards : table)(run, steps, em));
  }

  // With each node's f, as on the picture.
  function inALine(run, heading, steps, count) {
    const entry = (step) => (looks.arePictures() ? valueOf(run, step) : `${looks.wordsOf(run.state[step])} ${valueOf(run, step)}`);
    const entries = [...steps.map(entry), ...(steps.length && count > steps.length ? ["…"] : [])];
    const name = run.sides > 1 ? heading.replace("Open, from", "From") : heading.split(",")[0];
    return make("div", { class: "list brief" }, make("span", { class: "title" }, `${name} (${grouped(count)})`), ` ${entries.join(" · ")}`);
  }

  // Where nothing may scroll, the lists are shortened until they fit.
  function draw(run, moment, { em, isFitted, isBrief }) {
    const headings = run.sides > 1 ? ["Open, from the start", "Open, from the goal"] : [run.order];
    const overflows = (node) => node.scrollWidth > node.clientWidth || (!isBrief && node.scrollHeight > node.clientHeight);
    for (let most = LISTED; most >= 0; most--) {
      el.replaceChildren(...headings.map((heading, side) => (isBrief ? inALine : list)(run, heading, moment.first[side].slice(0, most), moment.waiting[side], em)));
      if (!isFitted || !overflows(el)) break;
    }
    if (looks.arePictures() && !isFitted) el.append(list(run, "Expanded, latest first", moment.latest, moment.closed.length, em));
  }

  return { el, draw };
}
