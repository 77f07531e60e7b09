"""What a maze's symbols mean: by its format, or as the user says."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from fewest.core.errors import InputError, one_of

OPEN, WALL, COIN, START, END, UNKNOWN = range(6)
ROLES = ("open", "wall", "coin", "start", "end")
SymbolsLike: TypeAlias = "str | Mapping[str, object] | None"
Legend = dict[str, int]

# For each format, its symbols in the order of ROLES.
DEFAULT = {
    "digits": ("0", "1", "2Cc", "Ss", "EeGg"),
    "drawn": (". ", "#\u2588", "Cc", "MSsA", "PEeBGgF"),
    "pacman": (" Go1234", "%", ".", "P", ""),
    "advent": (".", "#", "123456789", "0", ""),
    "movingai": (".GS", "@OTW", "", "", ""),
}
OTHER_WALLS = "Xx*W"  # in a drawing that has no #
EXAMPLE = "--symbols 'wall=X open=. coin=* start=s end=e'"


def named(symbols: SymbolsLike) -> Legend:
    """From text such as 'wall=X start=s', or a dict such as {'wall': 0, 'open': 1}."""
    if symbols is None:
        return {}
    if isinstance(symbols, str):
        pairs = [word.partition("=")[::2] for word in re.split(r"\s+|,(?=\s*[a-z]+=)", symbols.strip()) if word]
    else:
        pairs = [(role, str(marks)) for role, marks in symbols.items()] if isinstance(symbols, Mapping) else []
    if not pairs or not all(marks for _, marks in pairs):
        raise InputError(f"Name the symbols as in {EXAMPLE}, not {symbols!r}.")
    legend: Legend = {}
    for role, marks in pairs:
        code = ROLES.index(one_of("role of a symbol", {"goal": "end", "floor": "open"}.get(role, role), ROLES))
        for mark in marks:
            if legend.setdefault(mark, code) != code:
                raise InputError(f"The symbol {mark!r} is given two meanings.")
    return legend


def legend_for(format: str, own: Legend, drawing: str = "") -> Legend:
    """The user's symbols, and the format's for the roles that they left out."""
    default = {mark: code for code, marks in enumerate(DEFAULT[format]) for mark in marks}
    if format == "drawn" and not any(mark in drawing for mark in DEFAULT[format][WALL]):
        default |= dict.fromkeys([max(OTHER_WALLS, key=drawing.count)], WALL)
    legend = {mark: code for mark, code in default.items() if code not in own.values() or code == OPEN} | own
    if format == "digits" and own.get("0") == WALL and OPEN not in own.values():
        legend.setdefault("1", OPEN)
    return legend | {"0": WALL} if format == "digits" and own.get("1") == OPEN and "0" not in own else legend


def described(legend: Legend) -> str:
    marks = ("".join(mark for mark in legend if legend[mark] == code) for code in range(len(ROLES)))
    return ", ".join(f"{some!r} {role}" for role, some in zip(ROLES, marks, strict=True) if some)
