"""The colour of each node at one moment of a search. The page has the same: see widgets/marks.js."""

from collections.abc import Iterator

from fewest.core import picture
from fewest.lab.watching.recording import Recording

EXPANDED, OPEN = ("#a9d7f2", "#ebc9dc"), ("#00805e", "#a0457c")  # by side
CURRENT, FORGOTTEN = "#c85200", "#c4c4c4"


def ink_on(colour: str) -> str:
    return picture.WHITE if colour in (*OPEN, CURRENT) else picture.INK


def marks_at(recording: Recording, step: int) -> Iterator[tuple[int, str]]:
    """Steps, each with its colour. Later ones cover earlier ones."""
    ancestors = recording.chain(recording.node(step))[:-1]  # A depth-first search keeps them in memory.
    layers = [(recording.expanded_at(step).tolist(), EXPANDED), (sorted(recording.open_at(step)), OPEN)]
    for steps, colours in (*layers, (ancestors, EXPANDED)):
        for marked in steps:
            yield marked, colours[recording.side[marked]]
    if recording.route(step):
        yield step, CURRENT
