const STEPS = { R: [0, 1], D: [1, 0], L: [0, -1], U: [-1, 0] };
// An arrow key pushes a tile, so the blank goes the other way.
const KEYS = { ArrowLeft: "R", ArrowUp: "D", ArrowRight: "L", ArrowDown: "U" };
const SIDE = 340;

function render({ model, el }) {
  let tiles = [], nodes = new Map(), began = null, elapsed = 0, wish = null, showsHint = false;
  const deal = () => model.get("deal");
  const moves = () => model.get("moves");
  const isSolved = () => tiles.every((tile, cell) => tile === deal().goal[cell]);
  // The plan is the moves made so far, and then a solution. It holds for as long as the player follows it.
  const advice = () => (model.get("advice").deal === deal().number ? model.get("advice") : {});
  const ahead = () => (advice().plan?.startsWith(moves()) ? advice().plan.slice(moves().length) : null);
  const isKnown = () => ahead() !== null && moves().length >= advice().from;

  function cellAfter(blank, move) {
    const { rows, columns } = deal();
    const [y, x] = [Math.floor(blank / columns) + STEPS[move][0], (blank % columns) + STEPS[move][1]];
    return y >= 0 && y < rows && x >= 0 && x < columns ? y * columns + x : null;
  }

  function setMoves(made) {
    showsHint = false;
    began ??= Date.now() - elapsed;
    put(model, "moves", made);
  }

  function byHand(made) {
    playback.pause();
    wish = null;
    setMoves(made);
    if (tracking.checked && !isKnown()) model.send({ do: "solve" });
  }

  function push(tile) {
    const [cell, blank, { columns }] = [tiles.indexOf(tile), tiles.indexOf(0), deal()];
    const [down, right] = [Math.floor(cell / columns) - Math.floor(blank / columns), (cell % columns) - (blank % columns)];
    if (!down !== !right) byHand(moves() + (down ? (down > 0 ? "D" : "U") : right > 0 ? "R" : "L").repeat(Math.abs(down + right)));
  }

  function ask(what) {
    wish = what;
    isKnown() ? grant() : model.send({ do: "solve" });
  }

  function grant() {
    if (!isKnown()) return draw();
    const wanted = wish;
    [wish, showsHint] = [null, showsHint || wanted === "hint"];
    wanted === "solve" ? playback.play() : draw();
  }

  function draw() {
    const { start, goal, columns, rows } = deal();
    const side = SIDE / Math.max(rows, columns);
    tiles = [...start];
    for (const move of moves()) {
      const [blank, cell] = [tiles.indexOf(0), cellAfter(tiles.indexOf(0), move)];
      [tiles[blank], tiles[cell]] = [tiles[cell], 0];
    }
    const hinted = showsHint && ahead() ? tiles[cellAfter(tiles.indexOf(0), ahead()[0])] : null;
    for (const [tile, node] of nodes) {
      const cell = tiles.indexOf(tile);
      node.style.transform = `translate(${(cell % columns) * side}px, ${Math.floor(cell / columns) * side}px)`;
      node.className = `tile${goal[cell] === tile ? " home" : ""}${tile === hinted ? " hint" : ""}`;
    }
    if (isSolved()) [elapsed, began] = [began ? Date.now() - began : elapsed, null];
    counter.textContent = `${moves().length} move${moves().length === 1 ? "" : "s"}`;
    undo.disabled = !moves();
    playback.el.hidden = ahead() === null;
    standing.textContent = describe();
    tick();
  }

  function describe() {
    const { best, proved } = advice();
    const over = isKnown() || isSolved() ? moves().length + (isSolved() ? 0 : ahead().length) - best : NaN;
    const verdict = !proved || Number.isNaN(over) ? "" : over ? ` That is ${over} more than the best, ${best}.` : " That is optimal.";
    if (isSolved()) return `Solved.${verdict}`;
    return isKnown() ? `${proved ? "" : "At most "}${ahead().length} to go, for ${moves().length + ahead().length} in all.${verdict}` : "";
  }

  function tick() {
    const seconds = Math.floor((began ? Date.now() - began : elapsed) / 1000);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  function layOut() {
    const { goal, columns, rows } = deal();
    const side = SIDE / Math.max(rows, columns);
    const picture = /^data:image\/\w+;base64,[\w+/=]+$/.test(model.get("picture")) ? model.get("picture") : "";
    nodes = new Map();
    goal.forEach((tile, home) => {
      const style = { width: `${side}px`, height: `${side}px`, fontSize: `${side * 0.4}px` };
      if (picture) {
        style.backgroundImage = `url(${picture})`;
        style.backgroundSize = `${columns * side}px ${rows * side}px`;
        style.backgroundPosition = `${-(home % columns) * side}px ${-Math.floor(home / columns) * side}px`;
      }
      if (tile) nodes.set(tile, make("div", { "data-tile": tile, style, onclick: () => push(tile) }, tile));
    });
    Object.assign(board.style, { width: `${columns * side}px`, height: `${rows * side}px` });
    board.classList.toggle("pictured", Boolean(picture));
    board.replaceChildren(...nodes.values());
    numbers.hidden = !picture;
    draw();
  }

  async function choosePicture({ target }) {
    try {
      const [image, { rows, columns }] = [await createImageBitmap(target.files[0]), deal()];
      const unit = 680 / Math.max(rows, columns);
      const canvas = make("canvas", { width: columns * unit, height: rows * unit });
      const scale = Math.max(canvas.width / image.width, canvas.height / image.height);
      const [width, height] = [image.width * scale, image.height * scale];
      canvas.getContext("2d").drawImage(image, (canvas.width - width) / 2, (canvas.height - height) / 2, width, height);
      put(model, "picture", canvas.toDataURL("image/jpeg"));
    } catch {
      put(model, "status", "That file is not a picture that this browser can read.");
    }
    target.value = "";
  }

  function onKey(event) {
    const move = KEYS[event.key];
    if (move && cellAfter(tiles.indexOf(0), move) !== null) byHand(moves() + move);
    else if (["z", "Backspace"].includes(event.key) && moves()) byHand(moves().slice(0, -1));
    else if (!move) return;
    event.preventDefault();
    event.stopPropagation();
  }

  const board = make("div", { class: "board", tabindex: 0, role: "application", "aria-label": "Sliding puzzle", onkeydown: onKey });
  const [counter, clock] = [make("span", { class: "large counter" }), make("span", { class: "large clock" })];
  const standing = make("div", { class: "status standing" });
  const undo = button("Undo", () => byHand(moves().slice(0, -1)));
  const numbers = button("Numbers", () => put(model, "picture", ""));
  const tracking = make("input", { type: "checkbox", onchange: () => tracking.checked && ask(null) });
  const setTyped = () => model.send({ do: "type", text: typed.value });
  const typed = make("input", {
    type: "text", size: 26, placeholder: "8 2 0/4 6 1/3 7 5", "aria-label": "A board",
    onkeydown: (event) => event.key === "Enter" && setTyped(),
  });
  const playback = player((by) => {
    const can = by > 0 ? Boolean(ahead()) : Boolean(moves());
    if (can) setMoves(by > 0 ? moves() + ahead()[0] : moves().slice(0, -1));
    return can;
  }, 4, 16);

  frame(
    el, "game",
    make("div", { class: "column" }, board, make("span", { class: "quiet" }, "Click a tile, or use the arrow keys. Z undoes.")),
    make(
      "div", { class: "column" },
      row(counter, make("span", { class: "large" }, "·"), clock),
      row(...["Random", "Easy", "Moderate", "Hard"].map((name) => button(name, () => model.send({ do: "deal", level: name.toLowerCase() })))),
      row(typed, button("Set", setTyped)),
      row(make("label", { class: "file" }, "Picture…", make("input", { type: "file", accept: "image/*", onchange: choosePicture })), numbers),
      row(undo, button("Hint", () => ask("hint")), button("Solve", () => ask("solve")), make("label", {}, tracking, "Track distance")),
      playback.el, standing, statusLine(model),
    ),
  );
  model.on("change:deal", () => {
    playback.pause();
    [began, elapsed, wish, showsHint] = [null, 0, null, false];
    typed.value = "";
    layOut();
    if (tracking.checked) ask(null);
  });
  model.on("change:moves", draw);
  model.on("change:advice", grant);
  watch(model, ["picture"], layOut);
  const ticker = setInterval(tick, 250);
  return () => (clearInterval(ticker), playback.pause());
}

export default { render };
