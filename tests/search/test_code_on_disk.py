"""A user's machine code is used again only if all that was compiled into it is the same."""

import json
import os
import subprocess
import sys
import types

import pytest

from fewest import domains, search
from fewest.compiler import marks

# Each defines f, with @ for what is edited.
EDITS = {
    "a constant": ("def f(s): return @", "1", "2"),
    "a constant's type": ("def f(s): return @", "1", "1.0"),
    "a sign of zero": ("def f(s): return @", "0.0", "-0.0"),
    "an operator": ("def f(s): return s @ s", "+", "*"),
    "a global": ("K = @\ndef f(s): return K", "1", "True"),
    "globals that trade places": ("A, B = @\ndef f(s): return A - B", "1, 2", "2, 1"),
    "an array's entry": ("T = np.array([0, @])\ndef f(s): return T[s]", "1", "2"),
    "an array's type": ("T = np.zeros(4, @)\ndef f(s): return T[s]", "np.int64", "np.float64"),
    "an array's shape": ("T = np.zeros(@)\ndef f(s): return T[s]", "(2, 3)", "(3, 2)"),
    "a record's field": ("T = np.zeros(1, [(@, 'i8')])\ndef f(s): return T[0]", "'a'", "'b'"),
    "a NumPy number": ("K = np.@(1)\ndef f(s): return K", "int8", "uint8"),
    "a type": ("K = np.@\ndef f(s): return K(s)", "int8", "uint8"),
    "a nested tuple": ("T = (1, (2, np.array([@])))\ndef f(s): return T[1][1][0]", "1", "2"),
    "a named tuple's fields": ("P = namedtuple('P', @)(1, 2)\ndef f(s): return P.x", "'x y'", "'y x'"),
    "a named tuple's class": ("P = namedtuple('P', @)\ndef f(s): return P(1, 2).x", "'x y'", "'y x'"),
    "an enum": ("E = enum.IntEnum('E', {'A': @})\ndef f(s): return E.A", "1", "2"),
    "a set": ("def f(s): return s in {1, @}", "2", "3"),
    "a default": ("def f(s, k=@): return k", "1", "2"),
    "a keyword's default": ("def f(s, *, k=@): return k", "1", "2"),
    "a closure": ("def make(k): return lambda s: k\nf = make(@)", "1", "2"),
    "an inner function": ("def f(s):\n def g(): return @\n return g()", "1", "2"),
    "a comprehension's global": ("K = @\ndef f(s): return [K for _ in s]", "1", "2"),
    "a helper": ("def g(): return @\ndef f(s): return g()", "1", "2"),
    "a helper's global": ("K = @\ndef g(): return K\ndef f(s): return g()", "1", "2"),
    "a recursive helper": ("def g(n): return g(n - 1) if n else @\ndef f(s): return g(s)", "1", "2"),
    "a helper in a tuple": ("G = (lambda: @,)\ndef f(s): return G[0]()", "1", "2"),
    "a module's constant": ("m = module(K=@)\ndef f(s): return m.K", "1", "2"),
    "a module's function": ("m = module(g=lambda: @)\ndef f(s): return m.g()", "1", "2"),
    "a module's module": ("m = module(n=module(K=@))\ndef f(s): return m.n.K", "1", "2"),
    "a library's function": ("g = math.@\ndef f(s): return g(s)", "floor", "ceil"),
    "a ufunc": ("g = np.@\ndef f(s): return g(s)", "floor", "ceil"),
    "a library": ("m = @\ndef f(s): return m.sqrt(s)", "np", "math"),
    "a built-in's name": ("abs = @\ndef f(s): return abs(s)", "int", "float"),
    "a declared heuristic": ("g = search.heuristic(lambda s: @)\ndef f(s): return g(s)", "1", "2"),
}
HEAD = "import enum, math, random, numba\nimport numpy as np\nfrom collections import namedtuple\n"


