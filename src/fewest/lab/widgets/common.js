// Elements are made node by node, and text is only ever set as text.
const SVG_TAGS = new Set(["svg", "rect", "circle", "line", "polyline", "text"]);
const GROUP_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const button = (label, onclick) => make("button", { type: "button", onclick }, label);
const row = (...children) => make("div", { class: "row" }, ...children);

function frame(el, kind, ...children) {
  // JupyterLab would take the keys for its own shortcuts.
  const root = make("div", { class: `fewest ${kind}`, "data-lm-suppress-shortcuts": "true" }, ...children);
  el.append(root);
  return root;
}

function put(model, name, value) {
  model.set(name, value);
  model.save_changes();
}

function watch(model, names, update) {
  for (const name of names) model.on(`change:${name}`, update);
  update();
}

function statusLine(model) {
  const text = make("span", { class: "status", role: "status" });
  const cancel = button("Cancel", () => model.send({ do: "cancel" }));
  watch(model, ["status", "busy"], () => {
    text.textContent = model.get("status");
    cancel.hidden = !model.get("busy");
  });
  return row(cancel, text);
}

// Play, pause, step and speed. `step(1 or -1)` returns whether it could.
function player(step, perSecond, mostPerSecond) {
  let timer = null;
  const speed = make("input", { type: "range", min: 0, max: Math.log(mostPerSecond), step: "any", "aria-label": "Speed" });
  speed.value = Math.log(perSecond);
  const toggle = button("Play", () => (timer ? pause() : play()));
  function pause() {
    clearTimeout(timer);
    [timer, toggle.textContent] = [null, "Play"];
  }
  function play() {
    pause();
    if (step(1)) [timer, toggle.textContent] = [setTimeout(play, 1000 / Math.exp(speed.value)), "Pause"];
  }
  const once = (by) => () => (pause(), step(by));
  const el = row(button("Back", once(-1)), toggle, button("Step", once(1)), make("label", {}, "Speed", speed));
  return { el, play, pause };
}

// Buttons of which one is pressed. Each choice is a label and a colour.
function palette(choices) {
  const chosen = { index: 0 };
  const buttons = choices.map(([label, colour], index) => {
    const node = button(label, () => press(index));
    node.prepend(make("span", { class: "swatch", style: { background: colour } }));
    return node;
  });
  function press(index) {
    chosen.index = index;
    buttons.forEach((node, other) => node.setAttribute("aria-pressed", other === index));
  }
  press(0);
  return Object.assign(chosen, { el: row(...buttons) });
}

// `marks` may colour cells, by their number.
function mazePicture(grid, start, end, most, marks = new Map()) {
  const [rows, columns] = [grid.length, grid[0].length];
  const svg = make("svg", { class: "maze", viewBox: `0 0 ${columns} ${rows}`, width: columns * Math.min(28, most / columns) });
  grid.forEach((cells, y) =>
    cells.forEach((cell, x) => {
      svg.append(make("rect", { x, y, width: 1, height: 1, class: cell === 1 ? "wall" : marks.get(y * columns + x) ?? "floor" }));
      if (cell === 2) svg.append(make("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.28, class: "coin" }));
    }),
  );
  for (const [cell, letter] of [[end, "E"], [start, "S"]]) {
    if (Array.isArray(cell)) svg.append(make("text", { x: cell[1] + 0.5, y: cell[0] + 0.78 }, letter));
  }
  return svg;
}

const routeLine = (cells) => make("polyline", { class: "route", points: cells.map(([y, x]) => `${x + 0.5},${y + 0.5}`).join(" ") });
