"""What the widgets share: how the page and the kernel keep in step, background work, and a picture that is saved.

The page never sets a trait. It sends messages, which arrive in order, and each has a ticket. The kernel acts on one,
drops every answer that it outdates, and sets `heard` to its ticket, all in one update. Work that was begun before can
no longer publish. So when the page sees its last ticket, whatever the kernel shows belongs to the page's own state.
"""

import base64
import io
import threading
from collections.abc import Callable
from concurrent.futures import wait
from importlib import resources
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython.display import display

from fewest.core.errors import FewestError
from fewest.lab import output
from fewest.runtime.jobs import Cancelled, Job
from fewest.runtime.machine import thread_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Drawing = Callable[["Axes"], object]
PROGRESS_SECONDS, SETTLE_SECONDS, FIRST_PICTURE_SECONDS = 0.25, 0.3, 2.0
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
    busy = synced(traitlets.Bool())
    heard = synced(traitlets.Unicode())
    picture_name = synced(traitlets.Unicode())

    def __init__(self, **traits: Any) -> None:
        self._job: Job | None = None
        self._worker: threading.Thread | None = None
        self._painter: threading.Timer | None = None
        self._lock, self._painting = threading.RLock(), threading.Lock()
        self._outputs: list[Any] = []  # that hold the picture
        super().__init__(**traits)
        self.picture_name = f"fewest-{self.model_id}"
        self.on_msg(self._receive)
        self.observe(self._repaint_soon, list(self.pictured))

    def draw(self, ax: "Axes") -> None:
        """Plot the widget as it stands."""
        with self._lock:
            drawing = self._drawing()
        drawing(ax)

    def wait(self) -> None:
        """Until the work in the background is over."""
        while self._worker and self._worker.is_alive():
            self._worker.join(PROGRESS_SECONDS)

    def on_cancel(self, status: str = "Cancelled.") -> None:
        self._abandon(status)

    def close(self) -> None:
        if getattr(self, "_job", None):
            self._abandon("")
        super().close()

    def _drawing(self) -> Drawing:
        """What draws the present state, even after that has changed."""
        raise NotImplementedError

    def _abandon(self, status: str) -> None:
        with self._lock:
            if self._job:
                self._job.hurried.set()
                self._job.cancelled.set()
            self._job, self.busy, self.status = None, False, status

    def _in_background(self, label: str, work: Callable[[Job], dict[str, Any]]) -> None:
        """`work` returns attributes to set. It takes the place of any earlier work, whose answer would be stale."""

        def publish(**attributes: Any) -> None:
            with self._lock, self.hold_sync():
                if self._job is job:
                    for name, value in attributes.items():
                        setattr(self, name, value)

        def supervise() -> None:
            running = job.pool.submit(work, job)
            while not wait([running], PROGRESS_SECONDS).done:
                for stage in job.stages[-1:]:
                    how_far = f"{stage.done / stage.total:.0%}" if stage.total else stage.detail()
                    publish(status=f"{stage.label}: {how_far}" if how_far else f"{stage.label}…")
            job.pool.shutdown(wait=False)
            try:
                publish(**{"status": ""} | running.result(), busy=False)
            except Cancelled:
                publish(status="Cancelled.", busy=False)
            except Exception as error:  # No cell is running that could show it.
                publish(status="", error=_in_words(error), busy=False)

        with self._lock:
            self._abandon(label)
            job = self._job = Job(thread_count())
            self.busy, self._worker = True, threading.Thread(target=supervise, daemon=True)
            self._worker.start()

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        if "here" in message:
            return
        with self._lock, self.hold_sync():
            self.heard, self.error = message.pop("ticket", ""), ""
            try:
                getattr(self, f"on_{message.pop('do')}")(**message)
            except Exception as error:
                self.error = _in_words(error)

    # ---- The picture

    def _ipython_display_(self) -> None:
        """Two outputs: the widget, and its picture. Whichever cannot be used is hidden."""
        if self._worker:  # A notebook that is run without a page gets no second chance.
            self._worker.join(FIRST_PICTURE_SECONDS)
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


def _in_words(error: Exception) -> str:
    return str(error) if isinstance(error, FewestError) else repr(error)
