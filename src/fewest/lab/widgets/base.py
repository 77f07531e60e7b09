"""What the widgets share: how the page and the kernel keep in step, background work, and a picture that is saved.

The page never sets a trait. It sends messages, which arrive in order, and each has a ticket. The kernel acts on one,
drops every answer that it outdates, and sets `heard` to its ticket, all in one update. Work that was begun before can
no longer publish. So when the page sees its last ticket, whatever the kernel shows belongs to the page's own state.

When a view is removed, or the widget's cell is run again, the kernel calls the roll. If no view answers, the work
stops. It begins again when the widget is shown, or its results are asked for.
"""

import base64
import io
import threading
import weakref
from collections.abc import Callable
from importlib import resources
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython.display import display

from fewest.core.errors import FewestError
from fewest.lab import output
from fewest.lab.widgets import notebook
from fewest.lab.widgets.background import PROGRESS_SECONDS, Work, supervise
from fewest.runtime.jobs import Cancelled, Job
from fewest.runtime.machine import thread_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Drawing = Callable[["Axes"], object]
SETTLE_SECONDS, ANSWER_SECONDS, FIRST_PICTURE_SECONDS = 0.3, 1.0, 2.0
INTERRUPTED = "Stopped, as the kernel was interrupted."
TRY_AGAIN = {"label": "Try again", "do": "again"}
# Without its kernel, the output above the picture holds only JupyterLab's complaint.
HIDE_DEAD_WIDGET = ".jp-OutputArea-child:has(+ .jp-OutputArea-child .fewest-picture):not(:has(.fewest)){display:none}"


def source(*names: str) -> str:
    return "\n".join((resources.files(__package__) / name).read_text(encoding="utf-8") for name in names)


def script(*names: str) -> str:
    return source("keys.js", "elements.js", "kernel.js", *names)


