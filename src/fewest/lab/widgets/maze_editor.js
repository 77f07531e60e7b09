const [OPEN, WALL, COIN] = [0, 1, 2];

function render({ model, el }) {
  const brush = palette([["Wall", "#777"], ["Coin", "#f0c040"], ["Start", "#009e73"], ["End", "#d55e00"]]);
  const holder = make("div", { style: { cursor: "crosshair" }, onpointerdown: paint, onpointermove: paint });
  let ink = OPEN;

  function paint(event) {
    if (!event.buttons) return;
    const { grid, start, end } = structuredClone(model.get("plan"));
    const box = holder.firstChild.getBoundingClientRect();
    const y = Math.floor(((event.clientY - box.top) / box.height) * grid.length);
    const x = Math.floor(((event.clientX - box.left) / box.width) * grid[0].length);
    if (grid[y]?.[x] === undefined) return;
    const plan = { grid, start, end };
    if (brush.index >= 2) {
      plan[brush.index === 2 ? "start" : "end"] = [y, x];
      if (grid[y][x] === WALL) grid[y][x] = OPEN;
    } else {
      // A stroke that begins on what the brush paints rubs that out.
      const wanted = [WALL, COIN][brush.index];
      if (event.type === "pointerdown") ink = grid[y][x] === wanted ? OPEN : wanted;
      if (![start, end].some((cell) => cell[0] === y && cell[1] === x)) grid[y][x] = ink;
    }
    if (JSON.stringify(plan) !== JSON.stringify(model.get("plan"))) put(model, "plan", plan);
  }

  frame(el, "maze-editor", make("div", { class: "column" }, brush.el, holder, statusLine(model)));
  watch(model, ["plan", "route"], () => {
    const { grid, start, end } = model.get("plan");
    const svg = mazePicture(grid, start, end, 640);
    svg.insertBefore(routeLine(model.get("route")), svg.querySelector("text"));
    svg.style.pointerEvents = "none";
    holder.replaceChildren(svg);
  });
}

export default { render };
