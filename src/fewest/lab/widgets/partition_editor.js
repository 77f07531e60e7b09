const GROUP_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const [LETTERS, NO_GROUP] = ["ABCDEF", -1];

function histogram(rows) {
  const [width, height, left, bottom] = [440, 190, 44, 36];
  const values = rows.flatMap((entry) => entry.shares.map((share, value) => (share > 0.001 ? value : null))).filter((v) => v !== null);
  const [least, most, top] = [Math.min(...values) - 1, Math.max(...values) + 1, Math.max(...rows.flatMap((entry) => entry.shares))];
  const x = (value) => left + ((value - least) / (most - least)) * (width - left - 10);
  const y = (share) => height - bottom - (share / top) * (height - bottom - 10);
  const svg = make("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The share of random boards with each estimate" });
  svg.append(make("line", { x1: left, x2: width - 10, y1: y(0), y2: y(0), stroke: "#888" }));
  for (let value = Math.ceil(least / 5) * 5; value <= most; value += 5) svg.append(make("text", { x: x(value), y: y(0) + 15 }, value));
  for (let share = 0.05; share <= top; share += 0.05) {
    svg.append(make("line", { x1: left, x2: width - 10, y1: y(share), y2: y(share), stroke: "#8883" }));
    svg.append(make("text", { x: left - 16, y: y(share) + 4 }, `${Math.round(share * 100)}%`));
  }
  svg.append(make("text", { x: (width + left) / 2, y: height - 4 }, "estimate on random boards"));
  for (const entry of rows) {
    const points = Array.from({ length: most - least + 1 }, (_, i) => `${x(least + i)},${y(entry.shares[least + i] ?? 0)}`);
    svg.append(make("polyline", { points: points.join(" "), fill: "none", stroke: entry.colour, "stroke-width": entry.isPainted ? 3.5 : 1.5 }));
  }
  return svg;
}

function table(rows, restore) {
  const line = (tag, cells, attributes = {}) => make("tr", attributes, ...cells.map((cell) => make(tag, {}, cell)));
  const name = (entry) => (entry.own ? button(entry.label, () => restore(entry.painted), { class: "link", title: "Paint this again" }) : entry.label);
  const lines = rows.map((entry) => {
    const title = make("span", {}, swatch(entry.colour), name(entry), entry.isPainted ? make("b", {}, " as painted") : "");
    return line("td", [title, entry.mean.toFixed(2), entry.size, entry.nodes], { class: entry.isPainted ? "chosen" : "" });
  });
  return make("div", { class: "scroller" }, make("table", {}, line("th", ["heuristic", "mean estimate", "tables", "median nodes"]), ...lines));
}

function aboutNodes({ boards, nodes }, rows) {
  const over = rows.filter((entry) => entry.nodes.startsWith("over")).length;
  const sentences = [`Nodes are those that depth-first IDA* expands, on the same ${grouped(boards)} random boards for each row.`];
  if (over) sentences.push(`A search stops at ${grouped(nodes)} nodes.`);
  if (over > 1) sentences.push("To compare two rows that are over that, use their mean estimates.");
  return sentences.join(" ");
}

