"""A step in words. The page says the same: see widgets/captions.js."""

import math

from fewest.lab.watching.recording import BACK, END, Recording
from fewest.search.protocol import Cost

VERBS = ("Start", "Expand", "Generate", "Cut", "Duplicate", "Back up", "Goal", "Retrace the solution", "The end")


def number(cost: Cost, decimals: int = 2) -> str:
    """A cost below 1 keeps three figures, so that it never reads as 0."""
    if cost == math.inf:
        return "∞"
    if cost < 1 or cost >= 1e15:
        return f"{float(cost):.3g}"
    return f"{float(cost):.{decimals}f}".rstrip("0").rstrip(".")


def value(recording: Recording, step: int) -> str:
    """The number on a node: its f. A duplicate has none."""
    return "" if recording.h[step] is None else number(recording.f(step), decimals=1)


def event(recording: Recording, step: int) -> str:
    if recording.kind[step] == END:
        return VERBS[END]
    if step in recording.meetings:
        return "The two sides meet"
    return VERBS[recording.kind[step]] + (", from the goal" if recording.side[step] else "")


def facts(recording: Recording, step: int) -> str:
    bound = recording.bound_at(step)
    return " · ".join(filter(None, [_numbers(recording, step), "" if bound is None else f"bound {number(bound)}"]))


def counts(recording: Recording, step: int) -> str:
    expanded, generated = recording.counts_at(step)
    return f"{expanded:,} expanded, {generated:,} generated"


def _numbers(recording: Recording, step: int) -> str:
    kind, g, h = recording.kind[step], recording.g[step], recording.h[step]
    if step in recording.meetings:
        halves = g, recording.g[recording.meetings[step]]
        there, back = halves[::-1] if recording.side[step] else halves
        total = f"{number(there)} from the start + {number(back)} to the goal = {number(there + back)}"
        return f"the two sides meet: {total}" if kind == END else total
    if kind == END:
        return f"g = {number(g)}" if recording.route(step) else ""
    if kind == BACK:
        return f"g = {number(g)}, backed-up f = {number(g + h)}"
    words = f"g = {number(g)}"
    if h is not None and recording.informed:
        words += f", h = {number(h)}, f = {number(g + h)}"
    if h is not None and recording.priority:
        words += f", priority {number(recording.priority[step])}"
    return words
