import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from fewest import FewestError, mario

LEVEL_WORDS = [
    *"-XoEKP{}[],\"'\n\n ",
    "--{9}",
    "fewest mario 1\n",
    "level",
    "start 0,0\n",
    "pipe",
    "loop",
    "door",
    "0",
    "1",
    "70",
]
FORMULA_WORDS = ["p cnf 3 1\n", "p", "a", "e", "c", "%", "\n", " ", " 0", " 1", " -2", " 3", "1e9", ",", "#"]


def noise(words):
    return st.lists(st.sampled_from(words) | st.text(max_size=2), max_size=30).map("".join)


@settings(max_examples=400)
@given(noise(LEVEL_WORDS))
def test_noise_gives_a_level_that_reads_back_or_a_clear_error(text):
    with contextlib.suppress(FewestError):
        level = mario.parse_level(text)
        assert mario.parse_level(str(level)).runs == level.runs


@settings(max_examples=400)
@given(noise(FORMULA_WORDS))
def test_noise_gives_a_formula_that_reads_back_or_a_clear_error(text):
    with contextlib.suppress(FewestError):
        formula = mario.parse_formula(text)
        assert mario.parse_formula(str(formula)) == formula
