"""Half of the sample, in a process of its own. Much of a first run is compiling, and a process compiles on one core."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fewest.runtime import jobs
from fewest.runtime.machine import free_memory

# These need few of the kernels that the others compile, and take about as long as those do.
EXPERIMENTS = ("coins", "eight-puzzle", "bidirectional", "cube-corners", "hard-sets", "references")
MEMORY_FOR_BOTH = 4 * 10**9


def has_room(threads: int) -> bool:
    return threads > 1 and free_memory() >= MEMORY_FOR_BOTH


class SecondProcess:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._process, self.folder = process, folder

    def succeeded(self) -> bool:
        """Wait for its end. If it failed, the caller measures for itself, and so meets the cause."""

        def wait(job: jobs.Job) -> bool:
            with job.stage("Measuring in a second process"):
                while self._process.poll() is None:
                    job.check()
                    time.sleep(0.05)
            return self._process.returncode == 0

        return jobs.run(wait, threads=1, progress=True)


@contextmanager
def started(threads: int) -> Iterator[SecondProcess]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "fewest.lab.reproduction", folder, str(threads)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                yield SecondProcess(process, Path(folder))
            finally:
                process.terminate()
