// Drawing and editing a plan: a maze, or a grid of costs. See plans.py.
const WALL_COLOUR = "#4d4d4d";
const [START_COLOUR, END_COLOUR, COIN_COLOUR] = ["#009e73", "#d55e00", "#f0c040"];
const ENDS = ["start", "end"];
const ARROWS = { ArrowLeft: [0, -1], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0] };

function groundColour(cost, most = 9) {
  const share = Math.min(Math.max((cost - 1) / (most - 1), 0), 1);
  return `rgb(${[27, 77, 167].map((drop) => Math.round(247 - share * drop))})`;
}

const MAZE = { wall: 1, floor: 0, coin: 2, noun: "maze", end: "End", brushes: [["Wall", WALL_COLOUR, 1], ["Coin", COIN_COLOUR, 2]] };
const TERRAIN = {
  wall: null, floor: 1, noun: "grid", end: "Goal",
  brushes: [["Wall", WALL_COLOUR, null], ["Cost 3", groundColour(3), 3], ["Cost 9", groundColour(9), 9]],
};
const kindOf = (plan) => ("diagonal" in plan ? TERRAIN : MAZE);

// The cells, with one path for each colour.
function planGround(plan) {
  const [kind, paths] = [kindOf(plan), new Map()];
  const [rows, columns] = [plan.grid.length, plan.grid[0].length];
  const most = Math.max(9, ...plan.grid.map((cells) => Math.max(...cells)));
  plan.grid.forEach((cells, y) =>
    cells.forEach((value, x) => {
      const colour = value === kind.wall ? WALL_COLOUR : groundColour(kind === MAZE ? 1 : value, most);
      paths.set(colour, `${paths.get(colour) ?? ""}M${x} ${y}h1v1h-1z`);
    }),
  );
  const lines = [...Array(rows).keys()].map((y) => `M0 ${y}H${columns}`).concat([...Array(columns).keys()].map((x) => `M${x} 0V${rows}`));
  return [...[...paths].map(([fill, d]) => make("path", { d, fill, class: "cells" })), make("path", { d: lines.join(""), class: "lines" })];
}

// The coins and the two ends, as in watching/maps.py.
function planBadges(plan) {
  const badge = ([y, x], radius, colour, text, ink) => ({ x: x + 0.5, y: y + 0.5, radius, colour, text, ink });
  const coins = plan.grid.flatMap((cells, y) => cells.flatMap((value, x) => (value === kindOf(plan).coin ? [[y, x]] : [])));
  return [
    ...coins.map((cell) => badge(cell, 0.26, COIN_COLOUR, "", "#222")),
    ...(Array.isArray(plan.end) ? [badge(plan.end, 0.42, END_COLOUR, kindOf(plan).end[0], "white")] : []),
    badge(plan.start, 0.42, START_COLOUR, "S", "white"),
  ];
}

// Numbers the coins in the order in which a route of [x, y] collects them.
function inOrder(badges, route) {
  const coins = new Set(badges.filter(({ text }) => !text).map(({ x, y }) => `${x},${y}`));
  const order = [...new Set(route.map(String).filter((spot) => coins.has(spot)))];
  return badges.map((badge) => ({ ...badge, text: badge.text || String(order.indexOf(`${badge.x},${badge.y}`) + 1 || "") }));
}

// `em` is the least size of type, in cells. A disc grows to hold its text.
function badgeShapes(badges, em = 0) {
  return badges.flatMap(({ x, y, radius, colour, text, ink }) => {
    const size = Math.max(em, 1.2 * radius, 0.5);
    const disc = make("circle", { cx: x, cy: y, r: text ? Math.max(radius, (text.length > 1 ? 0.72 : 0.62) * size) : radius, fill: colour, class: "disc" });
    return text ? [disc, make("text", { x, y: y + 0.35 * size, fill: ink, "font-size": size, class: "mark" }, text)] : [disc];
  });
}

