"""Whether an answer is right, by tests that share nothing with the checkers, on inputs that are larger than theirs.

A search is held against NetworkX. Any other function is held against the model answer, which a lesson explains.
"""

import functools
import itertools
import math
import random

import networkx as nx
import numpy as np

from fewest import domains, mario, search, tiles
from fewest.textbook import Problem
from solutions import SOLUTIONS, definitions

ROUNDS = 120
SLOW = {"a pattern table": 4, "an additive table": 4, "every order": 20, "held-karp": 40, "the best order": 90}
COSTS = (
    lambda chance: chance.randint(1, 2**30) / 2**10,
    lambda chance: chance.randint(0, 3),
    lambda chance: 1000 * chance.randint(0, 3) + chance.randint(1, 9),
    lambda chance: chance.randint(1000, 1012),
)


def is_right(name, answer):
    if name in VALUES:
        return VALUES[name](answer)
    if name in SEARCHES:
        return all(SEARCHES[name](answer, road_map) for road_map in _maps(name in ("iterative deepening", "ida-star")))
    model, tidy = SOLUTIONS[name].answer(), TIDY.get(name, lambda value, *arguments: value)
    inputs = (INPUTS[name](random.Random(seed)) for seed in range(SLOW.get(name, 3 * ROUNDS)))
    return all(_is_same(tidy(answer(*given), *given), tidy(model(*given), *given)) for given in inputs)


def _is_same(one, other):
    return math.isclose(one, other) if isinstance(other, float) and one is not None else one == other


class RoadMap:
    """Its states are complex numbers, which have no order. In a quarter of the maps, no two costs tie."""

    def __init__(self, seed, size, density):
        chance, self.has_ties = random.Random(seed), seed % 4 > 0
        self.graph = nx.relabel_nodes(nx.gnm_random_graph(size, int(density * size), seed, directed=True), complex)
        for edge in self.graph.edges.values():
            edge["weight"] = COSTS[seed % 4](chance)
        self.start, self.goal = chance.choices(list(self.graph), k=2)
        self.near = nx.single_source_dijkstra_path_length(self.graph, self.start)
        left = nx.single_source_dijkstra_path_length(self.graph.reverse(), self.goal)
        shares = chance.choice([[1], [0.5], [0, 0.5, 1]])
        self.h = {state: left.get(state, 2**25) * chance.choice(shares) for state in self.graph}.__getitem__
        self.guide = {state: chance.random() + (state != self.goal) for state in self.graph}.__getitem__
        self.optimum = self.near.get(self.goal)
        self.fewest = nx.single_source_shortest_path_length(self.graph, self.start).get(self.goal)

    def run(self, function, *more):
        """The path's moves and cost, and the states that were expanded."""
        expanded = []

        def successors(state):
            expanded.extend({state} - {self.goal})
            return [(child, child, edge["weight"]) for child, edge in self.graph[state].items()]

        actions = function(Problem(self.start, lambda state: state == self.goal, successors), *more)
        if actions is None:
            return None, None, expanded
        assert [self.start, *actions][-1] == self.goal
        return len(actions), nx.path_weight(self.graph, [self.start, *actions], "weight"), expanded


@functools.cache
def _maps(for_tree_search):
    return [RoadMap(seed, *((16, 1.8) if for_tree_search else (60, 3))) for seed in range(ROUNDS)]


def _is_a_star(function, road_map):
    _, cost, expanded = road_map.run(function, road_map.h)
    bound = math.inf if cost is None else cost
    return cost == road_map.optimum and all(road_map.near[state] + road_map.h(state) <= bound for state in expanded)


def _crosses_a_field(function, side=12):
    field, expanded = nx.grid_2d_graph(side, side), []

    def successors(cell):
        expanded.extend({cell} - {(0, 0)})
        return [(other, other, 1) for other in field[cell]]

    function(Problem((side - 1, side - 1), (0, 0).__eq__, successors), sum)
    return len(expanded) == 2 * side - 2


def _does_as_the_model(name, more, factor=math.inf):
    """Where ties cannot matter, it expands the same states."""

    def check(function, road_map):
        own, models = (road_map.run(some, *more(road_map)) for some in (function, SOLUTIONS[name].answer()))
        if road_map.has_ties and factor < math.inf:
            return own[1] == road_map.optimum or own[1] <= factor * road_map.optimum
        return own[0] == models[0] and set(own[2]) == set(models[2])

    return check


