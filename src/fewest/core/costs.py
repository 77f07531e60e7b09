"""Costs and estimates as they enter from users' code.

NumPy's narrow numbers wrap round when they are added, and floats round large whole numbers. Python's ints do neither.
"""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

EXACT_BELOW = 2**50  # A float holds any whole number up to 2^53, and a priority adds up several path costs.
LARGEST = 10**300  # of a finite cost or estimate
ROUNDING = 1e-9  # Decimal sums that differ by less than this share count as equal.


def as_number(value: Any) -> Any:
    """Python's own number, and an int if it is whole. What is no number comes back as it is."""
    if type(value) is int:
        return value
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, float | np.longdouble):
        return int(value) if value.is_integer() else float(value)
    if isinstance(value, Decimal):
        value = Fraction(value) if value.is_finite() else float(value)
    return int(value.numerator) if isinstance(value, numbers.Rational) and value.denominator == 1 else value


def as_fraction(value: Any) -> Any:
    """For a search in which nothing may be rounded."""
    number = as_number(value)
    return number if number == math.inf else Fraction(number)


def is_number(value: Any) -> bool:
    """Whether a search can add and compare what `as_number` gave."""
    if not isinstance(value, int | float | numbers.Real):
        return False
    size: Any = abs(value)
    return bool(size <= LARGEST or size == math.inf)


def is_cost(value: Any) -> bool:
    return is_number(value) and bool(value >= 0)


def total(costs: list[Any]) -> Any:
    """The same for a path whichever end it was found from."""
    if any(isinstance(cost, float) for cost in costs):
        return as_number(math.fsum(costs))
    return as_number(sum(costs))


def exceeds(estimate: Any, most: Any) -> bool:
    """Whether it is greater, and not just by a rounding error. Whole numbers have none."""
    if isinstance(estimate, int) and isinstance(most, int):
        return estimate > most
    return bool(estimate > most * (1 + ROUNDING))


def less_rounding(bound: Any) -> Any:
    """A lower bound that still holds if the sums behind it were rounded."""
    return math.floor(bound * (1 - ROUNDING)) if EXACT_BELOW <= bound < math.inf else bound


def in_words(cost: Any) -> str:
    """A whole number in full, and any other to ten figures."""
    number = as_number(cost)
    return str(number) if isinstance(number, int) and number < 10**30 else f"{float(number):.10g}"
