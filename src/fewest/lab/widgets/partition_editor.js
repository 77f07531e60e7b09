function histogram(rows) {
  const [width, height, left, bottom] = [440, 190, 44, 36];
  const values = rows.flatMap((entry) => entry.shares.map((share, value) => (share > 0.001 ? value : null))).filter((v) => v !== null);
  const [least, most, top] = [Math.min(...values) - 1, Math.max(...values) + 1, Math.max(...rows.flatMap((entry) => entry.shares))];
  const x = (value) => left + ((value - least) / (most - least)) * (width - left - 10);
  const y = (share) => height - bottom - (share / top) * (height - bottom - 10);
  const svg = make("svg", { width, height, role: "img", "aria-label": "The share of random boards with each estimate" });
  svg.append(make("line", { x1: left, x2: width - 10, y1: y(0), y2: y(0), stroke: "#888" }));
  for (let value = Math.ceil(least / 5) * 5; value <= most; value += 5) svg.append(make("text", { x: x(value), y: y(0) + 15 }, value));
  for (let share = 0.05; share <= top; share += 0.05) {
    svg.append(make("line", { x1: left, x2: width - 10, y1: y(share), y2: y(share), stroke: "#8883" }));
    svg.append(make("text", { x: left - 16, y: y(share) + 4 }, `${Math.round(share * 100)}%`));
  }
  svg.append(make("text", { x: (width + left) / 2, y: height - 4 }, "estimate on random boards"));
  for (const entry of rows) {
    const points = Array.from({ length: most - least + 1 }, (_, i) => `${x(least + i)},${y(entry.shares[least + i] ?? 0)}`);
    svg.append(make("polyline", { points: points.join(" "), fill: "none", stroke: entry.colour, "stroke-width": entry.own ? 3.5 : 1.5 }));
  }
  return svg;
}

function table(rows) {
  const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const name = (entry) => make(entry.own ? "b" : "span", {}, make("span", { class: "swatch", style: { background: entry.colour } }), entry.label);
  const lines = rows.map((entry) => line("td", [name(entry), entry.mean.toFixed(2), entry.size, entry.nodes]));
  return make("table", {}, line("th", ["heuristic", "mean estimate", "tables", "median nodes"]), ...lines);
}

function render({ model, el }) {
  const { goal, columns } = model.get("layout_of_goal");
  const brush = palette([...GROUP_COLOURS.map((colour, group) => [String.fromCharCode(65 + group), colour]), ["None", "transparent"]]);
  const groupOf = (tile) => model.get("group_of_tile")[tile];
  function paint(tile) {
    const group = brush.index < GROUP_COLOURS.length ? brush.index : -1;
    put(model, "group_of_tile", model.get("group_of_tile").map((old, other) => (other === tile ? group : old)));
  }
  const drag = (tile) => (event) => event.buttons && paint(tile);
  const cells = goal.map((tile) =>
    tile ? make("button", { "data-tile": tile, onclick: () => paint(tile), onpointerdown: drag(tile), onpointerenter: drag(tile) }) : make("span", { class: "blank" }),
  );
  const [sizes, report] = [make("span", { class: "sizes" }), make("div", { class: "column" })];
  frame(
    el, "partition",
    make(
      "div", { class: "column" }, brush.el,
      row(make("div", { class: "cells", style: { gridTemplateColumns: `repeat(${columns}, auto)`, fontSize: "28px" } }, ...cells)),
      row(button("Build", () => model.send({ do: "build" })), sizes), statusLine(model),
    ),
    report,
  );
  watch(model, ["group_of_tile"], () => {
    goal.forEach((tile, cell) => {
      if (!tile) return;
      const letter = groupOf(tile) < 0 ? "" : String.fromCharCode(65 + groupOf(tile));
      cells[cell].style.background = groupOf(tile) < 0 ? "#8881" : `${GROUP_COLOURS[groupOf(tile)]}88`;
      cells[cell].replaceChildren(make("span", { style: { fontSize: "19px" } }, tile, make("sub", { class: "quiet" }, letter)));
    });
    const counts = GROUP_COLOURS.map((_, group) => goal.filter((tile) => tile && groupOf(tile) === group).length);
    sizes.textContent = `Groups of ${counts.filter(Boolean).join(", ") || "no"} tiles`;
  });
  watch(model, ["rows"], () => report.replaceChildren(...(model.get("rows").length ? [table(model.get("rows")), histogram(model.get("rows"))] : [])));
}

export default { render };
