"""Which searches to watch, and how each ended."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from fewest import search
from fewest.compiler import user_code
from fewest.core.errors import FewestError, InputError
from fewest.lab.comparing import variants
from fewest.lab.watching import ending, engine, own
from fewest.lab.watching.recording import START, Recording
from fewest.runtime.jobs import Cancelled, Job
from fewest.search import Instance, registry, verdict
from fewest.search.edges import edges_from
from fewest.search.guards import in_python
from fewest.search.names import advice_on, full_name
from fewest.search.planning import OPTIONS, Request, check_names, choose, general_method
from fewest.search.protocol import NONE
from fewest.search.sources import name_of
from fewest.search.storage.plain import widened
from fewest.tiles.board import Board
from fewest.tiles.domain import BoardInstance
from fewest.tiles.puzzle import GOALS

MOST_EXPANDED, MOST_GENERATED = 250_000, 2_500_000
MOST_WATCHED = 3
NO_PART_IN_A_TRACE = ("threads", "progress")


@dataclasses.dataclass(frozen=True)
class Watched:
    """One search: its options for `solve`, and the label that the user gave it."""

    options: dict[str, Any]
    label: str = ""

    def request(self, instance: Instance) -> Request:
        """Raises InputError if it cannot serve the instance."""
        options = variants.merged({"heuristic": self.options.get("heuristic")}, self.options_of_method())
        if all(options.get(limit) is None for limit in ("node_limit", "time_limit")):
            children = len(list(edges_from(in_python(instance.domain), widened(instance.start))))
            options["node_limit"] = min(MOST_EXPANDED, MOST_GENERATED // max(children, 1))
        request = Request.checked(**options)
        check_names(request)
        general_method(instance, request)
        return request

    def options_of_method(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name not in ("heuristic", *NO_PART_IN_A_TRACE)}

    def by(self, method: Any) -> "Watched":
        """The same with another method, and without the options that it does not take."""
        name = method if callable(method) else full_name(method)
        takes = registry.METHODS[name].options if name in registry.METHODS else ()
        kept = {key: value for key, value in self.options.items() if key in takes or key not in (*OPTIONS, "anytime")}
        return self if method == self.options["method"] else Watched(kept | {"method": method})

    def titles(self, instance: Instance) -> tuple[str, str]:
        """The label, and the method's name."""
        request = self.request(instance)
        if callable(request.method):
            method, is_informed = name_of(request.method), user_code.takes(request.method, 2)
            heuristic = instance.recipe(request.heuristic).name if is_informed else "none"
        else:
            chosen, recipe = choose(instance, request)
            method, is_informed, heuristic = chosen.name, chosen.informed, recipe.name
        guided = f" with {'no heuristic' if heuristic == 'none' else heuristic}" if is_informed else ""
        options = "".join(f", {name} {_in_words(value)}" for name, value in request.options.items())
        return self.label or method + guided + options, method


def to_watch(puzzle: Any, choices: Sequence[Any], shared: dict[str, Any]) -> list[Watched]:
    """Each choice is a heuristic, a method, a search, a dict of options, or a dict of labels as `compare` takes."""
    found: list[Watched] = []
    for choice in choices or [{}]:
        if isinstance(choice, Mapping) and set(choice) <= {*OPTIONS, *Request.__dataclass_fields__}:
            found.append(Watched(shared | dict(choice)))
        elif isinstance(choice, Mapping) and all(isinstance(value, int | float) for value in choice.values()):
            found.append(Watched(shared | {"heuristic": choice}))  # a graph's table of estimates
        elif isinstance(choice, Mapping):
            found += [Watched(shared | own, label) for label, own in variants.labelled(choice, puzzle).items()]
        else:
            listed = choice if isinstance(choice, list | tuple) else [choice]
            found += [Watched(shared | own) for one in listed for own in variants.labelled([one], puzzle).values()]
    if not 1 <= len(found) <= MOST_WATCHED:
        raise InputError("Give one heuristic or method, or two or three to see side by side.")
    for method in (full_name(watched.options["method"]) for watched in found):
        if isinstance(method, str) and method in search.methods(puzzle) and method not in registry.METHODS:
            general = ", ".join(registry.METHODS)
            problem = f"{method} is a tuned kernel, which has no steps to show."
            raise InputError(f"{problem} Watch one of: {general}. {advice_on(method)}".strip())
    return found


def record(instance: Instance, watched: Watched, job: Job, states: dict[Any, int]) -> Recording:
    """A search that is cancelled, or that fails, is recorded as far as it came. It adds its states to `states`."""
    request, recording = watched.request(instance), Recording(*watched.titles(instance), states=states)
    try:
        job.check()
        if reason := instance.why_unsolvable():
            recording.result = verdict.conclude(instance, None, [], None, 0, "unsolvable", note=reason)
            recording.advice = _other_goal(instance)
        else:
            (own if callable(request.method) else engine).record(instance, request, job, recording)
        recording.ending = f"{ending.in_a_sentence(recording.result)} {recording.advice}".strip()
    except Cancelled:
        recording.ending = "Cancelled before the end, so its counts are too low."
    except FewestError as error:
        recording.ending = str(error)
    if not recording.kind:
        recording.begin_round()
        recording.add(START, recording.number(instance.decode(instance.start)), 0, 0, NONE, NONE)
        recording.informed = False
    if job.hurried.is_set():  # Nobody will look at it.
        return recording
    if not recording.rank:
        recording.sort_as_taken()
    ending.conclude(instance, recording)
    return recording


def _other_goal(instance: Instance) -> str:
    """The solver asks whether another goal was meant. This tells how to say yes."""
    if not isinstance(instance, BoardInstance):
        return ""
    goal = next((name for name in GOALS if Board(instance.board, goal=name).is_solvable), None)
    return f"If so, watch tiles.Board({instance.board.typed()!r}, goal={goal!r})." if goal else ""


def _in_words(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value) if isinstance(value, int | str) else name_of(value)
