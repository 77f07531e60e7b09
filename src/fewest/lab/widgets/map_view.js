// A moment of a search on the puzzle's map. Text keeps its size, whatever the map's. See watching/maps.py.
const [LEAST_CELL, FOLLOWED_CELL, MOST_CELL, MOST_MAP_HEIGHT] = [0.8, 1.7, 3.4, 35]; // in ems

// The size of a unit in this room; and in an overview, or 0 if the whole map is shown.
function scalesOf({ width, height, cells }, room) {
  const [whole, across] = [room.width / width, (room.height ?? MOST_MAP_HEIGHT * room.em) / height].sort((a, b) => a - b);
  const overview = Math.min(whole, across / 4);
  const followed = Math.min(across - overview, FOLLOWED_CELL * room.em);
  if (cells && whole < LEAST_CELL * room.em && 1.5 * whole < followed) return [followed, overview];
  return [Math.min(whole, (room.height ? 2 : 1) * MOST_CELL * room.em), 0];
}

// The map in layers: its ground, the cells that the search has marked, and shapes over those.
function mapLayers({ width, height, below, above }) {
  const [ground, trail, top] = [0, 1, 2].map(() => make("svg", { viewBox: `0 0 ${width} ${height}` }));
  const canvas = make("canvas");
  withShapes(ground, below);
  withShapes(top, above);
  const el = make("div", { class: "map" }, ground, canvas, trail, top);
  const [size, rim] = width * height <= 10_000 ? [7, 1] : [1, 0]; // The terrain shows in the rim round each mark.
  Object.assign(canvas, { width: size * width, height: size * height });

  function draw(scale, cells, shapes) {
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const { x, y, colour } of cells) {
      context.fillStyle = colour;
      context.fillRect(size * (x - 0.5) + rim, size * (y - 0.5) + rim, size - 2 * rim, size - 2 * rim);
    }
    Object.assign(el.style, pixels(scale * width, scale * height));
    trail.replaceChildren(make("g"));
    for (const shape of shapes) trail.firstChild.append(shape);
    el.classList.remove("stale");
  }

  const fade = (shapes) => (el.classList.add("stale"), trail.replaceChildren(...shapes));
  return { el, ground, draw, fade };
}

const textAt = (x, y, em, text, attributes) => make("text", { x, y: y + 0.35 * em, "font-size": em, ...attributes }, text);