def _both_ends(function, road_map, with_costs):
    graph, start, goal = road_map.graph.to_undirected(), road_map.start, road_map.goal
    weight = "weight" if with_costs else None
    far = {end: nx.shortest_path_length(graph, end, weight=weight) for end in (start, goal)}
    wanted, expanded = far[start].get(goal), []

    def roads(state):
        expanded.append(state)
        return [(other, edge["weight"]) if with_costs else other for other, edge in graph[state].items()]

    def h(state, target):
        return far[target].get(state, 0) * (int(state.real) % 3) / 2

    if function(start, goal, roads, *([h] if with_costs else [])) != wanted:
        return False
    return wanted is None or all(2 * min(far[start][state], far[goal][state]) <= wanted for state in expanded)


def _layers(function, road_map):
    problem = Problem(road_map.start, bool, lambda state: [(0, child, 5) for child in road_map.graph[state]])
    return function(problem) == list(map(len, nx.bfs_layers(road_map.graph, [road_map.start])))


SEARCHES = {
    "depth-first": lambda function, m: (m.run(function)[0] is None) == (m.optimum is None),
    "breadth-first": lambda function, m: m.run(function)[0] == m.fewest,
    "iterative deepening": lambda function, m: m.run(function)[0] == m.fewest,
    "uniform-cost": lambda function, m: m.run(function)[1] == m.optimum,
    "layers": _layers,
    "a-star": _is_a_star,
    "ida-star": _is_a_star,
    "ties": lambda function, m: _is_a_star(function, m) and _crosses_a_field(function),
    "weighted a-star": _does_as_the_model("weighted a-star", lambda m: (m.h, 2), 2),
    "focal search": _does_as_the_model("focal search", lambda m: (m.h, m.guide, 2), 2),
    "beam": _does_as_the_model("beam", lambda m: (m.guide, 4)),
    "from both ends": functools.partial(_both_ends, with_costs=False),
    "mm": functools.partial(_both_ends, with_costs=True),
}


def _shuffled(chance, count):
    return tuple(chance.sample(range(count), count))


def _board(chance):
    width = chance.randint(2, 7)
    return _shuffled(chance, width * chance.randint(2, 7)), width


def _board_and_goal(chance):
    board, width = _board(chance)
    return np.array(board), np.array(_shuffled(chance, len(board))), width


def _group(chance):
    goal = _shuffled(chance, 12)
    return tuple(chance.sample(range(1, 12), 2)), goal, chance.choice((2, 3, 4))


def _rows(chance, cells):
    width = chance.randint(1, 12)
    rows = ["".join(chance.choices(cells, k=width)) for _ in range(chance.randint(1, 12))]
    y, x = chance.randrange(len(rows)), chance.randrange(width)
    rows[y] = rows[y][:x] + cells[0] + rows[y][x + 1 :]
    return rows, y, x


def _floor(chance):
    rows, y, x = _rows(chance, "...C#")
    return rows, (y, x)


def _moment(chance):
    rows, y, x = _rows(chance, "---X")
    return rows, (x, y, chance.randint(0, 4)), chance.randint(-1, 1), chance.random() < 0.6


def _distances(chance):
    points = np.array([[900 * chance.randrange(6) + chance.randrange(9) for _ in "xy"] for _ in range(9)])
    points = points[: chance.choice((2, 3, 5, 6, 7, 7, 9))]
    return (abs(points[:, None] - points).sum(axis=2).tolist(),)


def _numbers(chance, count):
    return [chance.uniform(-50, 50) for _ in range(count)]


def _game(chance):
    nodes = chance.randint(1, 12)
    gains = (-250, -101, -100, -100, -99, -30, -1, 0, 1, 40, 130, 1500)
    edges = [(*chance.choices(range(nodes), k=2), chance.choice(gains)) for _ in range(chance.randint(0, 2 * nodes))]
    return nodes, edges, chance.choice((100, 199, 200, 300, 5000))


def _formula(chance):
    prefix = [(chance.choice("aee"), x + 1) for x in _shuffled(chance, 6)]
    return prefix, [[chance.choice((x, -x)) for _, x in chance.sample(prefix, 3)] for _ in range(chance.randint(0, 8))]


def _network(chance):
    def tunnels():
        return [(chance.choice(("open", "close", "traverse")), chance.randrange(3)) for _ in range(chance.randrange(3))]

    wires = [(chance.randrange(7), tunnels(), chance.randrange(7)) for _ in range(14)]
    return wires, *chance.choices(range(7), k=2)


def _in_time(corridor, items, capacity):
    """The sets of items with which Mario is in time."""
    stretches, timer = corridor
    walks = itertools.product((False, True), repeat=len(items))
    ticks = [3 + sum(sum(part) + 17 if walked else 1 for part, walked in zip(stretches, w, strict=True)) for w in walks]
    return [coins for _, coins in stretches], [taken <= timer for taken in ticks]


def _knapsack(chance):
    items = [(chance.randint(1, 10 ** chance.randrange(4)), chance.randint(1, 5)) for _ in range(chance.randint(1, 7))]
    return items, chance.randint(1, 20)


