const AT_THE_END = 2 ** 31;
const ROOM_TO_FIT = "(min-width: 600px) and (min-height: 340px)"; // In a smaller window, an exported page scrolls.

function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  make("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

function render({ model, el }) {
  const kernel = connect(model);
  const isAlone = Boolean(kernel.get("alone")); // an exported page, with no kernel
  let { step = null, tree: asTree = false } = kernel.get("position");
  let [scene, loading, panels, exported, seeking] = [null, null, [], null, null];
  let follows = true; // whether a long map moves to the current node
  const isStale = () => kernel.isAhead("plan") || kernel.isAhead("choice");
  const isReady = () => scene && !isStale() && scene.number === kernel.get("scene").number;
  const lastStep = () => Math.max(...scene.panels.map((run) => run.steps)) - 1;
  const now = () => Math.min(step ?? 0, lastStep());

  function remember() {
    clearTimeout(seeking);
    if (!isAlone) seeking = setTimeout(() => kernel.tell("seek", { position: { step, tree: asTree } }), 200);
  }

  function goTo(wanted) {
    if (!isReady()) return false;
    const before = now();
    step = wanted >= lastStep() ? AT_THE_END : Math.max(wanted, 0);
    follows = true;
    remember();
    draw();
    return now() !== before;
  }

  const looks = stateLooks(() => scene);

  function draw() {
    const isFitted = isAlone && matchMedia(ROOM_TO_FIT).matches;
    root.classList.toggle("fitted", isFitted);
    if (editor) panels.forEach(({ map }) => map.drawPlan(kernel.get("plan")));
    for (const node of jumps) enable(node, isReady());
    if (!isReady()) return panels.forEach((panel) => panel.fade());
    const [em, isBrief] = [parseFloat(getComputedStyle(root).fontSize), isFitted && panels.length > 1];
    const shown = { spots: scene.map?.spots, asTree: asTree || !scene.map, follows, em, isFitted, isBrief };
    root.classList.toggle("brief", isBrief);
    Object.assign(slider, { max: lastStep(), value: now() });
    caption.textContent = `step ${grouped(now() + 1)} of ${grouped(lastStep() + 1)}`;
    caption.style.minWidth = `${7 + 2 * grouped(lastStep() + 1).length}ch`;
    views.hidden = !scene.map;
    [...views.children].forEach((node, index) => node.setAttribute("aria-pressed", Boolean(index) === asTree));
    showLegend(shown.asTree, scene.panels.some((run) => run.sides > 1), scene.notes[Number(shown.asTree)]);
    if (isFitted) reserve(shown);
    looks.missing.clear();
    panels.forEach((panel, index) => panel.draw(scene.panels[index], momentOf(scene.panels[index], now()), shown));
    if (looks.missing.size && !scene.isAsking) {
      scene.isAsking = true;
      kernel.tell("look", { scene: scene.number, states: [...looks.missing] });
    }
  }

  // The captions keep one height, so that the pictures above them keep their size.
  let reservedFor;
  function reserve(shown) {
    if (reservedFor === (reservedFor = `${shown.em} ${root.clientWidth}`)) return;
    holder.style.removeProperty("--caption");
    holder.style.setProperty("--caption", `${Math.max(...panels.map((panel, index) => panel.measure(scene.panels[index], shown)))}px`);
  }

  const showLegend = onChange((hasCuts, hasSides, note) => {
    const keys = [["expanded", EXPANDED_COLOURS[0]], ["open", OPEN_COLOURS[0]], ["this node", CURRENT_COLOUR]];
    if (hasSides) keys.push(["expanded, from the goal", EXPANDED_COLOURS[1]], ["open, from the goal", OPEN_COLOURS[1]]);
    if (hasCuts) keys.push(["cut or replaced", FORGOTTEN_COLOUR]);
    legend.replaceChildren(...keys.map(([label, colour]) => quiet(swatch(colour), label)), quiet(note));
  });

  function menuFor(panel) {
    const choose = () => {
      playback.pause();
      kernel.tell("choose", { algorithm: menu.value, panel }, { choice: true });
    };
    const menu = make("select", { "aria-label": "Method", onchange: choose }, ...kernel.get("methods").map((name) => make("option", {}, name)));
    return menu;
  }

  async function load() {
    const { number, packed } = kernel.get("scene");
    if (number === undefined || number === loading) return;
    loading = number;
    const unpacked = await unpack(packed);
    if (number !== loading) return;
    scene = { number, ...unpacked };
    if (!panels.length) {
      panels = scene.panels.map((_, index) => searchPanel(scene.map && mapView(scene.map, editor), looks, isAlone ? null : menuFor(index)));
      holder.replaceChildren(...panels.map((panel) => panel.el));
    }
    refresh();
  }

  // An edit shows the whole new search, and the map stays still under the pointer.
  const onEdit = () => (playback.pause(), (step = AT_THE_END), (follows = false), remember());
  const editor = kernel.get("plan").grid ? planEditor(kernel, "puzzle", onEdit) : null;
  const playback = player((by, isFirst) => isReady() && goTo(isFirst && now() === lastStep() ? 0 : now() + by), 4, 30_000);
  const jump = (where) => () => isReady() && (playback.pause(), goTo(where()));
  const keys = {
    ArrowLeft: playback.back, ArrowRight: playback.forward, " ": playback.toggle, Home: jump(() => 0), End: jump(lastStep),
    n: jump(() => nextExpansion(scene.panels, now())), b: jump(() => nextBound(scene.panels, now())), z: () => editor?.undo(),
  };
  const jumps = [["Restart", "Home"], ["Next node", "n"], ["Next bound", "b"], ["To the end", "End"]].map(([label, key]) => button(label, keys[key], { title: key }));
  const exports = isAlone ? [] : [["Save GIF", ".gif"], ["Save HTML", ".html"]].map(([label, ending]) => button(label, () => (exported = kernel.tell("export", { ending }, { busy: true }))));
  const views = joined(...["Map", "Tree"].map((label, index) => button(label, () => ((asTree = index > 0), remember(), draw()))));
  const slider = make("input", { type: "range", value: 0, max: 0, class: "timeline", "aria-label": "Step", oninput: jump(() => Number(slider.value)) });
  const [caption, legend, holder] = [make("span", { class: "position" }), make("div", { class: "row legend" }), make("div", { class: "panels" })];
  views.hidden = true;

  const controls = make("div", { class: "row controls" }, playback.el, joined(...jumps), views, make("div", { class: "row scrubber" }, slider, caption));
  const help = row(quiet("Keys: ← and → step, Space plays, N goes to the next node, B to the next bound, Home and End."), joined(...exports));
  const parts = isAlone ? [controls, holder, legend] : [controls, row(editor?.tools ?? "", statusLine(kernel, isStale)), holder, legend, help];
  const root = frame(el, kernel, "stepper", { keys }, ...parts, ...(editor ? [editor.help, editor.keep] : []));
  const resize = onChange(() => requestAnimationFrame(draw));
  const sizes = new ResizeObserver(() => resize(root.clientWidth, isAlone && innerHeight));
  sizes.observe(root);
  if (isAlone) addEventListener("resize", draw);
  model.on("msg:custom", (message, buffers) => {
    if (message.file && message.for === exported) download(message.file, buffers[0]);
    if (!message.looks || message.scene !== scene?.number) return;
    Object.assign(scene.looks, message.looks);
    Object.assign(scene.shapes, message.shapes);
    scene.isAsking = false;
    draw();
  });
  const redraw = onChange(draw);
  function refresh() {
    redraw(scene?.number, Boolean(isReady()), kernel.get("plan"));
    for (const node of exports) enable(node, isReady() && !kernel.get("busy"));
  }
  kernel.watch(() => (load(), refresh()));
  return () => (playback.pause(), clearTimeout(seeking), sizes.disconnect(), kernel.leave());
}

export default { render };