// `order` has the coins' cells, as they are collected.
const planMarks = (plan, order = []) => badgeShapes(inOrder(planBadges(plan), order.map(([y, x]) => [x + 0.5, y + 0.5])));

// A route of cells, with arrows. It keeps to the right, so that there and back are two lines.
function routeInLanes(route, lane = 0.14) {
  const steps = route.slice(1).map(([y, x], index) => {
    const [down, right] = [y - route[index][0], x - route[index][1]];
    return (along, aside = 0) => `${x + 0.5 + (along - 1) * right - (lane + aside) * down},${y + 0.5 + (along - 1) * down + (lane + aside) * right}`;
  });
  const arrows = steps.filter((_, index) => index % 3 === 1 || steps.length === 1).map((at) => `M${at(0.32, 0.19)}L${at(0.7)}L${at(0.32, -0.19)}z`);
  return [
    make("polyline", { class: "route", "stroke-width": 0.1, points: steps.flatMap((at) => [at(0.25), at(0.75)]).join(" ") }),
    make("path", { class: "arrows", d: arrows.join("") }),
  ];
}

function planCode(plan) {
  const cell = (place) => (Array.isArray(place) ? `(${place.join(", ")})` : `"${place}"`);
  const isMaze = kindOf(plan) === MAZE;
  const isDrawable = plan.grid.flat().every((value) => isMaze || value === null || (Number.isInteger(value) && value < 10));
  const symbol = (value) => (isMaze ? ".#C"[value] : value === null ? "#" : value === 1 ? "." : value);
  const line = (cells) => (isDrawable ? `"${cells.map(symbol).join("")}"` : `[${cells.map((value) => value ?? "None").join(", ")}]`);
  const rows = `[\n${plan.grid.map((cells) => `    ${line(cells)},\n`).join("")}]`;
  if (isMaze) return `maze = mazes.Maze(${rows}, start=${cell(plan.start)}, end=${cell(plan.end)})`;
  return `grid = domains.grid(${rows}, ${cell(plan.start)}, ${cell(plan.end)}${plan.diagonal ? ", diagonal=True" : ""})`;
}

// Every cell from just after `from` to `to`, each beside the last, as a quick pointer skips some.
function cellsBetween([y, x], [toY, toX]) {
  const [cells, down, across] = [[], Math.abs(toY - y), Math.abs(toX - x)];
  for (let [gone, went] = [0, 0]; gone + went < down + across; cells.push([y, x])) {
    if ((gone + 0.5) * across < (went + 0.5) * down) [y, gone] = [y + Math.sign(toY - y), gone + 1];
    else [x, went] = [x + Math.sign(toX - x), went + 1];
  }
  return cells;
}

