// The page's side of the protocol in base.py.
const PATIENCE = 700; // milliseconds

function connect(model) {
  const [listeners, guesses] = [[], new Map()];
  let [ticket, heard, timer, trouble] = [null, model.get("heard"), null, ""];
  const notify = () => listeners.forEach((update) => update());

  function complain(text) {
    trouble = text;
    notify();
  }

  function startTimer() {
    timer ??= setTimeout(() => complain(trouble || "Waiting for the kernel, which is busy or has stopped…"), PATIENCE);
  }

  model.on("change", () => {
    if (heard !== (heard = model.get("heard"))) {
      clearTimeout(timer);
      [timer, trouble] = [null, ""];
      if (heard === ticket) [ticket] = [null, guesses.clear()];
      if (ticket) startTimer();
    }
    notify();
  });
  const GONE = "The kernel was restarted or shut down. Run this cell again.";
  model.on("comm_live_update", () => complain(GONE));

  // The kernel works only for a widget that somebody can see. So each view reports, and answers a roll call.
  function report(isHere) {
    try {
      model.send({ here: isHere });
    } catch {} // With no kernel, there is no work to stop.
  }
  const answer = (message) => message.roll_call && report(true);
  model.on("msg:custom", answer);
  report(true);

  return {
    // The page's own value, until the kernel has caught up with it.
    get: (name) => (guesses.has(name) ? guesses.get(name) : model.get(name)),
    // Whether the kernel's answers may still be about an older value of this trait.
    isAhead: (name) => guesses.has(name),
    // `render` must call this when its view is removed.
    leave: () => (model.off("msg:custom", answer), report(false)),
    isSettled: () => ticket === null,
    trouble: () => trouble,
    watch: (update) => (listeners.push(update), update()),
    // `guess` holds the traits that the message will change.
    tell(action, details = {}, guess = {}) {
      const own = (ticket = Math.random().toString(36).slice(2));
      for (const [name, value] of Object.entries({ error: "", offers: [], ...guess })) guesses.set(name, value);
      startTimer();
      try {
        model.send({ do: action, ticket, ...details });
      } catch {
        trouble = GONE;
      }
      notify();
      return own;
    },
  };
}

// What the kernel is doing. `isStale` says whether its status is about a state that the page has left.
// The kernel may offer buttons that answer it. `accept(action, details)` sends the chosen one's message.
function statusLine(kernel, isStale = () => false, accept = kernel.tell) {
  const text = make("span", { class: "status", role: "status" });
  const cancel = button("Cancel", () => kernel.tell("cancel"));
  const offers = row();
  const showOffers = onChange((offered) => {
    offers.replaceChildren(...offered.map(({ label, do: action, ...details }) => button(label, () => accept(action, details))));
    offers.hidden = !offered.length;
  });
  const line = row(cancel, text);
  kernel.watch(() => {
    const fault = kernel.trouble() || kernel.get("error");
    text.textContent = fault || (isStale() ? "Working…" : kernel.get("status"));
    text.classList.toggle("fault", Boolean(fault));
    cancel.hidden = !kernel.get("busy") || Boolean(kernel.trouble());
    showOffers(kernel.trouble() ? [] : kernel.get("offers"));
  });
  line.classList.add("status-line");
  return make("div", { class: "column status-line" }, line, offers);
}
