// Reading any moment off a recording. See watching/recording.py for its columns.
const [START, EXPAND, GENERATE, CUT, DUPLICATE, BACK, GOAL, RETRACE, END] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const [NONE, LISTED] = [-1, 6];

async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const nodeOf = (run, step) => ([EXPAND, BACK, GOAL, END].includes(run.kind[step]) ? run.link[step] : step);
const fOf = (run, step) => run.g[step] + run.h[step];

function chainOf(run, node) {
  const nodes = [];
  for (; node !== NONE; node = run.link[node]) nodes.push(node);
  return nodes.reverse();
}

// One pass over the steps so far. `first` has the first few open nodes of each side, and `latest` the last few expanded.
function momentOf(run, wanted) {
  const step = Math.min(wanted, run.steps - 1);
  const round = run.rounds.findLast((first) => first <= step);
  const [open, closed, first, waiting] = [[], [], [[], []], [0, 0]];
  let [expanded, generated] = [0, 0];
  for (let past = 0; past <= step; past++) {
    const kind = run.kind[past];
    generated += run.charge[past];
    if (kind === EXPAND && (expanded++, past >= round)) closed.push(past);
    if (run.until[past] <= step) continue;
    const few = first[run.side[past]];
    open.push(past);
    waiting[run.side[past]]++;
    if (few.length === LISTED && run.rank[few.at(-1)] < run.rank[past]) continue;
    few.push(past);
    few.sort((a, b) => run.rank[a] - run.rank[b]).splice(LISTED);
  }
  const route = run.routes[step] ?? chainOf(run, nodeOf(run, step)).map((node) => run.state[node]);
  const bound = run.bounds.findLast(([since]) => since <= step)?.[1];
  const branches = route.length ? [nodeOf(run, step), run.meetings[step] ?? NONE].map((node) => chainOf(run, node)) : [];
  const [isLast, latest] = [step === run.steps - 1, closed.slice(-LISTED).reverse()];
  if (isLast) [expanded, generated] = run.totals;
  return { step, isLast, round, open, closed, first, waiting, expanded, generated, route, branches, bound, latest };
}

// The next step at which any of the runs does so. Infinity if none does.
const nextExpansion = (runs, step) => Math.min(...runs.map((run) => run.kind.indexOf(EXPAND, step + 1)).filter((next) => next >= 0));
const nextBound = (runs, step) =>
  Math.min(...runs.map((run) => (run.bounds.length ? run.bounds.map(([since]) => since) : run.rounds).slice(1).find((since) => since > step) ?? Infinity));

// Where this round's nodes stand in a tree. A leaf is one unit wide. Arrays count from the round's first step.
function treeLayout(run, { round, step }) {
  const size = step - round + 1;
  const [width, free, x, depth] = [new Int32Array(size), new Int32Array(size), new Float64Array(size), new Int32Array(size)];
  const nodes = [];
  for (let node = round; node <= step; node++) {
    const kind = run.kind[node];
    if (kind === START || kind === GENERATE || kind === CUT || kind === RETRACE || (kind === DUPLICATE && node === step)) nodes.push(node);
  }
  for (let index = nodes.length - 1; index >= 0; index--) {
    const [node, parent] = [nodes[index] - round, run.link[nodes[index]] - round];
    width[node] ||= 1;
    if (parent >= 0) width[parent] += width[node];
  }
  let [leaves, deepest] = [0, 0];
  for (const number of nodes) {
    const [node, parent] = [number - round, run.link[number] - round];
    free[node] = parent < 0 ? leaves : free[parent]; // where its next child begins
    if (parent < 0) leaves += width[node];
    else [free[parent], depth[node]] = [free[parent] + width[node], depth[parent] + 1];
    [x[node], deepest] = [free[node] + width[node] / 2, Math.max(deepest, depth[node])];
  }
  return { nodes, leaves, deepest, x: (node) => x[node - round], depth: (node) => depth[node - round] };
}
