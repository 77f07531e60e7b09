"""Running a submission for nbgrader, so that a bad cell costs only its own marks.

A cell that takes too long or too much memory is not interrupted, as its code could catch that. Its kernel is killed. A
new kernel then runs the earlier cells again, and marking goes on.
"""

import contextlib
import copy
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_output
from nbgrader import preprocessors, utils  # type: ignore[import-untyped]
from traitlets import Float

_MOST_CHARACTERS, _MOST_OUTPUTS = 20_000, 100
_CRASH = "It crashed Python, ended it, or left it unable to go on."
_MEMORY = "A search that does not remember the states it has seen is the usual cause."
_UNDEFINED = "This test needs a name that no cell has defined. Look for an error under your answer's cell."


@dataclass
class _Step:
    """A cell that a new kernel has to run again."""

    cell: Any
    stopped_at: int | None = None  # the number of its statement that must not be run again


class Execute(preprocessors.Execute):  # type: ignore[misc]
    gigabytes = Float(2, help="How much more memory a cell may take than the kernel had before it.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Any:
        self.timeout_func = lambda cell: None  # `_limits` keeps the time.
        self.iopub_timeout, self.raise_on_iopub_timeout = 30, False
        self.skip_cells_with_tag = uuid.uuid4().hex  # No cell has it. A test that was skipped would get full marks.
        self.coalesce_streams, self.store_widget_state = True, False
        self._steps: list[_Step] = []
        self._has_begun = False
        with tempfile.TemporaryDirectory() as folder:
            self._progress = Path(folder, "statement")
            return super().preprocess(nb, resources, km)

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Any:
        if cell.cell_type != "code" or not cell.source.strip():
            return cell, resources
        self._index = index
        while not self._has_begun:
            self._begin()
        if why := self._run(_Step(cell)):
            self._recover(cell, why)
        elif not (utils.is_grade(cell) and utils.has_failed(cell)):
            self._steps.append(_Step(copy.deepcopy(cell)))
        if utils.is_grade(cell) and utils.has_failed(cell):
            self._after_failure(cell, resources["nbgrader"]["assignment"])
        self.nb.cells[index] = cell
        return cell, resources

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        """Cuts a flood short. Standard error becomes standard output, as nbgrader takes it for a failure."""
        if msg["msg_type"] == "stream":
            room = _MOST_CHARACTERS - sum(len(out.get("text", "")) for out in outs)
            if room <= 0:
                return None
            text = msg["content"]["text"]
            text = text if len(text) < room else text[:room] + "\nThe rest of what was printed is left out.\n"
            if outs and outs[-1].output_type == "stream" and not self.clear_before_next_output:
                outs[-1].text += text
                return None
            msg["content"] = {"name": "stdout", "text": text}
        elif len(outs) >= _MOST_OUTPUTS and msg["msg_type"] != "error":
            return None
        return super().output(outs, msg, display_id, cell_index)

    def _begin(self) -> None:
        """Brings a new kernel to where the last one was."""
        if not self._tell(f"begin({str(self._progress)!r})"):
            raise RuntimeError("The kernel cannot mark. It needs the same version of fewest as nbgrader has.")
        for step in self._steps:
            if self._run(step):  # It was near a limit, or it does not do the same each time.
                self._steps.remove(step)
                self._restart()
                return
        self.clear_display_id_mapping(self._index)
        self._has_begun = True

    def _run(self, step: _Step) -> str | None:
        """Says why, if the kernel was lost."""
        self._progress.write_text("")
        with self._limits() as reasons:
            try:
                self._tell(f"before_cell({step.cell.source!r}, {_is_lecturers(step.cell)}, {step.stopped_at})")
                self.execute_cell(step.cell, self._index)
                if not self._tell("after_cell()"):
                    reasons.append(_CRASH)
            except DeadKernelError:
                reasons.append(_CRASH)
        if any(output.get("ename") == "MemoryError" for output in step.cell.outputs):
            reasons.append(f"It was stopped when it ran out of memory. {_MEMORY}")
        return reasons[0] if reasons else None

    def _recover(self, cell: Any, why: str) -> None:
        number, _, line = self._progress.read_text(encoding="utf-8").partition(" ")
        if number:
            self._steps.append(_Step(copy.deepcopy(cell), int(number)))
        where = [f"It was running: {line}", "After that, only this cell's functions and classes were defined."]
        lines = ["This cell did not finish.", why, *(where if number else []), "The other cells were still marked."]
        cell.outputs.append(new_output("error", ename="Stopped", evalue=why, traceback=["\n".join(lines)]))
        self.log.warning("Cell %d did not finish. %s", self._index + 1, why)
        self._restart()

    def _after_failure(self, test: Any, assignment: str) -> None:
        if any(output.get("ename") == "NameError" for output in test.outputs):
            test.outputs.append(new_output("stream", name="stdout", text=_UNDEFINED))
        while not self._has_begun:
            self._begin()
        told = _calling(f"after_failure({assignment!r}, {test.metadata.nbgrader.get('grade_id')!r})")
        self._steps.append(_Step(told))
        if self._run(_Step(told)):
            self._restart()
        test.outputs += told.outputs

    def _restart(self) -> None:
        self.kc.stop_channels()
        run_sync(self.km.restart_kernel)(now=True)
        self.start_new_kernel_client()
        self._has_begun = False

    def _tell(self, call: str) -> bool:
        """Whether the call worked."""
        told = self.execute_cell(_calling(call), self._index, store_history=False)
        return not utils.has_failed(told)

    @contextlib.contextmanager
    def _limits(self) -> Iterator[list[str]]:
        """Kills the kernel at a limit, and adds the reason to the list. A thread watches, which no flood can delay."""
        pid, has_ended, reasons = self.km.provisioner.pid, threading.Event(), list[str]()
        began, most_bytes = time.monotonic(), _bytes_of(pid) + self.gigabytes * 1e9

        def watch() -> None:
            while not reasons and not has_ended.wait(0.05):
                if _bytes_of(pid) > most_bytes:
                    reasons.append(f"It was stopped when it had taken {self.gigabytes:g} GB of memory. {_MEMORY}")
                elif self.timeout and 0 < self.timeout < time.monotonic() - began:
                    reasons.append(f"It was stopped after {self.timeout} seconds: it is endless, or far too slow.")
            for process in _family(pid) if reasons else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()

        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield reasons
        finally:
            has_ended.set()
            watcher.join()


def _calling(call: str) -> Any:
    """A cell that calls a function of the module `kernel`, and uses no name of the student's."""
    code = f"from fewest.course.marking import kernel; kernel.{call}"
    return new_code_cell(
        f"__import__('builtins').exec({code!r}, {{}})", metadata={"nbgrader": {"locked": True, "grade_id": "marking"}}
    )


def _is_lecturers(cell: Any) -> bool:
    """nbgrader has put back the source of such a cell, and has taken the id from any that it does not know."""
    return bool(utils.is_locked(cell)) and "grade_id" in cell.metadata.nbgrader


def _family(pid: int) -> list[Any]:
    """On Windows the kernel is a child of the process that was started."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _bytes_of(pid: int) -> int:
    total = 0
    for process in _family(pid):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total