function pillAt({ x, y, colour, text }, em) {
  const [width, height] = [pillWidth(text) * em, PILL * em];
  const pill = make("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2, fill: colour });
  return [pill, textAt(x, y, em, text, { fill: inkOn(colour), class: "value" })];
}

// `editor` is given if the map is a plan. The page then draws it, so that an edit shows before the kernel answers.
function mapView(map, editor) {
  const { width, height, cells, vertices, layouts } = map;
  const [main, overview] = [mapLayers(map), mapLayers(map)];
  const scroller = make("div", { class: "window" }, main.el);
  const el = make("div", { class: `atlas ${width < height ? "tall" : ""}` }, scroller);
  let [badges, coins, em] = [map.badges, map.coins, 0.5]; // `em` is the size of type, in the map's units
  overview.el.classList.replace("map", "overview");
  editor?.attach(main.el);

  const drawPlan = onChange((plan) => {
    for (const { ground } of [main, overview]) ground.replaceChildren(...planGround(plan));
    badges = planBadges(plan);
    coins = badges.filter(({ text }) => !text).map(({ x, y }) => [x, y]);
  });

  function routeShapes(route, scale, isSolution) {
    const thickness = (isSolution ? 4 : 3) / scale;
    if (coins.length && route.length > 1 && scale > 8) return routeInLanes(route.map(([x, y]) => [y - 0.5, x - 0.5]));
    return [make("polyline", { class: "route", points: route.join(" "), "stroke-width": thickness })];
  }

  // All of them, or none if some number has no room.
  function cellNumbers(marks) {
    const most = marks.reduce((size, { text }) => Math.min(size, 0.9 / Math.max(widthOf(text), 1)), 1);
    const size = Math.min(Math.max(em, 0.36), most);
    const number = ({ x, y, colour, text }) => textAt(x, y, size, text, { fill: inkOn(colour), stroke: colour, "stroke-width": size / 2.2, class: "value" });
    return most >= em ? marks.map(number) : [];
  }

  function graphShapes(marks) {
    const { numbered, tags } = layouts.find((layout) => layout.em >= em) ?? { numbered: [], tags: [] };
    const hasRoom = new Set(numbered.map((vertex) => String(vertices[vertex])));
    const isNumbered = ({ x, y, text }) => text && (!vertices.length || hasRoom.has(`${x},${y}`));
    const disc = ({ x, y, colour }) => make("circle", { cx: x, cy: y, r: 0.35 * em, fill: colour });
    const covered = new Set(marks.filter(isNumbered).map(({ x, y }) => `${x},${y}`));
    return [
      ...tags.map(([x, y, text, role]) => textAt(x, y, em, text, { class: `tag ${role}`, "stroke-width": role === "cost" ? em / 2.5 : em / 4 })),
      ...badgeShapes(badges.filter(({ x, y }) => !covered.has(`${x},${y}`)), em),
      ...marks.filter((mark) => !isNumbered(mark)).map(disc),
      ...marks.filter(isNumbered).flatMap((mark) => pillAt(mark, em)),
    ];
  }

  // A disc that grows to hold its text stays within the map.
  function inside(badge) {
    const within = (at, size, margin = badge.text ? 0.62 * em : 0) => Math.min(Math.max(at, margin), size - margin);
    return { ...badge, x: within(badge.x, width), y: within(badge.y, height) };
  }

  // The window moves only when the spot leaves its middle, so that it does not shake.
  function follow([x, y], scale) {
    const nearest = (now, at, size) => Math.min(Math.max(now, at - 0.75 * size), at - 0.25 * size);
    scroller.scrollTo(nearest(scroller.scrollLeft, x * scale, scroller.clientWidth), nearest(scroller.scrollTop, y * scale, scroller.clientHeight));
  }

  const outline = make("rect", { class: "outline" });
  function showWindow() {
    const scale = main.el.clientWidth / width || 1;
    const box = { x: scroller.scrollLeft, y: scroller.scrollTop, width: scroller.clientWidth, height: scroller.clientHeight };
    for (const [name, value] of Object.entries(box)) outline.setAttribute(name, value / scale);
  }
  scroller.addEventListener("scroll", showWindow);

  function draw(run, moment, { spots, follows }, room) {
    const [[scale, small], marked] = [scalesOf(map, room), new Map()];
    eachMark(run, moment, (step, colour) => {
      const spot = spots[run.state[step]];
      if (spot) marked.set(spot[1] * 4096 * width + spot[0], { x: spot[0], y: spot[1], colour, step });
    });
    em = room.em / scale;
    const marks = [...marked.values()];
    for (const mark of marks) mark.text = map.shared || (cells && em > 1) ? "" : valueOf(run, mark.step);
    const route = moment.route.map((state) => spots[state]).filter(Boolean);
    const line = routeShapes(route, scale, moment.isLast);
    const numbered = inOrder(badges, route);
    const taken = new Set(numbered.map(({ x, y }) => `${x},${y}`));
    const over = cells ? [...cellNumbers(marks.filter(({ x, y, text }) => text && !taken.has(`${x},${y}`))), ...badgeShapes(numbered.map(inside), em)] : graphShapes(marks);
    main.draw(scale, cells ? marks : [], [...line, ...over]);

    const most = [room.width, room.height ?? MOST_MAP_HEIGHT * room.em];
    if (small) most[width < height ? 0 : 1] -= small * Math.min(width, height) + 6;
    Object.assign(scroller.style, small ? { maxWidth: `${most[0]}px`, maxHeight: width < height ? `${most[1]}px` : "" } : { maxWidth: "", maxHeight: "" });
    scroller.classList.toggle("partial", small > 0);
    if (!small) return overview.el.remove();
    el.append(overview.el);
    overview.draw(small, marks, [make("polyline", { class: "whole-route", points: route.join(" "), "stroke-width": 2 / small }), outline]);
    const spot = spots[run.state[moment.step]] ?? route.at(-1);
    if (follows && spot) follow(spot, scale);
    showWindow();
  }

  const fade = () => (main.fade(badgeShapes(badges, em)), overview.fade([]));
  return { el, draw, drawPlan, fade };
}
