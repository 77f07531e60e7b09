"""A file of checks for each lesson, and one for the studies. The solutions are in notebooks/solutions."""

from fewest.course.checking import Exercise
from fewest.course.exercises import (
    a_star,
    blind,
    both_ends,
    coins,
    deepening,
    good_enough,
    heuristics,
    learning,
    mario_easy,
    mario_hard,
    patterns,
    states,
    studies,
)

_FILES = (
    states,
    blind,
    a_star,
    heuristics,
    deepening,
    patterns,
    coins,
    good_enough,
    both_ends,
    learning,
    mario_easy,
    mario_hard,
    studies,
)
EXERCISES: dict[str, Exercise] = {name: check for file in _FILES for name, check in file.CHECKS.items()}
