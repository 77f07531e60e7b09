// The parts that every widget is made of. Text is only ever set as text.
const SVG_TAGS = new Set(["svg", "g", "rect", "circle", "line", "path", "polyline", "text"]);

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const row = (...children) => make("div", { class: "row" }, ...children);
const column = (...children) => make("div", { class: "column" }, ...children);
const quiet = (...children) => make("span", { class: "quiet" }, ...children);
const joined = (...buttons) => make("div", { class: "joined" }, ...buttons);
const swatch = (colour) => make("span", { class: "swatch", style: { background: colour } });
const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// A disabled button would drop the focus, and JupyterLab would get the next key. So it is only marked.
function button(label, action, attributes = {}) {
  const node = make("button", { type: "button", ...attributes, onclick: () => node.ariaDisabled !== "true" && action() }, label);
  return node;
}
const enable = (node, can) => node.setAttribute("aria-disabled", !can);

// Calls `action` only when its arguments differ from the last call's.
function onChange(action) {
  let last;
  return (...values) => last !== (last = JSON.stringify(values)) && action(...values);
}

// The widget's root. It calls `keys[key]` for a key, and a click hands the focus to `home()`. See keys.js.
function frame(el, kernel, kind, { keys, home }, ...children) {
  const name = kernel.get("picture_name");
  const hideSavedPicture = make("style", {}, name ? `.${name}, .jp-OutputArea-child:has(.${name}) { display: none !important; }` : "");
  const root = make("div", { class: `fewest ${kind}`, tabindex: -1 }, hideSavedPicture, ...children);
  takeKeys(root, keys);
  keepFocus(root, () => home?.() ?? root);
  el.append(root);
  return root;
}

// Play, pause, step and speed. `step(by)` returns whether it could.
function player(step, perSecond, mostPerSecond) {
  let timer = null;
  const speed = make("input", { type: "range", min: 0, max: Math.log(mostPerSecond), step: "any", "aria-label": "Speed", class: "speed" });
  speed.value = Math.log(perSecond);
  const toggle = () => (timer ? pause() : play());
  const switcher = button("Play", toggle, { class: "primary steady" });
  function pause() {
    clearTimeout(timer);
    [timer, switcher.textContent] = [null, "Play"];
  }
  function play(isFirst = true) {
    const rate = Math.exp(speed.value);
    const by = Math.ceil(rate / 30);
    pause();
    if (step(by, isFirst)) [timer, switcher.textContent] = [setTimeout(play, (1000 * by) / rate, false), "Pause"];
  }
  const once = (by) => () => (pause(), step(by));
  const el = row(joined(button("Back", once(-1)), switcher, button("Step", once(1))), make("label", {}, quiet("Speed"), speed));
  return { el, play, pause, toggle, back: once(-1), forward: once(1) };
}

// Buttons of which one is pressed. Each choice is a label and a colour.
function palette(choices) {
  const buttons = choices.map(([label, colour], index) => {
    const node = button(label, () => chosen.press(index));
    node.prepend(swatch(colour));
    return node;
  });
  const chosen = {
    el: joined(...buttons),
    press(index) {
      chosen.index = index;
      buttons.forEach((node, other) => node.setAttribute("aria-pressed", other === index));
    },
  };
  chosen.press(0);
  return chosen;
}

// Undo for an editor. `mark` comes before each stroke, and a stroke that changed nothing is skipped.
function undoer(current, restore) {
  const earlier = [];
  function undo() {
    while (earlier.length && isSame(earlier.at(-1), current())) earlier.pop();
    if (earlier.length) restore(earlier.pop());
  }
  const el = button("Undo", undo, { title: "Z" });
  return { el, undo, mark: () => earlier.push(current()), refresh: () => enable(el, earlier.some((old) => !isSame(old, current()))) };
}

// The Python that makes what was drawn, as a drawing is lost with its kernel.
function keeper(noun, property) {
  const text = make("textarea", { readonly: "", rows: 3, wrap: "off", "aria-label": "Python", onfocus: () => text.select() });
  const hint = quiet(`Copy this into a cell. If you gave the widget a name, such as w, then w.${property} is the same while the kernel runs.`);
  const el = make("details", {}, make("summary", {}, `Keep this ${noun}`), column(hint, text));
  return { el, show: (code) => Object.assign(text, { value: code, rows: Math.min(code.split("\n").length + 2, 9), wrap: code.includes("\n") ? "off" : "soft" }) };
}
