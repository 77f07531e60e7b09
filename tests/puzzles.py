"""A small instance of every domain, each beside its rules in the plainest Python."""

import heapq
import itertools
import math
import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import naive
from fewest import domains, mario, mazes, search, textbook, tiles
from fewest.mario import rules


class Case(NamedTuple):
    puzzle: Any
    heuristic: Any
    start: Any
    is_goal: Callable
    successors: Callable  # a state's (move, state, cost), with moves as results name them
    consistent: bool = True

    def optimum(self):
        """By exhaustive search."""
        done, frontier, clock = set(), [(0, 0, self.start)], itertools.count(1)
        while frontier:
            cost, _, state = heapq.heappop(frontier)
            if self.is_goal(state):
                return cost
            if state not in done:
                done.add(state)
                for _, after, step in self.successors(state):
                    heapq.heappush(frontier, (cost + step, next(clock), after))
        return None

    def cost_of(self, moves):
        """None unless the moves lead to a goal."""
        state, total = self.start, 0
        for move in moves:
            edges = [(cost, after) for name, after, cost in self.successors(state) if name == move]
            cost, state = min(edges, key=lambda edge: edge[0])
            total += cost
        return total if self.is_goal(state) else None


def pancakes(rng, solved):
    start = tuple(range(6) if solved else rng.sample(range(6), 6))

    def flips(stack):
        return [(k, stack[:k][::-1] + stack[k:], 1) for k in range(2, 7)]

    return Case(domains.pancake(start), rng.choice(["gap", "gap-2"]), start, tuple(range(6)).__eq__, flips)


def burnt_pancakes(rng, solved):
    start = (1, 2, 3, 4) if solved else tuple(size * rng.choice((1, -1)) for size in rng.sample(range(1, 5), 4))

    def flips(stack):
        return [(k, tuple(-size for size in stack[:k][::-1]) + stack[k:], 1) for k in range(1, 5)]

    return Case(domains.burnt_pancake(start), "gap", start, (1, 2, 3, 4).__eq__, flips)


def topspin(rng, solved):
    start = (3, 4, 5, 6, 1, 2) if solved else tuple(rng.sample(range(1, 7), 6))

    def rotations(ring):
        return [ring[i:] + ring[:i] for i in range(6)]

    def turns(ring):
        return [(turned[0], turned[:4][::-1] + turned[4:], 1) for turned in rotations(ring)]

    return Case(domains.topspin(start, k=4), "pdb-3", start, lambda ring: (1, 2, 3, 4, 5, 6) in rotations(ring), turns)


# The corners URF, UFL, ULB, UBR, DFR, DLF, DBL and DRB: which comes to each place in a turn, and how it is twisted.
CORNER_TURNS = {
    "U": ((3, 0, 1, 2, 4, 5, 6, 7), (0, 0, 0, 0, 0, 0, 0, 0)),
    "R": ((4, 1, 2, 0, 7, 5, 6, 3), (2, 0, 0, 1, 1, 0, 0, 2)),
    "F": ((1, 5, 2, 3, 0, 4, 6, 7), (1, 2, 0, 0, 2, 1, 0, 0)),
}
SOLVED_CORNERS = tuple((corner, 0) for corner in range(8))


def cube(rng, solved):
    def turns(corners):
        for face, (sources, twists) in CORNER_TURNS.items():
            after = corners
            for suffix in ("", "2", "'"):
                after = tuple((after[s][0], (after[s][1] + t) % 3) for s, t in zip(sources, twists, strict=True))
                yield face + suffix, after, 1

    start, scramble = SOLVED_CORNERS, []
    for _ in range(0 if solved else 4):
        name, start, _ = rng.choice(list(turns(start)))
        scramble.append(name)
    return Case(domains.cube(" ".join(scramble)), "pdb-3", start, SOLVED_CORNERS.__eq__, turns)


def permutations(rng, solved):
    """One-way moves with decimal and zero costs, on labels that repeat. The goal may be out of reach."""
    goal = tuple("aabcd")
    moves = {name: rng.sample(range(5), 5) for name in "xyz"}
    costs = {"x": rng.choice([0, 0.25]), "y": rng.choice([0.1, 1.5]), "z": 2}
    start = goal if solved else tuple(rng.sample(goal, 5))

    def successors(row):
        return [(name, tuple(row[place] for place in move), costs[name]) for name, move in moves.items()]

    return Case(domains.permutations(start, goal, moves, costs), "pdb(a b/c d)", start, goal.__eq__, successors)


def hanoi(rng, solved):
    pegs = rng.choice([3, 4])
    goal = (pegs - 1,) * 3
    start = goal if solved else tuple(rng.choices(range(pegs), k=3))

    def successors(disks):
        for disk, target in itertools.product(range(3), range(pegs)):
            if target != disks[disk] and not {disks[disk], target} & set(disks[:disk]):
                yield "ABCD"[disks[disk]] + "ABCD"[target], (*disks[:disk], target, *disks[disk + 1 :]), 1

    return Case(domains.hanoi(start, pegs), "pdb-2", start, goal.__eq__, successors)


def _board(rng, solved, heuristic, make=lambda board: board, cost=lambda tile: 1, **more):
    [board] = [tiles.Board.solved("2x3")] if solved else tiles.random_boards(1, seed=rng.randrange(99), shape="2x3")

    def slides(order):
        return [(move, after, cost(after[order.index(0)])) for move, after in naive.successors(order, 3)]

    return Case(make(board), heuristic, board.tiles, board.goal.tiles.__eq__, slides, **more)


def boards(rng, solved):
    return _board(rng, solved, "manhattan")


def boards_with_memos(rng, solved):
    return _board(rng, solved, "max(pdb-2-3,linear-conflict)", consistent=False)