def _steady_growth(chance):
    first, factor = chance.randint(1, 99), chance.randint(2, 30)
    return ([first * factor**power for power in range(chance.randint(2, 9))],)


INPUTS = {
    "slides": _board,
    "inversions": lambda c: _board(c)[:1],
    "solvability": _board,
    "water jugs": lambda c: ((c.randint(0, 3), c.randint(0, 5)),),
    "must be expanded": lambda c: (*({s: c.randint(0, 2000) for s in range(40)} for _ in "gh"), c.randint(0, 4000)),
    "manhattan": _board_and_goal,
    "linear conflict": _board_and_goal,
    "rows and columns": _board_and_goal,
    "stepping aside": lambda c: (c.sample(range(15), c.randint(0, 12)),),
    "gap": lambda c: (_shuffled(c, c.randint(1, 30)),),
    "iterations": lambda c: (estimate := c.randint(0, 500), estimate + 2 * c.randint(0, 200)),
    "the price of repeating": lambda c: (c.randint(1, 30), c.randint(0, 30)),
    "a pattern table": _group,
    "an additive table": _group,
    "ranking": lambda c: (tuple(c.sample(range(25), c.randint(1, 9))), 25),
    "unranking": lambda c: (c.randrange(math.perm(25, count := c.randint(1, 9))), count, 25),
    "entries": lambda c: (c.randint(20, 50), c.randint(0, 20)),
    "steps from a cell": _floor,
    "every order": _distances,
    "held-karp": _distances,
    "the best order": _distances,
    "the least possible": lambda c: (c.randint(0, 5000), c.randint(8, 80) / 8),
    "mm's priority": lambda c: (c.randint(0, 5000), c.randint(0, 5000)),
    "two trees": lambda c: (c.randint(1, 20), c.randint(0, 30)),
    "a line": lambda c: (_numbers(c, 30), _numbers(c, 30)),
    "a nudge": lambda c: (_numbers(c, 9), _numbers(c, 9), c.randint(0, 80), c.random()),
    "the focal choice": lambda c: (
        [(c.randint(50, 400), c.random(), name) for name in range(30)],
        c.randint(4, 12) / 4,
    ),
    "the worst factor": lambda c: tuple([c.randint(1, most) for _ in range(3)] for most in (50, 90)),
    "a tick": _moment,
    "forgetting": lambda c: (c.randint(0, 20), c.randint(20, 30), frozenset((c.randint(0, 40), y) for y in range(9))),
    "the most wealth": _game,
    "a knapsack level": _knapsack,
    "a door": lambda c: (frozenset(c.sample(range(9), 4)), c.choice(("open", "close", "traverse")), c.randrange(9)),
    "a true formula": _formula,
    "a network of doors": _network,
    "the next iteration": _steady_growth,
    "the best bounds": lambda c: ([(c.randint(60, 80), c.randint(0, 20)) for _ in range(c.randint(1, 20))],),
}
TIDY = {
    "slides": lambda boards, *_: sorted(boards),
    "water jugs": lambda states, state: set(states) - {state},
    "the best order": lambda order, d: (sorted(order), sum(d[a][b] for a, b in itertools.pairwise([0, *order, -1]))),
    "a line": lambda line, *_: np.round(line, 6).tolist(),
    "a knapsack level": _in_time,
    "a door": lambda ways, *_: set(ways),
}


@functools.cache
def _eight_puzzle():
    """The distance of every board that can be solved."""
    return tiles.all_distances("3x3")


def _flickers(function):
    goal, boards = np.array([*range(1, 9), 0]), tiles.random_boards(2000, seed=7, shape="3x3")
    boards = [*boards, *(board for far in range(9) for board in _eight_puzzle().boards(far))]

    def h(board):
        return function(np.array(board.tiles), goal, 3)

    is_admissible = all(0 <= h(board) <= _eight_puzzle()[board] for board in boards)
    return is_admissible and any(h(board) - h(after) > 1 for board in boards for after in board.neighbours().values())


def _is_unsolvable(text):
    order = tiles.Board(text).tiles
    changed = sum(tile != (cell + 1) % 9 for cell, tile in enumerate(order))
    return changed == 2 and sum(a > b > 0 for a, b in itertools.combinations(order, 2)) % 2 == 1


def _misleads_greedy(text):
    found = search.solve(tiles.Board(text), method="greedy", heuristic="manhattan", compiled=False)
    return found.length > _eight_puzzle()[tiles.Board(text)]


def _nearest_misleads(text):
    row = text.upper()
    coins = [at for at, cell in enumerate(row) if cell == "C"]
    routes = [[row.index("S"), *order] for order in itertools.permutations(coins)]

    def length(route):
        return sum(abs(a - b) for a, b in itertools.pairwise(route))

    def is_greedy(route):
        legs = ([abs(later - here) for later in route[at + 1 :]] for at, here in enumerate(route[:-1]))
        return all(choices[0] == min(choices) for choices in legs)

    return max(map(length, filter(is_greedy, routes))) > min(map(length, routes))


