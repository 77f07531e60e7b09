"""What a search returns."""

import html
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Status = Literal["optimal", "bounded", "unsolvable", "timeout", "out-of-memory"]


class Iteration(NamedTuple):
    """The work done under one bound on f = g + h."""

    bound: int
    expanded: int
    generated: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """The outcome of one search.

    `optimal` is proved. `bounded` has a solution that may be longer than needed. After `timeout` and
    `out-of-memory` there is no solution, but none can be shorter than `lower_bound`.
    """

    status: Status
    length: float | None = None
    lower_bound: float | None = None
    seconds: float = 0.0  # without compiling or loading tables
    expanded: int = 0  # nodes whose children were made
    generated: int = 0  # children made
    iterations: tuple[Iteration, ...] = ()
    method: str = ""
    note: str = ""  # why there is no optimal answer, for people

    @property
    def gave_up(self) -> bool:
        """Whether a limit ended the search before it had any answer."""
        return self.status in ("timeout", "out-of-memory")

    def headline(self, solution: str) -> str:
        """One line for people. `solution` gives the length in words."""
        return f"{self.status.capitalize()}{f': {solution}' if self.length is not None else ''}. {self.note}".strip()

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
            "expanded": self.expanded,
            "generated": self.generated,
            "iterations": [{"bound": b, "expanded": e, "generated": g} for b, e, g in self.iterations],
            "method": self.method,
            "note": self.note,
        }

    def __repr__(self) -> str:
        facts: list[str] = [self.status]
        if self.length is not None:
            facts.append(f"length {self.length}")
        if self.lower_bound is not None and self.status != "optimal":
            facts.append(f"at least {self.lower_bound}")
        if self.expanded:
            facts.append(f"{self.expanded:,} expanded in {self.seconds:.3g} s")
        return f"<{type(self).__name__}: {', '.join(facts)}>"
