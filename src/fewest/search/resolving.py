"""From what a user gives as `heuristic=` to a recipe for one puzzle: names, combinations, classes and functions."""

import functools
import re
from collections.abc import Callable
from typing import Any

from fewest.compiler import user_code
from fewest.compiler.compilable import has_users_class
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, one_of
from fewest.runtime.jobs import Job
from fewest.search import sources
from fewest.search.estimates import Function, Zero
from fewest.search.guards import FromTheStart, guarded, in_python
from fewest.search.protocol import Heuristic
from fewest.search.sources import NO_HEURISTIC, Declared, Described, Recipe
from fewest.search.storage.plain import widened


def resolve(instance: Any, source: Any, method: str) -> Recipe:
    """`method` names the algorithm that will ask, or is empty if no search will."""
    if sources.is_auto(source):
        source = instance.heuristic_for(method)
    source = instance.own_form(source)
    if isinstance(source, str):
        source = sources.parsed(source) or source
    if own := instance.own_recipe(source, method):
        return own  # type: ignore[no-any-return]
    if isinstance(source, str):
        return _named(instance, source.strip())
    if isinstance(source, Described):
        return source.recipe(instance, method)
    if isinstance(source, Heuristic):
        name = getattr(source, "name", type(source).__name__)
        return Recipe(name, functools.partial(_from_class, instance, source), on_trust=True)
    if isinstance(source, sources.Composable) and not isinstance(source, Declared):
        name = sources.name_of(source)
        raise InputError(f"{name} is a heuristic for boards. For this puzzle, see `fewest.heuristics`.")
    return _from_function(instance, source if isinstance(source, Declared) else sources.heuristic(source))


def takes_target(instance: Any, declared: Declared) -> bool:
    """Whether a function is f(state, target), rather than f(state)."""
    if user_code.takes(declared.function, 1):
        return False
    if user_code.takes(declared.function, 2) and instance.goal is not None:
        return True
    rest = " alone, as this puzzle has no goal state" if instance.goal is None else ", or a state and a target"
    raise InputError(
        f"The heuristic {declared.name} must take a state{rest}. If it is a search, call its first parameter `problem`."
    )


def _named(instance: Any, text: str) -> Recipe:
    """In any case. A name such as 'gap-2' is listed as 'gap-K', and 'pdb(0 1)' as 'pdb(GROUPS)'."""
    listed = {name.lower(): name for name in ["none", *instance.heuristics]}
    key, arguments = text.lower(), ()
    if key.endswith(("-k", "(groups)")) and key in listed:
        raise InputError(f"Unknown heuristic {text!r}. Put a number in place of K, or pieces in place of GROUPS.")
    if key in listed:
        name = listed[key]
    elif (match := re.fullmatch(r"(.+)-(\d{1,9})", key)) and f"{match[1]}-k" in listed:
        name, key, arguments = key, f"{match[1]}-k", (int(match[2]),)  # type: ignore[assignment]
    elif (match := re.fullmatch(r"(\w+)\s*\((.*)\)", text)) and f"{match[1].lower()}(groups)" in listed:
        name, key, arguments = text, f"{match[1].lower()}(groups)", (match[2],)  # type: ignore[assignment]
    else:
        name = one_of("heuristic", text, list(listed.values()))
    if name not in instance.heuristics and not arguments:
        return NO_HEURISTIC

    def make(job: Job, backward: bool) -> Heuristic:
        made: Heuristic = instance.heuristics[listed[key]](instance, backward, job, *arguments)
        if not has_users_class(made):
            return made
        return guarded(made, instance.reversed_domain() if backward else instance.domain, instance.start)

    return Recipe(name, make, on_trust=has_users_class(instance))


def _from_class(instance: Any, source: Heuristic, job: Job, backward: bool) -> Heuristic:
    domain, start = instance.domain, instance.start
    if not backward:
        return guarded(source, domain, start)
    if (own := source.towards(widened(start))) is not None:
        return guarded(own, instance.reversed_domain(), start)
    if domain.undirected:
        return _if_it_turns(instance, guarded(source, instance.reversed_domain(), start))
    return _if_it_turns(instance, FromTheStart(guarded(source, domain, start), start))


def _from_function(instance: Any, declared: Declared) -> Recipe:
    has_target = takes_target(instance, declared)

    def make(job: Job, backward: bool) -> Heuristic:
        if backward and not has_target:
            return Zero()
        view, table = instance.view() or (lambda _, state: instance.decode(state), 0)
        target = view(table, instance.start if backward else instance.goal) if has_target else 0
        arguments = _arguments_by(view, has_target, backward and not instance.domain.undirected)
        function, name, seed = declared.function, declared.name, declared.seed
        bridge = user_code.Bridge(function, name, arguments, (table, target), instance.decode, seed)
        made = Function(bridge, declared.admissible, declared.consistent, instance.view() is not None, backward)
        return _if_it_turns(instance, made) if backward else made

    return Recipe(declared.name, make, on_trust=True)


def _if_it_turns(instance: Any, made: Heuristic) -> Heuristic:
    """One that ignores its target would give the backward side the distance to the wrong end."""
    domain, plain = in_python(instance.reversed_domain()), made.plain()
    at_start = plain.estimate(domain, widened(instance.start))
    at_goal = plain.estimate(domain, widened(instance.goal))
    return made if at_start == 0 < at_goal else Zero()


@functools.lru_cache(maxsize=64)
def _arguments_by(
    view: Callable[[Any, Array], Any], has_target: bool, from_the_start: bool
) -> Callable[[Any, Array], tuple[Any, ...]]:
    """The backward side needs the way from the start to a state, which may cost less than the way back."""
    if from_the_start:
        return lambda context, state: (context[1], view(context[0], state))
    if has_target:
        return lambda context, state: (view(context[0], state), context[1])
    return lambda context, state: (view(context[0], state),)