def _directed(edges):
    return Problem.from_edges(edges, start="S", goal="G", directed=True)


def _is_nearly_twice(answer):
    (edges, h), graph = answer, nx.DiGraph()
    graph.add_weighted_edges_from(edges)
    left = nx.shortest_path_length(graph, target="G", weight="weight")
    path = SOLUTIONS["weighted a-star"].answer()(_directed(edges), lambda state: h.get(state, 0), 2)
    is_admissible = all(0 <= value <= left.get(state, math.inf) for state, value in h.items())
    return is_admissible and nx.path_weight(graph, ["S", *path], "weight") >= 1.8 * left["S"]


def _wider_is_worse(answer):
    edges, h = answer
    paths = [SOLUTIONS["beam"].answer()(_directed(edges), lambda state: h.get(state, 0), width) for width in (1, 2)]
    return paths[0] is not None and (paths[1] is None or len(paths[1]) > len(paths[0]))


def _meets_badly(edges):
    costs = {frozenset(edge[:2]): edge[2] for edge in edges}
    return costs[frozenset("SG")] > costs[frozenset("SA")] + costs[frozenset("AG")]


def _must_go_left(level):
    problem = mario.problem(level)
    states = [problem.start]
    for state in states:
        states += {child for action, child, _ in problem.successors(state) if action not in "Ll"} - set(states)
    return not any(map(problem.is_goal, states)) and mario.solve(level).moves is not None


def _takes_two_deaths(game):
    """Its levels have no coins, so that is to need all of three lives."""
    return [mario.solve_game(mario.Game(game.stages, lives=lives)).plan is not None for lives in (2, 3)] == [
        False,
        True,
    ]


def _beats_greedy(knapsack):
    names = definitions(SOLUTIONS["greedy packing fails"].notebook)
    return names["greedy"](*knapsack) < names["every_set"](*knapsack)


def _order_matters(clauses):
    def holds(*literals):
        return all(set(clause) & set(literals) for clause in clauses)

    first = all(any(holds(x, y) for y in (2, -2)) for x in (1, -1))
    return first and not any(all(holds(x, y) for x in (1, -1)) for y in (2, -2))


def _is_a_detour(pair):
    problem = domains.romania(*pair).problem()
    cheapest, fewest = (SOLUTIONS[name].answer()(problem) for name in ("uniform-cost", "breadth-first"))
    return len(cheapest) > len(fewest)


def _is_a_bad_estimate(estimates):
    path = SOLUTIONS["a-star"].answer()(domains.romania().problem(), lambda town: estimates.get(town, 0))
    return path != ["Sibiu", "Rimnicu Vilcea", "Pitesti", "Bucharest"]


def _is_a_good_partition(groups):
    boards = tiles.random_boards(10_000, seed=7, shape=3)
    own, usual = (tiles.estimates(boards, h).mean() for h in (tiles.pattern_database(groups), "zpdb-4-4"))
    return own > usual - 1


def _do_the_same(pair):
    centre = tiles.Board.solved(10).after("UUUULLLL")
    first, second = (moves.upper() for moves in pair)
    return first[0] != second[0] and len(first) > 6 and centre.after(first) == centre.after(second)


def _is_tight(moves):
    after = tiles.Board("8 6 7/2 5 4/3 0 1").after(moves)
    return len(moves) == 10 and _eight_puzzle()[after] == 21


VALUES = {
    "admissible but inconsistent": _flickers,
    "an unsolvable board": _is_unsolvable,
    "beat the hint": lambda moves: len(moves) == 8 and tiles.Board("4 1 3/7 2 6/5 8 0").after(moves).is_solved,
    "a far board": lambda text: _eight_puzzle()[tiles.Board(text)] >= 25,
    "a cheaper detour": _is_a_detour,
    "one bad estimate": _is_a_bad_estimate,
    "greedy goes wrong": _misleads_greedy,
    "another good partition": _is_a_good_partition,
    "the nearest coin misleads": _nearest_misleads,
    "nearly twice": _is_nearly_twice,
    "wider is worse": _wider_is_worse,
    "a bad first meeting": _meets_badly,
    "going left": _must_go_left,
    "a necessary death": _takes_two_deaths,
    "greedy packing fails": _beats_greedy,
    "order matters": _order_matters,
    "walking distance wins": lambda text: tiles.estimate(text, "walking-distance") > tiles.estimate(text, "pdb-6-6-3"),
    "two ways round": _do_the_same,
    "a tight reference": _is_tight,
}