def module(**members):
    vars(made := types.ModuleType("mine")).update(members)
    return made


def mark(source):
    exec(HEAD + source, names := {"__name__": "cell", "module": module, "search": search})
    return marks.mark_of(names["f"])


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_changes_the_mark(edit):
    source, before, after = EDITS[edit]
    first, again, edited = (mark(source.replace("@", value)) for value in (before, before, after))
    assert None is not first == again != edited


@pytest.mark.parametrize(
    "source",
    [
        "g = numba.njit(lambda: 1)\ndef f(s): return g()",
        "g = numba.vectorize(lambda x: x)\ndef f(s): return g(s)",
        "T = numba.typed.List([1])\ndef f(s): return T[0]",
    ],
)
def test_what_may_hold_older_code_has_no_mark(source):
    assert mark(source) is None


def test_what_is_not_compiled_in_leaves_the_mark():
    source = "NAMES = {0: '@'}\ndef f(s): return NAMES[s] if s < 0 else np.random.random() + random.random()"
    assert None is not mark(source.replace("@", "a")) == mark("\n\n" + source.replace("@", "b"))


PROGRAM = """
import json, sys
from collections import namedtuple
from fewest import search
STEP, SCALE, SKIPS, ORDER, COMPILED = json.loads(sys.argv[1])
def forward(): return STEP
class Line(search.Domain):
    move_count = 1
    def __init__(self): self.bounds = namedtuple("Bounds", ORDER)(0, 99)
    def allows(self, state, move): return state[0] < self.bounds.most
    def apply(self, state, move): state[0] += forward()
def h(state): return SCALE
def walk(problem, h):
    state, actions = problem.start, []
    while not problem.is_goal(state):
        edges = problem.successors(state)
        if not edges: return None
        action, state, _ = edges[0]
        actions.append(action)
        problem.count("mine", SKIPS * h(problem.start))
    return actions
result = search.solve(search.Instance(Line(), [0], [12]), method=walk, heuristic=h, compiled=COMPILED)
print(json.dumps([result.compiled, result.length, result.counters.get("mine")]))
"""


@pytest.mark.slow
def test_each_process_gets_its_own_answer(tmp_path):
    def run(step=1, scale=1, skips=1, order="least most", compiled=None):
        arguments = [sys.executable, "-c", PROGRAM, json.dumps([step, scale, skips, order, compiled])]
        return json.loads(subprocess.check_output(arguments, env=os.environ | {"FEWEST_CACHE_DIR": str(tmp_path)}))

    assert run(compiled=True) == [True, 12, 12]
    assert run() == [True, 12, 12]  # A search this small is compiled only if its code is on disk.
    assert run(step=2) == [False, 6, 6]
    assert run(scale=2) == [False, 12, 24]
    assert run(skips=3) == [False, 12, 36]
    assert run(order="most least") == [False, None, None]
    assert run(step=2, compiled=True) == [True, 6, 6]
    assert run() == [True, 12, 12]


NAMES = {0: 1}


def reads_a_dict(state):
    return NAMES[0]


def makes_a_tuple(state):
    whole = tuple(state)
    return len(whole)


def sums_a_generator(state):
    return sum(piece > 9 for piece in state)


def calls_another(state):
    return reads_a_dict(state)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (reads_a_dict, ["In reads_a_dict, line", "`return NAMES[0]`", "NumPy array in place of a dict"]),
        (makes_a_tuple, ["In makes_a_tuple, line", "`whole = tuple(state)`", "cannot make a tuple"]),
        (sums_a_generator, ["In sums_a_generator, line", "a list in square brackets"]),
        (calls_another, ["calls_another runs as plain Python", "In reads_a_dict, line"]),
    ],
)
def test_a_refusal_names_the_line_and_what_to_write(function, words, caplog):
    assert search.solve(domains.pancake([1, 0, 2]), method="a-star", heuristic=function).length == 1
    assert [part for part in words if part not in caplog.text] == [], caplog.text
