"""Progress on standard error: a bar on a terminal, an occasional line in a log. A notebook gets an output."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

QUIET_SECONDS, REDRAW_SECONDS = 0.7, 0.25  # Quicker work shows nothing.
LOG_SECONDS = 15.0  # A line in a log stays, so the first waits this long, and so does each of the others.


@dataclass(eq=False)
class Stage:
    """One step of a job. Workers update it; the waiting caller draws it."""

    label: str
    total: int | None = None
    done: int = 0
    detail: Callable[[], str] = str  # asked only when the stage is drawn
    began: float = field(default_factory=time.monotonic)


def show_count(count: float) -> str:
    """A number for people, such as '1.25 M'."""
    for unit in ("", " k", " M", " G"):
        if count < 999.5:
            return f"{count:.3g}{unit}"
        count /= 1000
    return f"{count:.3g} T"


def show_duration(seconds: float) -> str:
    """A rough time for people, such as '3 min'."""
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


class Display:
    """Draws the stages that have lasted long enough to be worth it, on one line."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted and os.environ.get("FEWEST_PROGRESS") != "0" and sys.stderr is not None
        self._bar: Any = None
        self._output: Any = None  # in a notebook
        self._stage: Stage | None = None
        self._began, self._logged = time.monotonic(), 0.0

    def draw(self, stages: list[Stage]) -> None:
        now = time.monotonic()
        slow = [stage for stage in stages if now - stage.began > QUIET_SECONDS]
        if not self._wanted or not slow:
            self.clear()
            return
        stage = next((stage for stage in reversed(slow) if stage.total), slow[-1])
        inner = slow[-1]
        detail = inner.detail() or ("" if inner is stage else inner.label)
        if _is_in_notebook():
            self._draw_output(stage, detail)
        elif sys.stderr.isatty():
            self._draw_bar(stage, detail)
        elif now - (self._logged or min(self._began, stage.began)) > LOG_SECONDS:
            share = f" {stage.done / stage.total:.0%}" if stage.total else ""
            print(f"{stage.label}:{share} {detail}".rstrip(": "), file=sys.stderr, flush=True)
            self._logged = now

    def make_way(self) -> None:
        """Wipe the line, in case the caller prints. The next draw restores it."""
        if self._bar is not None and sys.stderr.isatty():
            self._bar.clear()

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
        if self._output is not None and self._logged:
            self._output.update({}, raw=True)
            self._logged = 0.0

    def _draw_output(self, stage: Stage, detail: str) -> None:
        """Unlike standard error, an output can be emptied again, and leaves no red band."""
        from IPython.display import display
        from tqdm import tqdm

        if (now := time.monotonic()) - self._logged < REDRAW_SECONDS:
            return
        done, layout = min(stage.done, stage.total or 0), _layout(stage)
        line = tqdm.format_meter(
            done, stage.total, now - stage.began, prefix=stage.label, bar_format=layout, postfix=detail
        )
        self._output = self._output or display({"text/plain": line}, raw=True, display_id=True)
        self._output.update({"text/plain": line}, raw=True)
        self._logged = now

    def _draw_bar(self, stage: Stage, detail: str) -> None:
        from tqdm import tqdm

        if self._bar is None or stage is not self._stage:
            self.clear()
            self._bar = tqdm(desc=stage.label, total=stage.total, leave=False, bar_format=_layout(stage))
            self._bar.start_t -= time.monotonic() - stage.began
            self._stage = stage
        self._bar.n = min(stage.done, stage.total or 0)
        self._bar.set_postfix_str(detail)


def _layout(stage: Stage) -> str:
    return "{desc}" + (" {percentage:3.0f}%|{bar:20}|" if stage.total else "") + " {elapsed}{postfix}"


def _is_in_notebook() -> bool:
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
