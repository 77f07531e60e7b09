// A moment of a search as a tree. Small trees show each state, larger ones its f, and large ones only their shape.
const TREE_HEIGHT = 28; // in ems, unless it has a room to fill
// A notebook is read from close by, so its boards may be smaller.
const typeOnBoards = ({ em, height }) => (height ? em : 0.8 * em);

// `looks` draws the states: see looks.js. States in words are wide, so their tree lies on its side.
function treeView(looks) {
  const [canvas, labels] = [make("canvas"), make("div")];
  const el = make("div", { class: "tree" }, canvas, labels);

  // Each level's width and a leaf's, in ems, if every node shows its state. Nothing if that is hopeless.
  function needsOf(run, tree, room) {
    if (tree.nodes.length > 300 || tree.leaves > 40) return null;
    const levels = Array(tree.deepest + 1).fill(0);
    if (looks.arePictures()) {
      const [width, height] = looks.sizeOf(run.state[tree.nodes[0]], typeOnBoards(room)).map((size) => size / room.em);
      const widest = Math.max(1, ...tree.nodes.map((node) => widthOf(valueOf(run, node))));
      return { leaf: width + widest + 1.1, levels: levels.fill(height + 0.85) };
    }
    for (const node of tree.nodes) {
      levels[tree.depth(node)] = Math.max(levels[tree.depth(node)], widthOf(`${looks.wordsOf(run.state[node])} ${valueOf(run, node)}`) + 1.4);
    }
    return { leaf: PILL + 0.1, levels };
  }

  function draw(run, moment, _, room) {
    const { width, em } = room;
    const [height, tree, isSideways] = [room.height ?? TREE_HEIGHT * em, treeLayout(run, moment), !looks.arePictures()];
    const [breadth, length] = isSideways ? [height, width] : [width, height];
    const needs = needsOf(run, tree, room);
    const spare = needs ? length - em * needs.levels.reduce((sum, level) => sum + level) : -1;
    const showsStates = spare >= 0 && needs.leaf * em * tree.leaves <= breadth;
    const [leaf, count] = [breadth / tree.leaves, Math.max(tree.deepest + 1, 4)];
    const levels = showsStates ? needs.levels.map((level) => em * level + spare / count) : Array(tree.deepest + 1).fill(length / count);
    let reached = 0;
    const middles = levels.map((level) => (reached += level) - level / 2);
    const placeOf = (node) => (isSideways ? [middles[tree.depth(node)], tree.x(node) * leaf] : [tree.x(node) * leaf, middles[tree.depth(node)]]);

    const colours = new Array(moment.step - moment.round + 1);
    eachMark(run, moment, (step, colour) => (colours[nodeOf(run, step) - moment.round] = colour));
    const colourOf = (node) => colours[node - moment.round] ?? FORGOTTEN_COLOUR;
    const [current, onRoute] = [nodeOf(run, moment.step), moment.branches.flat()];

    // Of the nodes that fall on one pixel, one is enough.
    const columns = Math.ceil(2 * breadth) + 1;
    const taken = new Uint8Array(columns * (tree.deepest + 1));
    const shown = tree.nodes.filter((node) => {
      const pixel = columns * tree.depth(node) + Math.floor(2 * tree.x(node) * leaf);
      return !taken[pixel] && (taken[pixel] = 1);
    });
    Object.assign(canvas, { width: 2 * width, height: 2 * height });
    Object.assign(el.style, pixels(width, height));
    const context = canvas.getContext("2d");
    context.scale(2, 2);
    function stroke(nodes, colour, lineWidth) {
      context.beginPath();
      for (const node of nodes.filter((node) => run.link[node] !== NONE)) {
        context.moveTo(...placeOf(run.link[node]));
        context.lineTo(...placeOf(node));
      }
      Object.assign(context, { strokeStyle: colour, lineWidth }).stroke();
    }
    const gap = Math.min(leaf, levels[0]);
    stroke(shown, "#8887", gap > 4 ? 1 : 0.3);
    stroke(onRoute, "#2d8fd5", 3);
    for (const node of [...shown, current]) {
      context.beginPath();
      context.arc(...placeOf(node), node === current ? 4 : Math.max(Math.min(gap / 2.4, 0.4 * em), 1.1), 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: colourOf(node) }).fill();
    }

    // Where not every f has room, those on the route may.
    const [across, down] = isSideways ? [levels[0], leaf] : [leaf, levels[0]];
    const fit = (nodes, most) => nodes.every((node) => pillWidth(valueOf(run, node)) * em <= most);
    const allFit = showsStates || (down >= PILL * em && fit(tree.nodes, across));
    const routeFits = isSideways ? fit(onRoute, across) : down >= PILL * em;
    function label(node) {
      const [[x, y], colour, value] = [placeOf(node), colourOf(node), valueOf(run, node)];
      const [beside, above] = [(pillWidth(value) * em) / 2, (PILL * em) / 2];
      const style = { left: `${Math.min(Math.max(x, beside), width - beside)}px`, top: `${Math.min(Math.max(y, above), height - above)}px` };
      if (showsStates && !isSideways) return make("div", { class: "node framed", style: { ...style, borderColor: colour } }, looks.draw(run.state[node], typeOnBoards(room)), value || "–");
      const text = showsStates ? `${looks.wordsOf(run.state[node])} ${value}` : value;
      return make("div", { class: "node", style: { ...style, background: colour, color: inkOn(colour) } }, text);
    }
    labels.replaceChildren(...(allFit ? tree.nodes : routeFits ? onRoute : []).map(label));
  }

  return { el, draw };
}
