// One search's share of the stepper: its picture, its step in words, its algorithm and its open list.
const SAMPLED_STEPS = 16;

// The algorithm's lines. Where nothing may scroll, those farthest from the running line are left out.
function listingView() {
  const el = make("div", { class: "listing" });
  const line = (text) => make("div", { style: { marginLeft: `calc(${text.search(/\S|$/)} * var(--indent, 0px))` } }, text || " ");
  const show = onChange((lines) => el.replaceChildren(...lines.map(line)));

  function draw(run, { step }, { isFitted, isBrief }) {
    show(run.listing);
    const [lines, running] = [[...el.children], run.line[step]];
    el.hidden = !lines.length || (isBrief && running === NONE);
    lines.forEach((node, index) => node.classList.toggle("running", index === running));
    const showWithin = (reach) => lines.forEach((node, index) => (node.hidden = Math.abs(index - Math.max(running, 0)) > reach));
    let reach = isBrief ? 0 : isFitted ? 14 : Infinity;
    showWithin(reach);
    while (isFitted && reach > 0 && el.scrollHeight > el.clientHeight) showWithin(--reach);
    if (!isFitted && lines[running]) el.scrollTop = lines[running].offsetTop - el.clientHeight / 2;
  }

  return { el, draw };
}

// `looks` draws the states. `menu` chooses the method, if there is a kernel to ask.
function searchPanel(map, looks, menu) {
  const [title, ending, counts] = [make("b", { class: "label" }), make("div", { class: "ending" }), make("div", { class: "total" })];
  const [now, listing, lists, tree] = [make("div", { class: "now" }), listingView(), openLists(looks), treeView(looks)];
  const stage = make("div", { class: "stage" }, map?.el ?? "", tree.el);
  const [caption, beside] = [make("div", { class: "caption column" }, now, ending), make("div", { class: "beside column" }, listing.el, lists.el)];
  const [words, halves] = [make("div", { class: "step" }), make("div", { class: "halves" }, column(stage, caption), beside)];

  function describe(run, moment, shown) {
    const { step, isLast } = moment;
    const state = moment.route.length ? looks.draw(run.state[step], shown.em * (shown.isFitted ? 1 : 1.25)) : "";
    const [inPicture, inWords] = looks.arePictures() ? [state, ""] : ["", state];
    const verb = make("b", { class: "event" }, eventOf(run, step));
    counts.textContent = `${isLast && !run.whole ? "At least " : ""}${grouped(moment.expanded)} expanded, ${grouped(moment.generated)} generated`;
    words.replaceChildren(row(verb, inWords), make("div", { class: "facts" }, factsOf(run, moment)), counts);
    now.replaceChildren(inPicture, words);
    ending.textContent = isLast || !(run.whole || shown.isFitted) ? run.ending : "";
    ending.classList.toggle("fault", !run.whole && Boolean(ending.textContent));

    // A brief panel has one column, and at the end its result takes the place of the lists.
    const holder = shown.isBrief ? caption : halves;
    if (beside.parentNode !== holder) holder.append(beside);
    beside.hidden = shown.isBrief && isLast;
    listing.draw(run, moment, shown);
    lists.draw(run, moment, shown);
  }

  // The caption's height at the tallest of some steps.
  function measure(run, shown) {
    const steps = Array.from({ length: SAMPLED_STEPS }, (_, index) => Math.round((index * (run.steps - 1)) / (SAMPLED_STEPS - 1)));
    return Math.max(...steps.map((step) => (describe(run, momentOf(run, step), shown), caption.offsetHeight)));
  }

  function draw(run, moment, shown) {
    title.textContent = run.label;
    if (menu) menu.value = run.method;
    describe(run, moment, shown);
    tree.el.hidden = !shown.asTree;
    if (map) map.el.hidden = shown.asTree;
    const room = { em: shown.em, width: stage.clientWidth - 4, height: shown.isFitted ? stage.clientHeight - 4 : null };
    if (room.width > 0 && (room.height ?? 1) > 0) (shown.asTree ? tree : map).draw(run, moment, shown, room);
    el.classList.remove("stale");
  }

  // The kernel is at work on another question, so nothing here may pass for its answer.
  function fade() {
    el.classList.add("stale");
    ending.textContent = counts.textContent = "";
    map?.fade();
  }

  const el = make("div", { class: "panel column" }, make("div", { class: "row heading" }, title, menu ?? ""), halves);
  tree.el.hidden = Boolean(map);
  return { el, map, measure, draw, fade };
}