// The tools. `attach` makes an element that covers the grid into a surface to draw on; there may be several.
function planEditor(kernel, property, onEdit = () => {}) {
  const plan = () => kernel.get("plan");
  const kind = kindOf(plan());
  const brushes = [...kind.brushes, ["Start", START_COLOUR, "start"], [kind.end, END_COLOUR, "end"]];
  const send = (next) => isSame(next, plan()) || (onEdit(), kernel.tell("draw", { plan: next }, { plan: next }));
  const [brush, history, keep] = [palette(brushes), undoer(plan, send), keeper(kind.noun, property)];
  let [ink, last, cursor] = [undefined, null, plan().start];

  // A stroke on an end drags it. One that begins on what the brush paints rubs that out.
  function begin(cell, wanted = brushes[brush.index][2]) {
    const held = ENDS.find((end) => isSame(plan()[end], cell));
    ink = held ?? (plan().grid[cell[0]][cell[1]] === wanted ? kind.floor : wanted);
    history.mark();
    paint([cell]);
  }

  function paint(cells) {
    const next = structuredClone(plan());
    for (const [y, x] of cells) {
      const hasEnd = ENDS.some((end) => isSame(next[end], [y, x]));
      // An end hops over the other one, as over a wall or a coin. Two things on one cell could not be told apart.
      if (ENDS.includes(ink)) next[ink] = hasEnd || [kind.wall, kind.coin].includes(next.grid[y][x]) ? next[ink] : [y, x];
      else if (!hasEnd || ![kind.wall, kind.coin].includes(ink)) next.grid[y][x] = ink;
    }
    send(next);
  }

  const within = ([y, x]) => [Math.min(Math.max(y, 0), plan().grid.length - 1), Math.min(Math.max(x, 0), plan().grid[0].length - 1)];

  function attach(surface) {
    const outline = make("div", { class: "cursor" });
    const cellAt = (event) => {
      const [box, { grid }] = [surface.getBoundingClientRect(), plan()];
      return [((event.clientY - box.top) / box.height) * grid.length, ((event.clientX - box.left) / box.width) * grid[0].length].map(Math.floor);
    };
    function moveCursor(cell) {
      const [rows, columns] = [plan().grid.length, plan().grid[0].length];
      cursor = within(cell);
      Object.assign(outline.style, { top: `${(100 * cursor[0]) / rows}%`, left: `${(100 * cursor[1]) / columns}%`, height: `${100 / rows}%`, width: `${100 / columns}%` });
    }
    surface.onpointerdown = (event) => {
      if (event.button !== 0 || event.ctrlKey) return; // A Mac's right click is a control-click.
      surface.setPointerCapture(event.pointerId);
      surface.classList.remove("by-keys");
      moveCursor((last = within(cellAt(event))));
      begin(last);
    };
    surface.onpointermove = (event) => last && (paint(cellsBetween(last, (last = within(cellAt(event))))), moveCursor(last));
    surface.onlostpointercapture = () => (last = null);
    surface.onfocus = () => (moveCursor(cursor), surface.classList.toggle("by-keys", !last));
    // Space is a pen: while it is held, the arrows go on painting.
    let isPenDown = false;
    const keys = { Enter: () => begin(cursor), s: () => begin(cursor, "start"), e: () => begin(cursor, "end"), g: () => begin(cursor, "end") };
    keys[" "] = (event) => event.repeat || ((isPenDown = true), begin(cursor));
    brushes.forEach((_, index) => (keys[index + 1] = () => brush.press(index)));
    for (const [key, step] of Object.entries(ARROWS)) {
      keys[key] = () => {
        moveCursor(cursor.map((at, axis) => at + step[axis]));
        outline.scrollIntoView({ block: "nearest", inline: "nearest" });
        if (isPenDown) paint([cursor]);
      };
    }
    takeKeys(surface, keys);
    surface.addEventListener("keydown", (event) => event.defaultPrevented && surface.classList.add("by-keys"));
    surface.addEventListener("keyup", (event) => event.key === " " && (isPenDown = false));
    surface.onblur = () => (isPenDown = false);
    Object.assign(surface, { tabIndex: 0, role: "application", ariaLabel: `The ${kind.noun}` });
    surface.classList.add("surface");
    surface.append(outline);
  }

  const showCode = onChange((shown) => keep.show(planCode(shown)));
  kernel.watch(() => (history.refresh(), showCode(plan())));
  const help = `Drag to paint, or to move S and ${kind.end[0]}. With keys, once you Tab to the map: arrows move, Space paints for as long as you hold it, 1 to ${brushes.length} choose a brush, Z undoes.`;
  return { attach, undo: history.undo, tools: row(brush.el, history.el), help: quiet(help), keep: keep.el };
}

// A box of the map's proportions, which scrolls rather than grow too small.
function mapBox(width, height, mostPerUnit, ...layers) {
  const style = { aspectRatio: `${width} / ${height}`, maxWidth: `${Math.min(mostPerUnit, 460 / height) * width}px`, minWidth: `${Math.min(7, 460 / height) * width}px` };
  for (const layer of layers) if (layer.tagName === "svg") layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return make("div", { class: "map", style }, ...layers);
}
