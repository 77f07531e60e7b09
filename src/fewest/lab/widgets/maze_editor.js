const LANE = 0.14; // The route keeps to the right, so that there and back are two lines.

function routeMarks(route) {
  const steps = route.slice(1).map(([y, x], index) => {
    const [down, right] = [y - route[index][0], x - route[index][1]];
    return (along, aside = 0) => `${x + 0.5 + (along - 1) * right - (LANE + aside) * down},${y + 0.5 + (along - 1) * down + (LANE + aside) * right}`;
  });
  const arrows = steps.filter((_, index) => index % 3 === 1 || steps.length === 1).map((at) => `M${at(0.32, 0.19)}L${at(0.7)}L${at(0.32, -0.19)}z`);
  return [
    make("polyline", { class: "route", "stroke-width": 0.1, points: steps.flatMap((at) => [at(0.25), at(0.75)]).join(" ") }),
    make("path", { class: "arrows", d: arrows.join("") }),
  ];
}

const cross = ([y, x]) => make("path", { class: "unreachable", d: `M${x + 0.12} ${y + 0.12}l.76 .76m0 -.76l-.76 .76` });

function render({ model, el }) {
  const kernel = connect(model);
  const isStale = () => kernel.isAhead("plan");
  const [editor, svg, holder] = [planEditor(kernel, "maze"), make("svg"), make("div", { class: "scroller" })];
  const layOut = onChange((columns, rows) => {
    holder.replaceChildren(mapBox(columns, rows, 30, svg));
    editor.attach(holder.firstChild);
  });
  const draw = onChange((plan, route, order, unreachable) => {
    layOut(plan.grid[0].length, plan.grid.length);
    svg.replaceChildren(...planGround(plan), ...(route.length > 1 ? routeMarks(route) : []), ...planMarks(plan, order), ...unreachable.map(cross));
  });
  const controls = { keys: { z: editor.undo }, home: () => holder.firstChild };
  frame(el, kernel, "maze-editor", controls, editor.tools, holder, statusLine(kernel, isStale), editor.help, editor.keep);
  kernel.watch(() => draw(kernel.get("plan"), ...["route", "order", "unreachable"].map((name) => (isStale() ? [] : kernel.get(name)))));
  return kernel.leave;
}

export default { render };
