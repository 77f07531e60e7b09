"""Whether a table reproduces its source. Each verdict is computed from the table."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from fewest.core.words import counted
from fewest.lab.output import show

if TYPE_CHECKING:
    from pandas import Series

EXACT, AGREES, DIFFERS, TOO_SMALL = "exact", "agrees", "differs", "too small a sample to say"
MEANINGS = {
    EXACT: "Each count that the source fixes, by a figure or a formula, is ours too, to the last digit that it prints.",
    AGREES: "The published mean is inside our 95% interval. For times from another machine, the order is the same.",
    DIFFERS: "It is neither of those, and the cause is given.",
    TOO_SMALL: "This run measured too little of what the source did, or something else.",
}
MOST_NAMED = 4


class Verdict(NamedTuple):
    word: str
    reason: str

    def __str__(self) -> str:
        return f"{self.word.capitalize()}. {self.reason}"

    def and_also(self, sentence: str) -> "Verdict":
        return self._replace(reason=f"{self.reason} {sentence}")


NOTHING_PUBLISHED = Verdict(TOO_SMALL, "No row here has a published figure that it can be set beside.")


def of_counts(ours: "Series", published: "Series", names: Iterable[str], whole: int, cause: str) -> Verdict:
    """For counts that must be the same. `whole` is how many the source has."""
    cells = [cell for cell in zip(names, ours, published, strict=True) if _are_numbers(*cell[1:])]
    if not cells:
        return NOTHING_PUBLISHED
    rest = f" The other {whole - len(cells)} were not measured." if len(cells) < whole else ""
    wrong = [f"{name} has {show(own)} for {show(other)}" for name, own, other in cells if own != other]
    if not wrong:
        every = {1: "The one count is", 2: "Both counts are"}.get(len(cells), f"All {len(cells)} counts are")
        return Verdict(EXACT, f"{every} the same.{rest}")
    same = f"{len(cells) - len(wrong)} of {counted(len(cells), 'count')} are the same"
    return Verdict(DIFFERS, f"{same}, but {_listed(wrong)}. {cause}{rest}")


def of_intervals(low: "Series", high: "Series", published: "Series", names: Iterable[str], cause: str) -> Verdict:
    """For means over other random instances than the source's."""
    cells = [cell for cell in zip(names, low, high, published, strict=True) if _are_numbers(*cell[1:])]
    if not cells:
        return NOTHING_PUBLISHED
    outside = [
        f"{name} has {show(least)} to {show(most)} for a published {show(theirs)}"
        for name, least, most, theirs in cells
        if not least <= theirs <= most
    ]
    if outside:
        return Verdict(DIFFERS, f"Our interval for {_listed(outside)}. {cause}")
    return Verdict(AGREES, f"The published mean is inside our interval for {_listed([cell[0] for cell in cells])}.")


def of_order(ours: "Series", published: "Series", names: Iterable[str], whole: int, cause: str) -> Verdict:
    """For figures that depend on the machine. `whole` is how many rows the source puts in order."""
    cells = [cell for cell in zip(names, ours, published, strict=True) if _are_numbers(*cell[1:])]
    swapped = [
        f"{first} ({show(own)}, published {show(theirs)}) and {second} ({show(other)}, published {show(others)})"
        for (first, own, theirs), (second, other, others) in itertools.combinations(cells, 2)
        if (own - other) * (theirs - others) < 0
    ]
    if swapped:
        return Verdict(DIFFERS, f"These come out in the other order: {'; '.join(swapped[:MOST_NAMED])}. {cause}")
    if len(cells) < whole:
        return Verdict(TOO_SMALL, f"An order needs all of the source's {whole} rows, each on enough solved boards.")
    tied = [
        f"{first} ties with {second}"
        for (first, own, theirs), (second, other, others) in itertools.combinations(cells, 2)
        if own == other and theirs != others
    ]
    but = f", except that {_listed(tied)}" if tied else ""
    return Verdict(AGREES, f"The rows come out in the published order{but}.")


def _are_numbers(*values: float) -> bool:
    return all(value == value for value in values)


def _listed(parts: list[str]) -> str:
    named = parts if len(parts) <= MOST_NAMED else [*parts[: MOST_NAMED - 1], f"{len(parts) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
