"""The columns of a comparison: each a label, with its options for `solve`."""

import dataclasses
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fewest import search
from fewest.compiler.fingerprints import fingerprint
from fewest.core.errors import FewestError, InputError, UnknownNameError
from fewest.search import registry, signatures
from fewest.search.names import full_name, unknown
from fewest.search.planning import Request, plan
from fewest.search.sources import Described, name_of

Options = dict[str, Any]
WHERE_IT_RUNS = ("threads", "threads_per_board", "client")
NO_PART_IN_A_RESULT = (*WHERE_IT_RUNS, "checkpoint")


def variants(choices: Any, puzzles: list[Any], shared: Options) -> dict[str, Options]:
    kinds = list({(type(puzzle), getattr(puzzle, "shape", None)): puzzle for puzzle in puzzles}.values())
    instance = search.instance_of(puzzles[0]) if len(set(map(type, puzzles))) == 1 else None
    named = labelled(_defaults_for(kinds, shared) if choices is None else choices, puzzles[0], instance)
    full = {label: merged(shared, own) for label, own in named.items()}
    for options in full.values():
        options |= {role: _own_form(options[role], instance) for role in ("heuristic", "guide") if role in options}
    free = [options for options in full.values() if options.get("method", "auto") == "auto"]
    if method := _common_method(free, kinds):
        for options in free:
            options["method"] = method
    return {label: _with_own_checkpoint(options, label) for label, options in full.items()}


class Names:
    """Heuristics and searches that differ get names that differ, so that no table takes them for one."""

    def __init__(self) -> None:
        self._by_name = defaultdict[str, list[Any]](list)

    def of(self, value: Any) -> str:
        namesakes = self._by_name[name := name_of(value)]
        number = next((at for at, other in enumerate(namesakes) if other is value), None)
        if number is None:
            marks = list(map(fingerprint, [*namesakes, value])) if namesakes else [""]
            if (number := marks.index(marks[-1])) == len(namesakes):
                namesakes.append(value)
        return f"{name} ({number + 1})" if number else name


def in_words(options: Options, names: Names) -> str:
    """As JSON. A heuristic or a search is given by its name."""

    def shown(value: Any) -> Any:
        if isinstance(value, list | tuple | set | frozenset):
            return sorted(map(str, value))
        value = value.item() if hasattr(value, "dtype") and hasattr(value, "item") else value
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        return value if value is None or isinstance(value, str | int | float) else names.of(value)

    own = {name: value for name, value in options.items() if name not in WHERE_IT_RUNS}
    return json.dumps({name: shown(value) for name, value in sorted(own.items())}, ensure_ascii=False)


def mark_of(label: str, options: Options) -> str:
    """A fingerprint of all that the variant's results depend on."""
    own = {name: value for name, value in options.items() if name not in NO_PART_IN_A_RESULT}
    return fingerprint((label, sorted(own.items())))


def labelled(choices: Any, puzzle: Any, instance: search.Instance | None = None) -> dict[str, Options]:
    """A choice is a method if it is the name of one, or a search. Anything else is a heuristic."""

    def options(choice: Any) -> Options:
        is_named = isinstance(choice, str) and full_name(choice) in search.methods(puzzle)
        if isinstance(choice, str) and not is_named:
            _check_heuristic(choice, puzzle)
        return {"method" if is_named or signatures.is_search(choice) else "heuristic": choice}

    if isinstance(choices, Mapping):
        found = {str(label): dict(own) if isinstance(own, Mapping) else options(own) for label, own in choices.items()}
    else:
        found = {}
        for choice in [choices] if isinstance(choices, str) or not isinstance(choices, Iterable) else choices:
            name = label = name_of(_own_form(choice, instance))
            while label in found:  # two lambdas, say
                label = f"{name} ({sum(other.startswith(name) for other in found) + 1})"
            found[label] = options(choice)
    if not found:
        raise InputError("There are no heuristics to compare.")
    return found


def merged(shared: Options, own: Options) -> Options:
    """A heuristic for all does not trouble a method that takes none."""
    name = own.get("method")
    method = registry.METHODS.get(full_name(name)) if isinstance(name, str) else None
    return shared | ({"heuristic": "auto"} if method and not method.informed else {}) | own


def _check_heuristic(name: str, puzzle: Any) -> None:
    """A name that the puzzle does not know may have been meant for a method. Planning reports any other fault."""
    try:
        search.instance_of(puzzle).recipe(name)
    except FewestError as error:
        if isinstance(error, UnknownNameError) and str(error.name).lower() == name.strip().lower():
            raise unknown(name, search.methods(puzzle), error.choices) from None


def _own_form(source: Any, instance: search.Instance | None) -> Any:
    return instance.own_form(source) if instance and isinstance(source, Described) else source


def _common_method(free: list[Options], kinds: list[Any]) -> str | None:
    """If the variants that name no method would get different ones: the one of those that serves them all."""
    by_variant = [[name_of(each.method) for each in plan(kinds, Request.checked(**options))] for options in free]
    if all(names == by_variant[0] for names in by_variant):
        return None
    general = registry.METHODS
    candidates = {name for names in by_variant for name in names} - {"auto"}
    for method in sorted(candidates, key=lambda name: (name in general and general[name].both_ends, name)):
        try:
            for options in free:
                plan(kinds, dataclasses.replace(Request.checked(**options), method=method))
        except InputError:
            continue
        if method not in general or all(options.get("reductions", "all") == "all" for options in free):
            return method
    raise InputError("No one method takes all these heuristics and options. Give each variant its `method`.")


def _with_own_checkpoint(options: Options, label: str) -> Options:
    """A checkpoint holds counts, so each variant gets a file beside the one that was named."""
    if not (path := options.get("checkpoint")):
        return options
    mark = mark_of(label, {name: value for name, value in options.items() if not name.endswith("_limit")})
    return options | {"checkpoint": Path(path).with_stem(f"{Path(path).stem}-{mark}")}


def _defaults_for(kinds: list[Any], options: Options) -> list[Any]:
    if "heuristic" in options:
        return [options["heuristic"]]
    first, *others = (search.instance_of(puzzle).heuristics_to_compare() for puzzle in kinds)
    return [name for name in first if all(name in names for names in others)]