def heavy_tiles(rng, solved):
    return _board(rng, solved, "manhattan", domains.heavy_tiles, lambda tile: tile)


def _random_graph(rng, solved, directed):
    edges = [(*rng.choices("ABCDEFGH", k=2), rng.choice([0, 0.1, 0.25, 1, 1, 2.5, 4, 7])) for _ in range(16)]
    edges += [("A", "B", 3), ("H", "G", 1)]
    both = edges + [(b, a, cost) for a, b, cost in edges if not directed]

    def case(start):
        return Case(None, None, start, "H".__eq__, lambda here: [(b, b, cost) for a, b, cost in both if a == here])

    truth = {vertex: case(vertex).optimum() for vertex in "ABCDEFGH"}
    table = {vertex: rng.choice([0, 0.5, 1]) * (9 if cost is None else cost) for vertex, cost in truth.items()}
    heuristic = search.heuristic(lambda vertex: table[vertex], admissible=True)
    return edges, case("H" if solved else "A")._replace(heuristic=heuristic, consistent=False)


def directed_graph(rng, solved):
    edges, case = _random_graph(rng, solved, directed=True)
    return case._replace(puzzle=domains.graph(edges, case.start, "H", directed=True))


def undirected_graph(rng, solved):
    edges, case = _random_graph(rng, solved, directed=False)
    return case._replace(puzzle=domains.graph(edges, case.start, "H"))


def problem(rng, solved):
    edges, case = _random_graph(rng, solved, directed=True)
    return case._replace(puzzle=textbook.Problem.from_edges(edges, start=case.start, goal="H", directed=True))


def grid(rng, solved):
    costs = [[rng.choice([1, 1, 2, 3.5, math.inf]) for _ in range(4)] for _ in range(4)]
    costs[0][0] = costs[3][3] = 1
    start = (3, 3) if solved else (0, 0)

    def ground(row, column):
        return costs[row][column] if 0 <= row < 4 and 0 <= column < 4 else math.inf

    def steps(cell):
        row, column = cell
        for (vertical, down), (sideways, right) in itertools.product(
            [("U", -1), ("", 0), ("D", 1)], [("L", -1), ("", 0), ("R", 1)]
        ):
            touched = ground(row + down, column + right), ground(row + down, column), ground(row, column + right)
            if (down or right) and max(touched) < math.inf:
                yield vertical + sideways, (row + down, column + right), touched[0] * math.hypot(down, right)

    puzzle = domains.grid(costs, start, (3, 3), diagonal=True)
    return Case(puzzle, "octile", start, (3, 3).__eq__, steps)


def maze(rng, solved):
    made = mazes.Maze([[2]]) if solved else mazes.random_maze(3, 4, coins=2, kind="open", seed=rng.randrange(99))

    def steps(state):
        (row, column), left = state
        for move, cell in zip(
            "UDLR", [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)], strict=True
        ):
            if cell in np.ndindex(made.shape) and made.grid[cell] != 1:
                yield move, (cell, left - {cell}), 1

    start = made.start, frozenset(made.coins) - {made.start}
    return Case(made, "spanning-tree", start, (made.end, frozenset()).__eq__, steps)


def level(rng, solved):
    rows = ["------", "------", rng.choice(["---X--", "----E-", "------"]), rng.choice(["XXXXXX", "XX-XXX"])]
    made = mario.Level(rows, start=(4 if solved else 0, 1))

    def ticks(state):
        return [
            (action, after, 1)
            for action in rules.ACTIONS
            if (after := rules.step(made, state, action)).outcome != "dead"
        ]

    return Case(made, "columns", rules.begin(made), lambda state: state.outcome == "won", ticks)


class Knight(search.Domain):
    """A user's class. A jump to a dark square costs more."""

    move_count = 8

    def __init__(self, side):
        self.side, self.jumps = side, [[1, 2], [2, 1], [-1, 2], [-2, 1], [1, -2], [2, -1], [-1, -2], [-2, -1]]

    def allows(self, state, move):
        return 0 <= state[0] + self.jumps[move][0] < self.side and 0 <= state[1] + self.jumps[move][1] < self.side

    def apply(self, state, move):
        state[0] += self.jumps[move][0]
        state[1] += self.jumps[move][1]

    def cost(self, state, move):
        return 1.5 if abs(self.jumps[move][0]) == 2 else 1

    undirected = True


class Flickering(search.Heuristic):
    """A user's class that is admissible, and not consistent."""

    admissible = True

    def estimate(self, domain, state):
        return np.abs(state - domain.goal).sum() / 3 * (state[0] % 2)


def knight(rng, solved):
    start, rule = (4, 4) if solved else (rng.randrange(3), rng.randrange(5)), Knight(5)

    def jumps(cell):
        moves = [(move, (cell[0] + down, cell[1] + right)) for move, (down, right) in enumerate(rule.jumps)]
        return [(move, after, rule.cost(cell, move)) for move, after in moves if min(after) >= 0 and max(after) < 5]

    return Case(search.Instance(rule, start, (4, 4)), Flickering(), start, (4, 4).__eq__, jumps, consistent=False)


KINDS = [
    *(pancakes, burnt_pancakes, topspin, cube, permutations, hanoi, boards, boards_with_memos, heavy_tiles),
    *(directed_graph, undirected_graph, problem, grid, maze, level, knight),
]
NOT_REVERSIBLE = {maze, level}
UNDIRECTED = {
    pancakes,
    burnt_pancakes,
    topspin,
    cube,
    hanoi,
    boards,
    boards_with_memos,
    heavy_tiles,
    undirected_graph,
    knight,
}


def cases(kind, count):
    """The first is solved already, except in a level."""
    return [kind(random.Random(seed), solved=seed == 0) for seed in range(count)]
