const STEPS = { R: [0, 1], D: [1, 0], L: [0, -1], U: [-1, 0] };
// An arrow key pushes a tile, so the blank goes the other way.
const KEYS = { ArrowLeft: "R", ArrowUp: "D", ArrowRight: "L", ArrowDown: "U" };
const [SIDE, PICTURE_PIXELS] = [340, 900];

function cellAfter({ rows, columns }, blank, move) {
  const [y, x] = [Math.floor(blank / columns) + STEPS[move][0], (blank % columns) + STEPS[move][1]];
  return y >= 0 && y < rows && x >= 0 && x < columns ? y * columns + x : null;
}

function tilesAfter(deal, moves) {
  const tiles = [...deal.start];
  for (const move of moves) {
    const [blank, cell] = [tiles.indexOf(0), cellAfter(deal, tiles.indexOf(0), move)];
    [tiles[blank], tiles[cell]] = [tiles[cell], 0];
  }
  return tiles;
}

// How a solution of this length stands to the best one. On a large board, that is only known to lie in a range.
function verdict(length, { best, least }) {
  if (length <= least) return "That is optimal.";
  if (best <= least) return `That is ${length - best} more than the best, ${best}.`;
  const known = Math.min(best, length);
  return `The best is between ${least} and ${known}, so that is ${length - known} to ${length - least} more.`;
}

