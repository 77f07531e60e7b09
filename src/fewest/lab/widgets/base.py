"""What the widgets share: their scripts, a picture for static viewers, and work that never freezes the page."""

import base64
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from importlib import resources
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from fewest.core.errors import FewestError
from fewest.core.jobs import Cancelled, Job
from fewest.core.machine import thread_count
from fewest.lab import output

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PROGRESS_SECONDS = 0.25


def source(*names: str) -> str:
    return "\n".join((resources.files(__package__) / name).read_text(encoding="utf-8") for name in names)


def synced(trait: Any) -> Any:
    return trait.tag(sync=True)


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    """The page sends {"do": NAME, ...}, which calls the method on_NAME."""

    _css = source("style.css")
    picture_size = (6.0, 3.5)
    status = synced(traitlets.Unicode())
    busy = synced(traitlets.Bool())

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._job: Job | None = None
        self._worker: threading.Thread | None = None
        self._lock = threading.RLock()
        self.on_msg(self._receive)

    def draw(self, ax: "Axes") -> object:
        """The picture for viewers that run no scripts."""
        raise NotImplementedError

    def wait(self) -> None:
        """Until the work in the background is over."""
        while self._worker and self._worker.is_alive():
            self._worker.join(PROGRESS_SECONDS)

    def on_cancel(self, status: str = "Cancelled.") -> None:
        with self._lock:
            if self._job:
                self._job.cancelled.set()
            self._job, self.busy, self.status = None, False, status

    def close(self) -> None:
        if job := getattr(self, "_job", None):
            job.cancelled.set()
        super().close()

    def _in_background(self, label: str, work: Callable[[Job], dict[str, Any]]) -> None:
        """`work` returns traits to set. It takes the place of any earlier work, whose answer would be stale."""

        def update(**traits: Any) -> None:
            with self._lock, self.hold_sync():
                for name, value in traits.items() if self._job is job else ():
                    setattr(self, name, value)

        def supervise() -> None:
            running = job.pool.submit(work, job)
            while not wait([running], PROGRESS_SECONDS).done:
                for stage in job.stages[-1:]:
                    update(
                        status=f"{stage.label} {f'{stage.done / stage.total:.0%}' if stage.total else stage.detail()}"
                    )
            job.pool.shutdown(wait=False)
            try:
                with suppress(Cancelled):
                    update(**{"status": ""} | running.result(), busy=False)
            except Exception as error:  # No cell is running that could show it.
                update(status=str(error) if isinstance(error, FewestError) else repr(error), busy=False)

        with self._lock:
            self.on_cancel(label)
            job = self._job = Job(thread_count())
            self.busy, self._worker = True, threading.Thread(target=supervise, daemon=True)
            self._worker.start()

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        try:
            getattr(self, f"on_{message.pop('do')}")(**message)
        except FewestError as error:
            self.on_cancel(str(error))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        data, metadata = bundle if isinstance(bundle, tuple) else (bundle, {})
        picture = base64.b64encode(output.as_png(self.draw, self.picture_size)).decode()
        return data | {"text/plain": repr(self), "image/png": picture}, metadata

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"
