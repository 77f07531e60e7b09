"""What a search returns."""

import html
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fewest.core.words import counted

Status = Literal["optimal", "bounded", "unsolvable", "timeout", "out-of-memory", "node-limit", "incomplete"]
GAVE_UP = ("timeout", "out-of-memory", "node-limit", "incomplete")


def status_of(length: float | None, lower_bound: float, ending: Status = "timeout") -> Status:
    """`lower_bound` must be proved. `ending` tells why there is no solution."""
    if length is None:
        return ending
    return "optimal" if length <= lower_bound else "bounded"


class Iteration(NamedTuple):
    """The work done under one bound on f = g + h.

    Attributes:
        bound: An int, unless costs are decimal.
        expanded: Nodes whose children were made.
        generated: Children made.
    """

    bound: Any
    expanded: int
    generated: int


class Improvement(NamedTuple):
    """What an anytime search had after so many seconds.

    Attributes:
        seconds: Since the search began.
        length: Of the best solution so far.
        lower_bound: The best that was proved so far.
    """

    seconds: float
    length: Any
    lower_bound: Any


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """The outcome of one search.

    `optimal` is proved. `bounded` has a solution that may be longer than needed. After `timeout`, `out-of-memory`
    and `node-limit` there is no solution, but none can be shorter than `lower_bound`. Likewise after `incomplete`:
    the search left out some states, as a beam does, and found no way through the rest.

    Attributes:
        status: How the search ended.
        length: The solution's cost, or None without a solution.
        lower_bound: No solution costs less.
        seconds: Search time by the wall clock, without compiling or loading tables.
        cpu_seconds: Likewise in processor time, over all the search's threads. None if it resumed from a checkpoint.
        expanded: Nodes whose children were made.
        generated: Children made.
        reopened: States that were expanded, and then reached more cheaply and queued again.
        necessary: Expansions before the bound reached the optimum. None without a proof, or without such a bound.
        peak_bytes: The most memory that the nodes took, reckoned from their number. For a search of your own, how far
            the process was seen to grow.
        iterations: The counts under each bound.
        history: For an anytime search, each better solution or bound.
        compiled: Whether the search ran as machine code, or as Python. Times from the two ways cannot be compared.
        counters: What a search of your own has counted, by name.
        method: The method that was used, which tells what 'auto' chose.
        note: Why there is no optimal answer, in words.
        false_promise: What showed that the heuristic is not admissible or consistent as it was declared, if anything.
    """

    status: Status
    length: float | None = None
    lower_bound: float | None = None
    seconds: float = 0.0
    cpu_seconds: float | None = 0.0
    expanded: int = 0
    generated: int = 0
    reopened: int = 0
    necessary: int | None = None
    peak_bytes: int | None = None
    iterations: tuple[Iteration, ...] = ()
    history: tuple[Improvement, ...] = ()
    compiled: bool = True
    counters: dict[str, float] = field(default_factory=dict, hash=False)
    method: str = ""
    note: str = ""
    false_promise: str = ""

    @property
    def gave_up(self) -> bool:
        """Whether a limit ended the search before it had any answer."""
        return self.status in GAVE_UP

    def headline(self, solution: str) -> str:
        """One line for people. `solution` gives the length in words."""
        return f"{self.status.capitalize()}{f': {solution}' if self.length is not None else ''}. {self.note}".strip()

    def time_taken(self) -> str:
        """In words."""
        return f"{self.seconds:.3g} s{'' if self.compiled else ' as Python'}"

    def describe(self) -> list[str]:
        """Lines for people."""
        return [self.headline(f"length {self.length}")]

    def _repr_html_(self) -> str:
        return "<br>".join(map(html.escape, self.describe()))

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "status": self.status,
            "length": self.length,
            "lower_bound": self.lower_bound,
            "seconds": round(self.seconds, 6),
            "cpu_seconds": self.cpu_seconds and round(self.cpu_seconds, 6),
            "compiled": self.compiled,
            "expanded": self.expanded,
            "generated": self.generated,
            "reopened": self.reopened,
            "necessary": self.necessary,
            "peak_bytes": self.peak_bytes,
            "counters": dict(self.counters),
            "iterations": [{"bound": b, "expanded": e, "generated": g} for b, e, g in self.iterations],
            "method": self.method,
            "note": self.note,
        } | ({"history": [step._asdict() for step in self.history]} if self.history else {})

    def __repr__(self) -> str:
        facts: list[str] = [self.status]
        if self.length is not None:
            facts.append(f"length {self.length}")
        if self.lower_bound is not None and self.status != "optimal":
            facts.append(f"at least {self.lower_bound}")
        if self.expanded:
            facts.append(f"{self.expanded:,} expanded in {self.time_taken()}")
        return f"<{type(self).__name__}: {', '.join(facts)}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class PuzzleResult(Result):
    """What `search.solve` returns. Each kind of puzzle adds its `moves`, and the `states` along them.

    Attributes:
        estimate: The heuristic's value at the start.
        heuristic: The name of the heuristic that was used.
    """

    estimate: Any = None
    heuristic: str = ""

    def effort(self) -> str:
        """A line on what the search took."""
        reopened = f", {self.reopened:,} reopened," if self.reopened else ""
        counts = f"{counted(self.expanded, 'node')} expanded{reopened} and {self.generated:,} generated"
        guided = f" with {self.heuristic} (estimate {float(self.estimate or 0):.10g})"
        return f"{counts} in {self.time_taken()}, by {self.method}{'' if self.heuristic == 'none' else guided}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"estimate": self.estimate, "heuristic": self.heuristic}
