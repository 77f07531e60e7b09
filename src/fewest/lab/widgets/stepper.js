const SHOWN = 10;
const VERBS = { start: "Start", expand: "Expand", generate: "Generate", cut: "Cut", goal: "Goal" };

// Everything about a search after some steps, found by playing them again.
function replay(panel, count, algorithm) {
  let waiting = [], expanded = [], total = 0;
  for (const step of panel.steps.slice(0, count)) {
    if (step.event === "start") [waiting, expanded] = [[step], []];
    if (step.event === "generate") {
      // A cheaper path to a state takes the place of the dearer one. IDA* remembers no states.
      waiting = [...waiting.filter((other) => algorithm === "ida-star" || other.state !== step.state), step];
    }
    if (step.event === "expand" || step.event === "goal") waiting = waiting.filter((other) => other.node !== step.node);
    if (step.event === "expand") (expanded.push(step), total++);
  }
  if (algorithm === "ida-star") waiting.reverse();
  if (algorithm === "a-star") waiting.sort((a, b) => a.g + a.h - b.g - b.h || a.h - b.h);
  return { waiting, expanded, total, step: panel.steps[Math.min(count, panel.steps.length) - 1] };
}

function boardPicture(tiles, columns, size) {
  const style = { gridTemplateColumns: `repeat(${columns}, auto)`, ...(size && { fontSize: size }) };
  return make("div", { class: "cells", style }, ...tiles.map((tile) => make("span", { class: tile ? "" : "blank" }, tile || "")));
}

function searchPicture(scene, panel, { waiting, expanded, step }) {
  if (!scene.grid) return boardPicture(panel.states[step.state], scene.columns, "19px");
  const cellOf = (state) => panel.states[state].cell;
  const marks = new Map();
  for (const [steps, kind] of [[expanded, "expanded"], [waiting, "waiting"], [[step], "current"]]) {
    for (const { state } of steps) marks.set(cellOf(state)[0] * scene.grid[0].length + cellOf(state)[1], kind);
  }
  const path = [];
  for (let node = step.node; node !== null; node = panel.nodes[node].parent) path.push(cellOf(panel.nodes[node].state));
  const svg = mazePicture(scene.grid, scene.start, scene.end, 400, marks);
  svg.append(routeLine(path));
  return svg;
}

function panelView(scene, panel, count) {
  const now = replay(panel, count, scene.algorithm);
  const { step, waiting } = now;
  const sum = ({ g, h }) => (scene.algorithm === "bfs" ? `g = ${g}` : `${g} + ${h} = ${g + h}`);
  const entry = (item) => {
    const state = panel.states[item.state];
    const picture = scene.grid ? `(${state.cell})${state.left ? ` ${state.left}●` : ""}` : boardPicture(state, scene.columns);
    return make("div", {}, make("div", {}, picture), sum(item));
  };
  const isOver = count >= panel.steps.length;
  const facts = make(
    "div", { class: "column", style: { gap: "2px" } },
    make("div", { class: `event ${step.event}` }, VERBS[step.event] + (step.reason ? `: ${step.reason}` : "")),
    make("div", {}, scene.algorithm === "bfs" ? sum(step) : `g = ${step.g}, h = ${step.h}, f = ${step.g + step.h}`),
    make("div", {}, step.bound === null ? "" : `bound = ${step.bound}`),
    make("div", { class: "total" }, `${now.total} expanded`),
    make("div", { class: "quiet" }, isOver ? panel.ending : ""),
  );
  const name = { bfs: "Queue", "a-star": "Frontier", "ida-star": "Stack" }[scene.algorithm];
  return make(
    "div", { class: "column panel" },
    make("b", {}, panel.label),
    make("div", { class: "row", style: { gap: "8px 18px", alignItems: "flex-start" } }, searchPicture(scene, panel, now), facts),
    make("div", { class: "quiet" }, `${name}: ${waiting.length} waiting, next first${scene.algorithm === "bfs" ? "" : ", with g + h = f"}`),
    make("div", { class: "queue" }, ...waiting.slice(0, SHOWN).map(entry)),
  );
}

function render({ model, el }) {
  const scene = () => model.get("scene");
  const panels = make("div", { class: "row wide", style: { gap: "12px 28px", alignItems: "flex-start" } });
  const position = make("input", { type: "range", min: 1, value: 1, "aria-label": "Step", style: { width: "240px" }, oninput: draw });
  const caption = make("span", { class: "position" });
  const names = { bfs: "Breadth-first", "a-star": "A*", "ida-star": "IDA*" };
  const choice = make(
    "select", { "aria-label": "Algorithm", onchange: () => model.send({ do: "choose", algorithm: choice.value }) },
    ...Object.entries(names).map(([value, name]) => make("option", { value }, name)),
  );
  const playback = player((by) => {
    const before = position.value;
    position.value = Number(before) + by;
    draw();
    return position.value !== before;
  }, 3, 100);

  function draw() {
    caption.textContent = `step ${position.value} of ${position.max}`;
    panels.replaceChildren(...scene().panels.map((panel) => panelView(scene(), panel, Number(position.value))));
  }

  const key = (label, colour) => make("span", { class: "quiet" }, make("span", { class: "swatch", style: { background: colour } }), label);
  const legend = scene().grid ? [key("expanded", "#56b4e966"), key("waiting", "#009e7399"), key("this node", "#d55e00bb")] : [];
  frame(el, "stepper", make("div", { class: "column wide" }, row(choice, playback.el), row(position, caption, ...legend, statusLine(model))), panels);
  watch(model, ["scene"], () => {
    playback.pause();
    [choice.value, position.max, position.value] = [scene().algorithm, Math.max(...scene().panels.map((panel) => panel.steps.length)), 1];
    draw();
  });
  return playback.pause;
}

export default { render };