function render({ model, el }) {
  const kernel = connect(model);
  const { goal, columns } = kernel.get("layout_of_goal");
  const painted = () => kernel.get("group_of_tile");
  const send = (next) => isSame(next, painted()) || kernel.tell("paint", { group_of_tile: next }, { group_of_tile: next });
  const brush = palette([...GROUP_COLOURS.map((colour, group) => [LETTERS[group], colour]), ["None", "transparent"]]);
  const [history, keep] = [undoer(painted, send), keeper("partition", "groups")];
  let [cursor, last] = [0, null];

  function paint(cells) {
    const [tiles, group] = [cells.map((cell) => goal[cell]), brush.index < LETTERS.length ? brush.index : NO_GROUP];
    send(painted().map((old, tile) => (tile && tiles.includes(tile) ? group : old)));
  }

  function moveCursor(cell) {
    cursor = cell;
    cells.forEach((node, other) => node.classList.toggle("at-cursor", other === cell));
  }

  function placeOf(event) {
    const [box, rows] = [board.getBoundingClientRect(), goal.length / columns];
    const along = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    return [along((event.clientY - box.top) / box.height, rows), along((event.clientX - box.left) / box.width, columns)];
  }

  const numberOf = ([y, x]) => y * columns + x;
  const cells = goal.map((tile) => make("div", { "data-tile": tile }));
  const board = make("div", {
    class: "groups", tabindex: 0, role: "application", "aria-label": "The tiles", style: { gridTemplateColumns: `repeat(${columns}, 1fr)`, maxWidth: `${columns * 62}px` },
    onpointerdown: (event) => {
      if (event.button !== 0 || event.ctrlKey) return;
      board.setPointerCapture(event.pointerId);
      board.classList.remove("by-keys");
      history.mark();
      moveCursor(numberOf((last = placeOf(event))));
      paint([cursor]);
    },
    onpointermove: (event) => last && paint(cellsBetween(last, (last = placeOf(event))).map(numberOf)),
    onlostpointercapture: () => (last = null),
  }, ...cells);

  const build = () => kernel.tell("build");
  const paintCursor = () => (board.classList.add("by-keys"), history.mark(), paint([cursor]));
  const keys = { z: history.undo, " ": paintCursor, Enter: build };
  [..."abcdefn"].forEach((key, index) => (keys[key] = () => (brush.press(index), paintCursor())));
  for (const [key, [down, right]] of Object.entries(ARROWS)) {
    keys[key] = () => {
      const x = (cursor % columns) + right;
      if (x >= 0 && x < columns && cells[cursor + down * columns]) moveCursor(cursor + down * columns + right);
      board.classList.add("by-keys");
      board.focus({ preventScroll: true });
    };
  }

  const [sizes, report] = [make("span", { class: "sizes" }), make("div", { class: "column report" })];
  const help = quiet("Click or drag to paint. With keys: arrows, A to F or N paints, Enter builds, Z undoes.");
  const tools = column(row(brush.el), board, row(button("Build", build, { class: "primary" }), history.el, sizes), statusLine(kernel), help, keep.el);
  frame(el, kernel, "partition", { keys, home: () => board }, make("div", { class: "halves" }, tools, report));
  moveCursor(0);

  const draw = onChange((groupOf, rows) => {
    goal.forEach((tile, cell) => {
      if (!tile) return;
      cells[cell].style.background = groupOf[tile] === NO_GROUP ? "#8882" : `${GROUP_COLOURS[groupOf[tile]]}88`;
      cells[cell].replaceChildren(make("span", {}, tile, make("sub", { class: "quiet" }, LETTERS[groupOf[tile]] ?? "")));
    });
    const members = (group) => [...groupOf.keys()].filter((tile) => tile && groupOf[tile] === group);
    const groups = [...LETTERS].map((_, group) => members(group)).filter((group) => group.length);
    sizes.textContent = `Groups of ${groups.map((group) => group.length).join(", ") || "no"} tiles`;
    keep.show(`groups = [${groups.map((group) => `[${group.join(", ")}]`).join(", ")}]\nheuristic = tiles.pattern_database(groups)`);
    const marked = rows.map((entry) => ({ ...entry, isPainted: isSame(entry.groups, groups.toSorted((a, b) => a[0] - b[0])) }));
    const note = marked.some((entry) => entry.isPainted) ? "" : make("b", {}, "The partition as painted has not been built. ");
    const restore = (old) => (history.mark(), send(old), board.focus({ preventScroll: true }));
    report.replaceChildren(...(rows.length ? [table(marked, restore), quiet(note, aboutNodes(kernel.get("sample"), rows)), histogram(marked)] : []));
  });
  kernel.watch(() => (history.refresh(), draw(painted(), kernel.get("rows"))));
  return kernel.leave;
}

export default { render };
