"""Quantified Boolean formulas, and their QDIMACS files."""

import numbers
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from fewest import text as plain
from fewest.core.errors import InputError, TooLargeError, one_of, whole_number
from fewest.core.words import counted, located, quoted
from fewest.text.lines import lines_in

EXISTS, FOR_ALL = "e", "a"
FORMATS = ("auto", "qdimacs")
MAX_SIZE = 10_000  # variables and literals together


@dataclass(frozen=True, init=False, repr=False)
class Formula:
    """A quantified Boolean formula. As in QDIMACS, a variable that the prefix lacks is existential, and outermost.

    Args:
        prefix: Quantifiers with their variables, such as `[('a', 1), ('e', 2)]`.
        clauses: Lists of literals, such as `[[1, -2], [-1, 2]]`.
    """

    prefix: tuple[tuple[str, int], ...]
    clauses: tuple[tuple[int, ...], ...]

    def __init__(self, prefix: Iterable[tuple[str, int]], clauses: Iterable[Iterable[int]]) -> None:
        try:
            bound = [
                (one_of("quantifier", kind, (EXISTS, FOR_ALL)), whole_number("A variable", x, 1)) for kind, x in prefix
            ]
            matrix = tuple(tuple(dict.fromkeys(map(_literal, clause))) for clause in clauses)
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(
                "A formula is a list of (quantifier, variable), and a list of lists of literals."
            ) from None
        if len(variables := {x for _, x in bound}) < len(bound):
            raise InputError("A variable is quantified twice.")
        if (size := len(bound) + len(matrix) + sum(map(len, matrix))) > MAX_SIZE:
            raise TooLargeError(f"The formula has {size:,} variables, clauses and literals. The limit is {MAX_SIZE:,}.")
        free = sorted({abs(literal) for clause in matrix for literal in clause} - variables)
        vars(self).update(prefix=(*((EXISTS, x) for x in free), *bound), clauses=matrix)

    def __str__(self) -> str:
        """As QDIMACS."""
        lines = [f"p cnf {max((x for _, x in self.prefix), default=0)} {len(self.clauses)}"]
        lines += [f"{kind} {x} 0" for kind, x in self.prefix]
        return "\n".join(lines + [" ".join(map(str, [*clause, 0])) for clause in self.clauses]) + "\n"

    def __repr__(self) -> str:
        prefix = " ".join(f"{'∀' if kind == FOR_ALL else '∃'}x{x}" for kind, x in self.prefix)
        clauses = "".join(
            "(" + " or ".join(f"{'¬' if x < 0 else ''}x{abs(x)}" for x in clause) + ")" for clause in self.clauses
        )
        return f"<Formula {quoted(f'{prefix} {clauses}', 200)[1:-1]}>"


def _literal(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not value:
        raise InputError(f"A literal is a variable's number or its negative, not {value!r}.")
    return int(value)


def read_formula(path: str | os.PathLike[str], *, format: str = "auto") -> Formula:
    """Read a formula from a file, as `parse_formula` reads text.

    Args:
        path: The file.
        format: One of the input formats. 'auto' tells them apart.

    Returns:
        The formula.
    """
    with located(plain.name_of(path)):
        return parse_formula(plain.read(path), format=format)


def parse_formula(text: str, *, format: str = "auto") -> Formula:
    """Read a formula from text.

    Args:
        text: QDIMACS; or plain DIMACS, whose variables are all existential.
        format: One of the input formats. 'auto' tells them apart.

    Returns:
        The formula.
    """
    one_of("formula format", format, FORMATS)
    if not isinstance(text, str):
        raise InputError(f"Expected text, not {type(text).__name__}. For lists, use mario.Formula(prefix, clauses).")
    lines = [(number, re.findall(r'[^\s,;"]+', line.lower())) for number, line in lines_in(plain.tidy(text))]
    lines = [(number, words) for number, words in lines if words and not words[0].startswith("c")]
    start = next((place for place, (_, words) in enumerate(lines) if words[:2] == ["p", "cnf"]), None)
    if start is None or any(
        plain.whole(words[0]) is not None or (words[0] in (EXISTS, FOR_ALL) and words[-1] == "0")
        for _, words in lines[:start]
    ):
        raise InputError("A QDIMACS file begins with 'p cnf VARIABLES CLAUSES', after any comments.")
    counts = _numbers(lines[start][0], lines[start][1][2:], most=10**18)
    if len(counts) != 2 or min(counts) < 0:
        raise InputError(f"line {lines[start][0]}: write this as: p cnf VARIABLES CLAUSES")

    prefix, clauses = list[tuple[str, int]](), [list[int]()]
    for number, words in lines[start + 1 :]:
        if words[0] == "%":  # SATLIB's files end so.
            plain.leave_out([(n, " ".join(rest)) for n, rest in lines if n > number and rest != ["0"]], "after %")
            break
        if words[0] in (EXISTS, FOR_ALL):
            *variables, end = _numbers(number, words[1:], counts[0]) or [1]
            if end or min(variables, default=1) < 1 or clauses != [[]]:
                raise InputError(f"line {number}: a quantifier comes before the clauses, with variables and then 0.")
            prefix += [(words[0], x) for x in variables]
            continue
        for literal in _numbers(number, words, counts[0]):
            clauses[-1].append(literal) if literal else clauses.append([])
    if clauses.pop():
        raise InputError("The last clause does not end with 0. Is the file cut short?")
    if len(clauses) != counts[1]:
        raise InputError(f"The header says {counted(counts[1], 'clause')}, but there are {len(clauses)}.")
    return Formula(prefix, clauses)


def _numbers(line: int, words: list[str], most: int) -> list[int]:
    found = []
    for word in words:
        if (number := plain.whole(word)) is None:
            raise InputError(f"line {line}: {quoted(word)} is not a whole number.")
        if abs(number) > most:
            raise InputError(f"line {line}: variable {abs(number)} is past the {most} that the header declares.")
        found.append(number)
    return found
