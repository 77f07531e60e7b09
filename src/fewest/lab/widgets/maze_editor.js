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
    svg.replaceChildren(...planGround(plan), ...(route.length > 1 ? routeInLanes(route) : []), ...planMarks(plan, order), ...unreachable.map(cross));
  });
  const controls = { keys: { z: editor.undo }, home: () => holder.firstChild };
  frame(el, kernel, "maze-editor", controls, editor.tools, holder, statusLine(kernel, isStale), editor.help, editor.keep);
  kernel.watch(() => draw(kernel.get("plan"), ...["route", "order", "unreachable"].map((name) => (isStale() ? [] : kernel.get(name)))));
  return kernel.leave;
}

export default { render };
