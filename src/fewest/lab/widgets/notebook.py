"""What a notebook's kernel can tell a widget: which cell is running, which outputs are gone, and when to stop."""

import functools
import signal
import socket
import threading
from collections.abc import Callable
from typing import Any

from IPython import get_ipython


def running_cell() -> str | None:
    """Its id, if the front end gives one."""
    return _request().get("cellId")


def listen(on_interrupt: Callable[[], None], on_replace: Callable[[set[str]], None]) -> None:
    """`on_replace` gets the ids of cells that are run again, or were deleted. Only a notebook's kernel calls either."""
    if _kernel() and threading.current_thread() is threading.main_thread():  # No other may handle signals.
        _listen_once(on_interrupt, on_replace)


@functools.cache
def _listen_once(on_interrupt: Callable[[], None], on_replace: Callable[[set[str]], None]) -> None:
    def before_cell(_: object) -> None:
        on_replace({cell for cell in (running_cell(), *_request().get("deletedCells", ())) if cell})

    def relay_interrupts() -> None:
        with reader, writer:
            while numbers := reader.recv(64):
                if signal.SIGINT in numbers:
                    on_interrupt()

    get_ipython().events.register("pre_run_cell", before_cell)
    # Between cells, the kernel puts back this handler. Its own ignores the signal, so that Python never hears of it.
    _kernel().saved_sigint_handler = lambda number, frame: None
    # Python writes each signal's number here at once, whatever a running cell goes on to do about it.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    threading.Thread(target=relay_interrupts, daemon=True).start()


def _kernel() -> Any:
    return getattr(get_ipython(), "kernel", None)


def _request() -> dict[str, Any]:
    """What the front end sent along with the running cell."""
    return dict(_kernel().get_parent().get("metadata", {})) if _kernel() else {}
