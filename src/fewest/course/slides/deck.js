// Shows one slide at a time. The address holds its number, so that reloading keeps the place.
const slides = [...document.querySelectorAll("section")];
const NOTES_STYLE = "body{max-width:42em;margin:1em auto;padding:0 1em;font:20px/1.45 sans-serif}td,th{padding:0 .6em}";
let current = 0;
let notes = null;

function show(index) {
  current = Math.max(0, Math.min(slides.length - 1, index));
  slides.forEach((slide, at) => slide.classList.toggle("present", at === current));
  slides[current].querySelectorAll("iframe").forEach(load);
  document.getElementById("number").textContent = current + 1;
  document.getElementById("keys").hidden = current > 0;
  history.replaceState(null, "", `#${current + 1}`);
  takeKeys();
  writeNotes();
}

function showAddressed() {
  show((parseInt(location.hash.slice(1)) || 1) - 1);
}

// A search has the keys only after a click on it. Those that it does not use still reach the deck.
function load(frame) {
  if (frame.srcdoc) return;
  frame.onload = () => {
    frame.contentWindow.addEventListener("keydown", onClickerKey, true);
    frame.contentWindow.addEventListener("keydown", (event) => event.target.closest("input, select, button") || onKey(event));
    takeKeys();
  };
  frame.srcdoc = frame.dataset.page;
}

function takeKeys() {
  document.activeElement.blur();
}

function writeNotes() {
  if (!notes || notes.closed) return;
  const heading = (slide) => slide?.firstElementChild.innerHTML ?? "the end";
  notes.document.title = `Notes: ${document.title}`;
  notes.document.body.innerHTML = `<style>${NOTES_STYLE}</style>
    <h1>${current + 1} of ${slides.length}. ${heading(slides[current])}</h1>
    <p><b>Next: ${heading(slides[current + 1])}</b></p><hr>
    ${slides[current].querySelector(".notes").innerHTML}`;
}

function openNotes() {
  notes = window.open("", "notes", "width=760,height=800");
  if (notes) notes.onkeydown = onKey;
  writeNotes();
}

const forward = () => show(current + 1);
const back = () => show(current - 1);
const ACTIONS = {
  " ": (event) => (event.shiftKey ? back() : forward()),
  arrowright: forward,
  arrowdown: forward,
  pagedown: forward,
  arrowleft: back,
  arrowup: back,
  pageup: back,
  home: () => show(0),
  end: () => show(slides.length - 1),
  escape: takeKeys,
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  s: openNotes,
};

function onKey(event) {
  const action = ACTIONS[event.key.toLowerCase()];
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action(event);
}

function onClickerKey(event) {
  if (["PageDown", "PageUp", "Escape"].includes(event.key)) onKey(event);
}

function fit() {
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
}

document.getElementById("back").onclick = back;
document.getElementById("on").onclick = forward;
addEventListener("keydown", onKey);
addEventListener("hashchange", showAddressed);
addEventListener("resize", fit);
fit();
showAddressed();
