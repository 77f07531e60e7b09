// A moment of a search, on the puzzle's map or as a tree. The colours are by side, as in watching/frames.py.
const [EXPANDED_COLOURS, OPEN_COLOURS] = [["#a9d7f2", "#ebc9dc"], ["#009e73", "#a0457c"]];
const [CURRENT_COLOUR, FORGOTTEN_COLOUR, ROUTE_COLOUR] = ["#d55e00", "#b5b5b5", "#0072b2"];
const [TREE_WIDTH, TREE_HEIGHT, MOST_NUMBERED_COLUMNS] = [480, 290, 22];

// Calls `mark(step, colour)` for each. Later ones cover earlier ones.
function eachMark(run, moment, mark) {
  for (const step of moment.closed) mark(step, EXPANDED_COLOURS[run.side[step]]);
  for (const step of moment.open) mark(step, OPEN_COLOURS[run.side[step]]);
  for (const node of chainOf(run, nodeOf(run, moment.step))) mark(node, EXPANDED_COLOURS[run.side[node]]);
  mark(moment.step, CURRENT_COLOUR);
}

// Python made this markup from a puzzle's shapes, and escaped their text.
const withShapes = (node, markup) => Object.assign(node, { innerHTML: markup });

// `editor` is given if the map is a plan. The page then draws it, so that an edit shows before the kernel answers.
function mapView({ width, height, cells, below, above }, editor) {
  const [ground, trail, marks, values] = [make("svg"), make("svg"), make("svg"), make("svg")];
  const [pixels, rim] = width * height <= 10_000 ? [7, 1] : [1, 0]; // The terrain shows in the rim round each mark.
  const canvas = make("canvas", { width: pixels * width, height: pixels * height });
  const box = mapBox(width, height, cells ? 44 : 26, ground, ...(cells ? [canvas] : []), trail, marks, values);
  editor ? editor.attach(box) : [withShapes(ground, below), withShapes(marks, above)];
  const drawPlan = onChange((plan) => (ground.replaceChildren(...planGround(plan)), marks.replaceChildren(...planMarks(plan))));

  function draw(run, moment, spots) {
    const [context, marked] = [canvas.getContext("2d"), new Map()];
    eachMark(run, moment, (step, colour) => {
      const spot = spots[run.state[step]];
      if (spot) marked.set(spot[1] * 4096 * width + spot[0], [spot, colour, step]);
    });
    const shapes = [];
    values.replaceChildren();
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const [[x, y], colour, step] of marked.values()) {
      context.fillStyle = colour;
      if (cells) context.fillRect(pixels * (x - 0.5) + rim, pixels * (y - 0.5) + rim, pixels - 2 * rim, pixels - 2 * rim);
      else shapes.push(make("circle", { cx: x, cy: y, r: 0.45, fill: colour, opacity: 0.8 }));
      if (!cells && run.h[step] !== null) values.append(make("text", { x: x - 0.8, y: y + 0.6, "font-size": 0.46, fill: ROUTE_COLOUR, class: "value" }, cost(fOf(run, step))));
      if (cells && width <= MOST_NUMBERED_COLUMNS && height <= MOST_NUMBERED_COLUMNS && run.h[step] !== null) {
        shapes.push(make("text", { x, y: y + 0.14, "font-size": 0.38, fill: OPEN_COLOURS.includes(colour) || colour === CURRENT_COLOUR ? "white" : "#222" }, cost(Math.round(fOf(run, step) * 10) / 10)));
      }
    }
    const points = moment.route.map((state) => spots[state]).filter(Boolean).join(" ");
    trail.replaceChildren(make("polyline", { class: "route", points, "stroke-width": Math.max(0.1, width / 220) }), ...shapes);
    box.classList.remove("stale");
  }

  const fade = () => (box.classList.add("stale"), trail.replaceChildren());
  return { el: make("div", { class: "scroller" }, box), draw, drawPlan, fade };
}

// Small trees show each state, larger ones its f, and large ones only their shape.
function treeView() {
  const canvas = make("canvas", { width: 2 * TREE_WIDTH, height: 2 * TREE_HEIGHT });
  const labels = make("div");

  function draw(run, moment, lookOf) {
    const [tree, context] = [treeLayout(run, moment), canvas.getContext("2d")];
    const [across, down] = [TREE_WIDTH / Math.max(tree.leaves, 1), TREE_HEIGHT / Math.max(tree.deepest + 1, 4)];
    const [xOf, yOf] = [(node) => tree.x(node) * across, (node) => (tree.depth(node) + 0.5) * down];
    const [room, colours] = [Math.min(across, down), new Array(moment.step - moment.round + 1)];
    const current = nodeOf(run, moment.step);
    eachMark(run, moment, (step, colour) => (colours[nodeOf(run, step) - moment.round] = colour));
    const colourOf = (node) => colours[node - moment.round] ?? FORGOTTEN_COLOUR;

    // Of the nodes that fall on one pixel, one is enough.
    const taken = new Uint8Array(2 * TREE_WIDTH * (tree.deepest + 1));
    const shown = tree.nodes.filter((node) => {
      const pixel = 2 * TREE_WIDTH * tree.depth(node) + Math.floor(2 * xOf(node));
      return !taken[pixel] && (taken[pixel] = 1);
    });
    function stroke(nodes, colour, lineWidth) {
      context.beginPath();
      for (const node of nodes.filter((node) => run.link[node] !== NONE)) {
        context.moveTo(xOf(run.link[node]), yOf(run.link[node]));
        context.lineTo(xOf(node), yOf(node));
      }
      Object.assign(context, { strokeStyle: colour, lineWidth }).stroke();
    }
    context.resetTransform();
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.scale(2, 2);
    stroke(shown, "#8887", room > 4 ? 1 : 0.3);
    stroke([...chainOf(run, current), ...chainOf(run, run.meetings[moment.step] ?? NONE)], "#2d8fd5", 2.5);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", font: "10px sans-serif" });
    for (const node of room >= 48 ? [] : [...shown, current]) {
      const radius = room >= 17 ? Math.min(room / 2 - 0.5, 11) : node === current ? 4 : Math.max(Math.min(room / 2.4, 5), 1.1);
      context.beginPath();
      context.arc(xOf(node), yOf(node), radius, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: colourOf(node) }).fill();
      context.fillStyle = [...OPEN_COLOURS, CURRENT_COLOUR].includes(colourOf(node)) ? "white" : "#222";
      if (room >= 17 && run.h[node] !== null) context.fillText(cost(Math.round(fOf(run, node) * 10) / 10), xOf(node), yOf(node) + 0.5);
    }
    const label = (node) => {
      const style = { left: `${(100 * xOf(node)) / TREE_WIDTH}%`, top: `${(100 * yOf(node)) / TREE_HEIGHT}%`, borderColor: colourOf(node) };
      style.maxWidth = `${(95 * across) / TREE_WIDTH}%`;
      const look = lookOf(run.state[node], 44);
      if (look.tagName === "svg") Object.assign(look.style, { height: `${(100 * Math.min(room - 22, 44)) / TREE_WIDTH}cqw`, width: "auto" });
      return make("div", { class: "node", style }, look, run.h[node] === null ? "" : `f = ${cost(fOf(run, node))}`);
    };
    labels.replaceChildren(...(room >= 48 ? tree.nodes.map(label) : []));
  }

  return { el: make("div", { class: "tree" }, canvas, labels), draw };
}
