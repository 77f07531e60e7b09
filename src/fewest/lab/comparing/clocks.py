"""Which of a table's times to use, and which of them may be set against each other.

Python takes tens of times as long as machine code for the same search. So a ratio or an average over both would tell
how the searches ran, and nothing of the searches.
"""

from typing import TYPE_CHECKING, Any

from fewest.search.registry import METHODS

if TYPE_CHECKING:
    from pandas import DataFrame

CLOCKS = {"seconds": "wall-clock seconds", "cpu_seconds": "processor seconds"}
COMPILED, PYTHON, BOTH = "machine code", "Python", "both ways"
SETTLES_IT = "compiled=True settles it"
NO_TIMES = f"no times, as it ran partly as Python: {SETTLES_IT}"
NO_RATIO = f"no time ratio between Python and machine code: {SETTLES_IT}"
_ONE_WORD_METHODS = {*METHODS, "batched", "permutations"}  # Ours, that is. No function has a hyphen in its name.


def steadiest(runs: "DataFrame") -> str:
    """Processor time, if every search has it. Windows counts it in ticks of 16 ms, so there it may be 0."""
    has_it = "cpu_seconds" in runs and (_timed(runs)["cpu_seconds"].astype(float) > 0).all()
    return "cpu_seconds" if has_it else "seconds"


def way_of(runs: "DataFrame") -> str:
    """How these searches ran. One that does not say counts as machine code; if none does, the answer is empty."""
    if "compiled" not in runs or (flags := _timed(runs)["compiled"]).isna().all():
        return ""
    in_python = flags.astype(float) == 0
    return PYTHON if in_python.all() else BOTH if in_python.any() else COMPILED


def ways(runs: "DataFrame") -> dict[Any, str]:
    """By label."""
    return {label: way_of(group) for label, group in runs.groupby("heuristic", sort=False)}


def are_alike(one: str, other: str) -> bool:
    """Whether times from these two ways can be paired."""
    return BOTH not in (one, other) and (one == PYTHON) == (other == PYTHON)


def compiled_before_format_3(row: dict[str, Any]) -> bool | None:
    """Such a row does not say. But it ran as Python if it was told to, or if the search was a user's own."""
    options, method = row.get("options") or "", row.get("method") or ""
    is_users = f'"method": "{method}"' in options and "-" not in method and method not in _ONE_WORD_METHODS
    return False if is_users or '"compiled": false' in options else None


def _timed(runs: "DataFrame") -> "DataFrame":
    """Without the runs that were decided before any search."""
    return runs[runs["seconds"].astype(float) > 0]