async function pictureUrl(file) {
  const image = await createImageBitmap(file);
  const scale = Math.min(PICTURE_PIXELS / Math.max(image.width, image.height), 1);
  const canvas = make("canvas", { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/webp");
}

function render({ model, el }) {
  const kernel = connect(model);
  // `wish` is "hint" or "solve", until it is granted. `asked` and `hinted` each name the position that they are for.
  let [nodes, wish, asked, hinted, fault] = [new Map(), null, null, null, ""];
  const deal = () => kernel.get("deal");
  const play = () => (kernel.get("play").deal === deal().number ? kernel.get("play") : { moves: "" });
  const moves = () => play().moves;
  const position = () => `${deal().number} ${moves()}`;
  const tiles = () => tilesAfter(deal(), moves());
  const isSolved = () => isSame(tiles(), deal().goal);
  const elapsed = () => (play().began ? Date.now() - play().began : (play().elapsed ?? 0));
  // The plan is the moves made so far, and then a solution. It holds for as long as the player follows it.
  const advice = () => (kernel.get("advice").deal === deal().number && !kernel.isAhead("dealing") ? kernel.get("advice") : {});
  const ahead = () => (advice().plan?.startsWith(moves()) ? advice().plan.slice(moves().length) : null);
  const isKnown = () => ahead() !== null && moves().length >= advice().from;

  function setMoves(made) {
    const clock = isSame(tilesAfter(deal(), made), deal().goal) ? { elapsed: elapsed() } : { began: Date.now() - elapsed() };
    const next = { deal: deal().number, moves: made, ...clock };
    fault = "";
    kernel.tell("move", { play: next }, { play: next });
  }

  function byHand(made) {
    playback.pause();
    wish = null;
    setMoves(made);
  }

  function push(tile) {
    const [cell, blank, { columns }] = [tiles().indexOf(tile), tiles().indexOf(0), deal()];
    const [down, right] = [Math.floor(cell / columns) - Math.floor(blank / columns), (cell % columns) - (blank % columns)];
    if (!down !== !right) byHand(moves() + (down ? (down > 0 ? "D" : "U") : right > 0 ? "R" : "L").repeat(Math.abs(down + right)));
  }

  function newBoard(action, details) {
    playback.pause();
    [wish, fault] = [null, ""];
    kernel.tell(action, details, { dealing: true });
  }

  const accept = (action, details) => (action === "type" ? newBoard(action, details) : kernel.tell(action, details));

  function ask(what) {
    [wish, asked, fault] = [what, null, ""];
    update();
  }

  // After any change: ask for what is missing, grant what can be granted, and draw.
  function update() {
    layOut(deal(), kernel.get("picture"));
    const isMissing = isSolved() ? moves() && !("best" in advice()) : (wish || tracking.checked) && !isKnown();
    if (isMissing && asked !== position() && !kernel.isAhead("dealing")) {
      asked = position();
      return kernel.tell("solve");
    }
    if (wish && (isKnown() || (isSolved() && !kernel.isAhead("dealing")))) {
      const wanted = wish;
      [wish, hinted] = [null, wanted === "hint" ? position() : null];
      if (wanted === "solve") playback.play();
    }
    draw();
  }

  function draw() {
    const [{ goal, columns }, now] = [deal(), tiles()];
    const hint = hinted === position() && ahead() ? now[cellAfter(deal(), now.indexOf(0), ahead()[0])] : null;
    for (const [tile, node] of nodes) {
      const cell = now.indexOf(tile);
      node.style.transform = `translate(${(cell % columns) * 100}%, ${Math.floor(cell / columns) * 100}%)`;
      node.className = `tile${goal[cell] === tile ? " home" : ""}${tile === hint ? " hint" : ""}`;
    }
    counter.textContent = counted(moves().length, "move");
    enable(undo, moves());
    playback.el.style.visibility = ahead() === null ? "hidden" : "";
    standing.textContent = fault || describe();
    standing.className = `standing${fault ? " fault" : isSolved() ? " won" : ""}`;
    tick();
  }

  function describe() {
    if (isSolved()) return moves() && "best" in advice() ? `Solved. ${verdict(moves().length, advice())}` : "Solved.";
    if (!isKnown()) return "";
    const total = moves().length + ahead().length;
    return `${advice().proved ? "" : "At most "}${ahead().length} to go, for ${total} in all. ${advice().proved ? verdict(total, advice()) : ""}`.trim();
  }

  function tick() {
    const seconds = Math.floor(elapsed() / 1000);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  // A board that is refused leaves the focus in the field, to be corrected.
  const onNewDeal = onChange(() => {
    playback.pause();
    typed.value = "";
    if (document.activeElement === typed) board.focus({ preventScroll: true });
  });
  const layOut = onChange(({ number, goal, columns, rows, has_usual_goal }, url) => {
    const picture = /^data:image\/\w+;base64,[\w+/=]+$/.test(url) ? url : "";
    onNewDeal(number);
    nodes = new Map();
    goal.forEach((tile, home) => {
      // Each tile is a window on a whole board's worth of picture, so the picture keeps its proportions.
      const whole = { width: `${columns * 100}%`, height: `${rows * 100}%`, left: `${(home % columns) * -100}%`, top: `${Math.floor(home / columns) * -100}%` };
      const face = make("div", { class: "face" }, picture && make("div", { class: "photo", style: whole }), make("span", {}, tile));
      const style = { width: `${100 / columns}%`, height: `${100 / rows}%`, fontSize: `${40 / columns}cqw` };
      if (tile) nodes.set(tile, make("div", { "data-tile": tile, style, onclick: () => push(tile) }, face));
    });
    Object.assign(board.style, { aspectRatio: `${columns} / ${rows}`, maxWidth: `${(columns * SIDE) / Math.max(rows, columns)}px` });
    board.style.setProperty("--photo", picture ? `url(${picture})` : "none");
    board.classList.toggle("pictured", Boolean(picture));
    board.replaceChildren(...nodes.values());
    numbers.hidden = !picture;
    goalCard.hidden = has_usual_goal;
    goalRows.replaceChildren(...Array.from({ length: rows }, (_, y) => make("tr", {}, ...goal.slice(y * columns, (y + 1) * columns).map(goalCell))));
  });

  const setPicture = (url) => ((fault = ""), kernel.tell("picture", { url }, { picture: url }));
  async function choosePicture({ target }) {
    await pictureUrl(target.files[0]).then(setPicture, () => (fault = "That file is not a picture that this browser can read."));
    target.value = "";
    draw();
  }

  const board = make("div", { class: "board", tabindex: 0, role: "application", "aria-label": "Sliding puzzle" });
  const [counter, clock, standing] = [make("span", { class: "counter" }), make("span", { class: "clock" }), make("div")];
  const takeBack = () => moves() && byHand(moves().slice(0, -1));
  const [undo, numbers] = [button("Undo", takeBack, { title: "Z" }), button("Numbers", () => setPicture(""))];
  const tracking = make("input", { type: "checkbox", onchange: () => ask(wish) });
  const files = make("input", { type: "file", accept: "image/*", hidden: "", onchange: choosePicture });
  const setTyped = () => newBoard("type", { text: typed.value });
  const typed = make("input", { type: "text", placeholder: "8 2 0/4 6 1/3 7 5", "aria-label": "A board", onkeydown: (event) => event.key === "Enter" && !hasModifier(event) && setTyped() });
  const playback = player((by) => {
    const can = by > 0 ? Boolean(ahead()) : Boolean(moves());
    if (can) setMoves(by > 0 ? moves() + ahead()[0] : moves().slice(0, -1));
    return can;
  }, 4, 16);

  const keys = { z: takeBack, Backspace: takeBack, h: () => ask("hint"), s: () => ask("solve"), " ": playback.toggle };
  for (const [key, move] of Object.entries(KEYS)) keys[key] = () => cellAfter(deal(), tiles().indexOf(0), move) !== null && byHand(moves() + move);
  const card = (title, ...children) => make("div", { class: "card column" }, make("span", { class: "title" }, title), ...children);
  const levels = ["Easy", "Moderate", "Hard", "Random"].map((name) => button(name, () => newBoard("deal", { level: name.toLowerCase() })));
  const goalRows = make("table", { class: "goal" });
  const goalCell = (tile) => make("td", { style: { border: "1px solid #8884", padding: "1px 7px", textAlign: "center" } }, tile || "");
  const goalCard = card("Goal", row(goalRows, button("Deal for the usual goal", () => newBoard("deal", { level: "easy", goal: "last" }))));
  const helpers = joined(undo, button("Hint", keys.h, { title: "H" }), button("Solve", keys.s, { title: "S" }));
  frame(
    el, kernel, "game", { keys, home: () => board },
    make(
      "div", { class: "halves" },
      column(board, quiet("Click a tile, or use the arrow keys. H gives a hint, S solves, and Z undoes.")),
      column(
        make("div", { class: "card column" }, make("div", { class: "score" }, counter, clock), standing, statusLine(kernel, undefined, accept)),
        goalCard,
        card("Help", row(helpers, make("label", {}, tracking, "Track distance")), playback.el),
        card("New board", row(joined(...levels)), row(typed, button("Set", setTyped), button("Picture…", () => files.click()), numbers, files)),
      ),
    ),
  );
  kernel.watch(update);
  const ticker = setInterval(tick, 250);
  return () => (clearInterval(ticker), playback.pause(), kernel.leave());
}

export default { render };
