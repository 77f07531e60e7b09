// A widget takes only its own keys. Every other key, and every shortcut with a modifier, is left to Jupyter.
// Ctrl+Z is the exception, in a widget that can undo: Jupyter would undo the last edit of the cell's code.
const EDITING_KEY = /^([acvxyz]|Backspace|Delete|Arrow\w+|Home|End)$/i; // With Ctrl, these edit a text field.
const SLIDING_KEY = /^(Arrow\w+|Home|End|PageUp|PageDown)$/;

const isField = (node) => node.matches("input[type=text], textarea, select");
const hasCommandKey = (event) => event.ctrlKey || event.metaKey || event.altKey;
// Some keyboards need Shift for a digit.
const hasModifier = (event) => hasCommandKey(event) || (event.shiftKey && !/^\d$/.test(event.key));
const isUndo = (event) => (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "z";
const leavesWidget = (event) => event.key === "Escape" || (event.key === "Enter" && hasModifier(event));

// Whether the focused control has a use of its own for this key.
function isForControl(event) {
  const { key, target } = event;
  if (leavesWidget(event)) return false;
  if (isField(target) && hasCommandKey(event)) return !target.matches("select") && EDITING_KEY.test(key);
  if (isField(target)) return !/^F\d+$/.test(key);
  if (hasModifier(event)) return false;
  if (target.matches("input[type=range]")) return SLIDING_KEY.test(key);
  return [" ", "Enter"].includes(key) && target.matches("button, input, summary");
}

// While the focus is inside `node`, a key calls `keys[key]`, and Jupyter never sees it. Letters are in lower case.
function takeKeys(node, keys) {
  node.addEventListener("keydown", (event) => {
    if (isForControl(event)) return event.stopPropagation();
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || (hasModifier(event) && !isUndo(event))) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  });
}

// A click hands the focus to `home()`, and so does a control that hides. Escape hands it back to the cell.
function keepFocus(root, home) {
  const goHome = () => home().focus({ preventScroll: true });
  const isShown = (node) => node.checkVisibility({ visibilityProperty: true });
  let focused = null;
  root.addEventListener("focusin", ({ target }) => (focused = target));
  // A control that is being removed loses the focus first, so look at it a moment later.
  root.addEventListener("focusout", () => queueMicrotask(check));
  new MutationObserver(check).observe(root, { subtree: true, childList: true, attributeFilter: ["hidden", "style"] });

  function check() {
    if (focused && !isShown(focused) && [focused, document.body].includes(document.activeElement)) goHome();
    if (!root.contains(document.activeElement)) focused = null;
  }

  root.addEventListener("click", (event) => {
    const isByMouse = event.detail > 0;
    if (isByMouse && !isField(event.target) && !event.target.matches("option")) goHome();
  });
  // Jupyter ignores Ctrl+Enter in a text field, but not on the cell.
  root.addEventListener("keydown", (event) => leavesWidget(event) && root.closest(".jp-Cell")?.focus({ preventScroll: true }));
}
