"""What the second process runs: it only measures, and leaves the figures and the report to the first."""

import sys
from pathlib import Path

from fewest.lab.reproduction import measure, second_process
from fewest.lab.reproduction.journal import Journal
from fewest.lab.reproduction.settings import Settings
from fewest.runtime.machine import collect_garbage_rarely

if __name__ == "__main__":
    folder, threads = sys.argv[1:]
    collect_garbage_rarely()
    journal = Journal(Path(folder), fresh=True, threads=int(threads), settings=Settings(full=False))
    for name in second_process.EXPERIMENTS:
        measure(name, journal)
