// A step in words. The stills say the same: see watching/captions.py.
const VERBS = ["Start", "Expand", "Generate", "Cut", "Duplicate", "Back up", "Goal", "Retrace the solution", "The end"];

// A cost below 1 keeps three figures, so that it never reads as 0.
function cost(value, decimals = 2) {
  if (value === null) return "–";
  if (value >= 1e300) return "∞";
  if (value >= 1e15) return value.toExponential(2);
  return String(Number(value < 1 ? value.toPrecision(3) : value.toFixed(decimals)));
}

// The number on a node: its f. A duplicate has none.
const valueOf = (run, step) => (run.h[step] === null ? "" : cost(fOf(run, step), 1));

function eventOf(run, step) {
  if (run.kind[step] === END) return VERBS[END];
  if (step in run.meetings) return "The two sides meet";
  return VERBS[run.kind[step]] + (run.side[step] ? ", from the goal" : "");
}

function numbersOf(run, { step, route }) {
  const [kind, g, h] = [run.kind[step], run.g[step], run.h[step]];
  if (step in run.meetings) {
    const halves = [g, run.g[run.meetings[step]]];
    const [there, back] = run.side[step] ? halves.reverse() : halves;
    const total = `${cost(there)} from the start + ${cost(back)} to the goal = ${cost(there + back)}`;
    return kind === END ? `the two sides meet: ${total}` : total;
  }
  if (kind === END) return route.length ? `g = ${cost(g)}` : "";
  if (kind === BACK) return `g = ${cost(g)}, backed-up f = ${cost(g + h)}`;
  let words = `g = ${cost(g)}`;
  if (h !== null && run.informed) words += `, h = ${cost(h)}, f = ${cost(g + h)}`;
  if (h !== null && run.priority.length) words += `, priority ${cost(run.priority[step])}`;
  return words;
}

const factsOf = (run, moment) => [numbersOf(run, moment), moment.bound === undefined ? "" : `bound ${cost(moment.bound)}`].filter(Boolean).join(" · ");