def synced(trait: Any) -> Any:
    return trait.tag(sync=True)


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    """The page sends {"do": NAME, ...}, which calls the method on_NAME."""

    _css = source("style.css")
    picture_size = (6.0, 3.5)
    pictured: tuple[str, ...] = ()  # the traits on which the picture depends
    status = synced(traitlets.Unicode())
    error = synced(traitlets.Unicode())
    offers = synced(traitlets.List())  # buttons that answer the status or the error: each is a label and a message
    busy = synced(traitlets.Bool())
    heard = synced(traitlets.Unicode())
    picture_name = synced(traitlets.Unicode())

    def __init__(self, **traits: Any) -> None:
        self._job: Job | None = None
        self._task: tuple[str, Work] | None = None
        self._worker: threading.Thread | None = None
        self._interrupted: Job | None = None
        self._roll_call: threading.Timer | None = None  # that no view has answered yet
        self._is_paused = False
        self._cells = {notebook.running_cell()}  # that made it or showed it
        self._painter: threading.Timer | None = None
        self._lock, self._painting = threading.RLock(), threading.Lock()
        self._outputs: list[Any] = []  # that hold the picture
        super().__init__(**traits)
        self.picture_name = f"fewest-{self.model_id}"
        self.on_msg(self._receive)
        self.observe(self._repaint_soon, list(self.pictured))
        with _listing:
            _widgets.add(self)
        notebook.listen(_interrupt_all, _call_the_roll_in)

    def draw(self, ax: "Axes") -> None:
        """Plot the widget as it stands."""
        with self._lock:
            drawing = self._drawing()
        drawing(ax)

    def wait(self) -> None:
        """Until the work in the background is over."""
        while True:
            self._keep_working()
            worker = self._worker
            if worker:
                worker.join(PROGRESS_SECONDS)
            with self._lock:
                if worker is self._worker and not (self._is_paused or (worker and worker.is_alive())):
                    return

    def on_cancel(self, status: str = "Cancelled.") -> None:
        with self._lock, self.hold_sync():
            if self.busy:
                self._abandon(status)
                self.offers = [TRY_AGAIN]

    def on_again(self) -> None:
        if self._task:
            self._in_background(*self._task)

    def close(self) -> None:
        if getattr(self, "_job", None):
            self._abandon("")
        super().close()

    def _drawing(self) -> Drawing:
        """What draws the present state, even after that has changed."""
        raise NotImplementedError

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        if "here" in message:
            return self._keep_working() if message["here"] else self._call_the_roll()
        with self._lock, self.hold_sync():
            self.heard, self.error, self.offers = message.pop("ticket", ""), "", []
            try:
                getattr(self, f"on_{message.pop('do')}")(**message)
            except Exception as error:
                self.error = _in_words(error)

    # ---- Work in the background

    def _abandon(self, status: str) -> None:
        with self._lock:
            if self._job:
                self._job.hurried.set()
                self._job.cancelled.set()
            self._job, self._is_paused = None, False
            self.busy, self.status, self.offers = False, status, []

    def _in_background(self, label: str, work: Work) -> None:
        """`work` returns attributes to set. It takes the place of any earlier work, whose answer would be stale."""

        def publish(**attributes: Any) -> None:
            with self._lock, self.hold_sync():
                if self._job is job:
                    for name, value in attributes.items():
                        setattr(self, name, value)

        def run() -> None:
            try:
                answer = supervise(work, job, lambda progress: publish(status=progress))
            except Cancelled:
                answer = {"status": "Cancelled.", "offers": [TRY_AGAIN]}
            except Exception as error:  # No cell is running that could show it.
                answer = {"error": _in_words(error)}
            if self._interrupted is job:
                answer["status"] = INTERRUPTED
            publish(**{"status": ""} | answer, busy=False)

        with self._lock:
            self._abandon(label)
            job = self._job = Job(thread_count())
            self._task = label, work
            self.busy, self._worker = True, threading.Thread(target=run, daemon=True)
            self._worker.start()

    def _interrupt(self) -> None:
        with self._lock:
            if self.busy:
                self._interrupted = self._job
                self.on_cancel(INTERRUPTED)

    def _call_the_roll(self) -> None:
        """A view may have gone. Unless another answers, the work is put off until somebody wants it."""

        def pause() -> None:
            with self._lock:
                if self._roll_call is timer and self.busy and self._job:
                    is_wanted = not self._job.cancelled.is_set()
                    self._abandon("" if is_wanted else "Cancelled.")
                    self._is_paused, self.offers = is_wanted, [] if is_wanted else [TRY_AGAIN]

        with self._lock:
            if self.busy:
                timer = self._roll_call = threading.Timer(ANSWER_SECONDS, pause)
                timer.daemon = True
                timer.start()
                self.send({"roll_call": True})

    def _keep_working(self) -> None:
        with self._lock:
            self._roll_call = None
            if self._is_paused:
                self.on_again()

    # ---- The picture

    def _ipython_display_(self) -> None:
        """Two outputs: the widget, and its picture. Whichever cannot be used is hidden."""
        self._cells.add(notebook.running_cell())
        self._keep_working()
        try:
            if self._worker:  # A notebook that is run without a page gets no second chance.
                self._worker.join(FIRST_PICTURE_SECONDS)
        finally:  # After an interrupt, too, it shows how far it came.
            display(super()._repr_mimebundle_()[0] | {"text/plain": ""}, raw=True)
            with self._painting:
                self._outputs.append(display(self._picture_output(), raw=True, display_id=True))

    def _repaint_soon(self, _: object = None) -> None:
        def repaint() -> None:
            with self._painting:
                for shown in filter(None, self._outputs):
                    shown.update(self._picture_output(), raw=True)

        if self._painter:
            self._painter.cancel()
        if self._outputs or self._painting.locked():
            self._painter = threading.Timer(SETTLE_SECONDS, repaint)
            self._painter.daemon = True
            self._painter.start()

    def _png(self) -> str:
        from PIL import Image

        with self._lock:
            drawing, size = self._drawing(), self.picture_size
        image = Image.open(io.BytesIO(output.as_png(drawing, size))).convert("RGB")
        image.quantize().save(smaller := io.BytesIO(), "PNG")
        return base64.b64encode(smaller.getvalue()).decode()

    def _picture_output(self) -> dict[str, str]:
        png, note = self._png(), "A saved picture. Run the cell to use it."
        image = f'<img alt="{type(self).__name__}" style="max-width:100%" src="data:image/png;base64,{png}">'
        page = f'<div class="fewest-picture {self.picture_name}">{image}<br><small>{note}</small></div>'
        return {"text/html": f"<style>{HIDE_DEAD_WIDGET}</style>{page}", "image/png": png, "text/plain": repr(self)}

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self), "image/png": self._png()}, metadata

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"


_widgets, _listing = weakref.WeakSet[Widget](), threading.Lock()


def _all_widgets() -> list[Widget]:
    with _listing:
        return list(_widgets)


def _interrupt_all() -> None:
    for widget in _all_widgets():
        widget._interrupt()


def _call_the_roll_in(cells: set[str]) -> None:
    for widget in _all_widgets():
        if widget._cells & cells:
            widget._call_the_roll()


def _in_words(error: Exception) -> str:
    return str(error) if isinstance(error, FewestError) else repr(error)
