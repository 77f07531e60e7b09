"""The classic searches in short plain Python, for any graph. They are for reading, not for speed.

Each is a generator of steps, so you can watch it think:

    problem = Problem.from_edges([("A", "B", 3), ("B", "C", 3), ("A", "C", 8)], start="A", goal="C")
    for step in a_star(problem):
        print(step)
    run(a_star(problem)).length
"""

from fewest.textbook.deepening import depth_first, ida_star, iterative_deepening
from fewest.textbook.frontier import a_star, breadth_first, greedy
from fewest.textbook.problem import Node, Problem, Step
from fewest.textbook.running import PathResult, run

__all__ = [
    "Node",
    "PathResult",
    "Problem",
    "Step",
    "a_star",
    "breadth_first",
    "depth_first",
    "greedy",
    "ida_star",
    "iterative_deepening",
    "run",
]
