// What the map and the tree share. The colours are by side, as in watching/marks.py.
const [EXPANDED_COLOURS, OPEN_COLOURS] = [["#a9d7f2", "#ebc9dc"], ["#00805e", "#a0457c"]];
const [CURRENT_COLOUR, FORGOTTEN_COLOUR] = ["#c85200", "#c4c4c4"];
const inkOn = (colour) => ([...OPEN_COLOURS, CURRENT_COLOUR].includes(colour) ? "white" : "#222");

// Calls `mark(step, colour)` for each. Later ones cover earlier ones.
function eachMark(run, moment, mark) {
  for (const step of moment.closed) mark(step, EXPANDED_COLOURS[run.side[step]]);
  for (const step of moment.open) mark(step, OPEN_COLOURS[run.side[step]]);
  // A depth-first search keeps a node's ancestors in memory, although it has expanded them.
  for (const node of chainOf(run, nodeOf(run, moment.step)).slice(0, -1)) mark(node, EXPANDED_COLOURS[run.side[node]]);
  if (moment.route.length) mark(moment.step, CURRENT_COLOUR);
}

// Python made this markup from a puzzle's shapes, and escaped their text.
const withShapes = (node, markup) => Object.assign(node, { innerHTML: markup });

const pixels = (width, height) => ({ width: `${width}px`, height: `${height}px` });
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "100px Arial, Helvetica, sans-serif" });
const widthOf = (text) => ruler.measureText(text).width / 100; // in ems
const PILL = 1.2; // the height of a node's number, in ems
const pillWidth = (text) => Math.max(widthOf(text) + 0.4, PILL);
