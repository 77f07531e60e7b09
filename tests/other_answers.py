"""Right answers to the exercises, in other styles than the model answers. WASTEFUL ones earn a remark."""

import bisect
import functools
import heapq
import itertools
import math
import queue
import statistics
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from fewest import mario, tiles

RIGHT, WASTEFUL = defaultdict(list), defaultdict(list)


def answers(name, among=RIGHT):
    def register(function):
        among[name].append(function)
        return function

    return register


# Searches


def actions_to(state, came_from):
    actions = []
    while came_from[state] is not None:
        state, action = came_from[state]
        actions.insert(0, action)
    return actions


def with_two_dicts(problem, priority):
    """As Red Blob Games teaches it: a parent and a cost for each state, and no test for a stale entry."""
    frontier, ticket = queue.PriorityQueue(), itertools.count()
    frontier.put((0, next(ticket), problem.start))
    came_from, cost_so_far = {problem.start: None}, {problem.start: 0}
    while not frontier.empty():
        here = frontier.get()[-1]
        if problem.is_goal(here):
            return actions_to(here, came_from)
        for action, there, cost in problem.successors(here):
            total = cost_so_far[here] + cost
            if there not in cost_so_far or total < cost_so_far[there]:
                came_from[there], cost_so_far[there] = (here, action), total
                frontier.put((priority(total, there), next(ticket), there))
    return None


@dataclass(order=True)
class Node:
    rank: object
    state: object = field(compare=False)
    g: float = field(default=0, compare=False)
    actions: tuple = field(default=(), compare=False)


def with_nodes(problem, priority):
    """As Russell and Norvig teach it: nodes, and a table of the best node that has reached each state."""
    frontier = [Node(priority(0, problem.start), problem.start)]
    reached = {problem.start: frontier[0]}
    while frontier:
        node = heapq.heappop(frontier)
        if problem.is_goal(node.state):
            return list(node.actions)
        for action in problem.actions(node.state):
            state, cost = problem.child(node.state, action)
            child = Node(priority(node.g + cost, state), state, node.g + cost, (*node.actions, action))
            if state not in reached or child.g < reached[state].g:
                reached[state] = child
                heapq.heappush(frontier, child)
    return None


def with_an_open_set(problem, priority):
    g, came_from, waiting = defaultdict(lambda: math.inf, {problem.start: 0}), {problem.start: None}, [problem.start]
    while waiting:
        waiting.remove(here := min(reversed(waiting), key=lambda state: priority(g[state], state)))
        if problem.is_goal(here):
            return actions_to(here, came_from)
        for action, there, cost in problem.successors(here):
            if g[here] + cost < g[there]:
                g[there], came_from[there] = g[here] + cost, (here, action)
                if there not in waiting:
                    waiting.append(there)
    return None


def pushing_every_child(problem, priority):
    frontier, closed = [Node(priority(0, problem.start), problem.start)], {}
    while frontier:
        node = heapq.heappop(frontier)
        if problem.is_goal(node.state):
            return node.actions
        if node.g < closed.get(node.state, math.inf):
            closed[node.state] = node.g
            for action, state, cost in problem.successors(node.state):
                g = node.g + cost
                heapq.heappush(frontier, Node(priority(g, state), state, g, (*node.actions, action)))
    return None


def register_best_first(search, among):
    among["uniform-cost"].append(lambda problem: search(problem, lambda g, state: g))
    among["a-star"].append(lambda problem, h: search(problem, lambda g, state: g + h(state)))
    among["ties"].append(lambda problem, h: search(problem, lambda g, state: (g + h(state), -g)))
    among["weighted a-star"].append(lambda problem, h, w: search(problem, lambda g, state: g / w + h(state)))


register_best_first(with_two_dicts, WASTEFUL)
register_best_first(with_nodes, WASTEFUL)
register_best_first(with_an_open_set, RIGHT)
register_best_first(pushing_every_child, RIGHT)


@answers("a-star")
def with_pathmax(problem, h):
    frontier, best = [Node(h(problem.start), problem.start)], {problem.start: 0}
    while frontier:
        node = heapq.heappop(frontier)
        if problem.is_goal(node.state):
            return node.actions
        for action, state, cost in problem.successors(node.state) if node.g == best[node.state] else ():
            if (g := node.g + cost) < best.get(state, math.inf):
                best[state] = g
                heapq.heappush(frontier, Node(max(node.rank, g + h(state)), state, g, (*node.actions, action)))
    return None


@answers("uniform-cost", WASTEFUL)
def to_every_state(problem):
    frontier, paths = [Node(0, problem.start)], {}
    while frontier:
        if (node := heapq.heappop(frontier)).state not in paths:
            paths[node.state] = node.actions
            for action, state, cost in problem.successors(node.state):
                heapq.heappush(frontier, Node(node.rank + cost, state, 0, (*node.actions, action)))
    return next((actions for state, actions in paths.items() if problem.is_goal(state)), None)


@answers("depth-first")
def recursively(problem):
    seen = set()

    def visit(state):
        seen.add(state)
        if problem.is_goal(state):
            return []
        for action, child, _ in problem.successors(state):
            if child not in seen and (rest := visit(child)) is not None:
                return [action, *rest]
        return None

    return visit(problem.start)


def marking_when_taken(problem, end):
    frontier, done = [(problem.start, [])], set()
    while frontier:
        state, actions = frontier.pop(end)
        if problem.is_goal(state):
            return actions
        if state not in done:
            done.add(state)
            frontier += [(child, [*actions, action]) for action, child, _ in reversed(problem.successors(state))]
    return None


RIGHT["depth-first"].append(functools.partial(marking_when_taken, end=-1))
RIGHT["breadth-first"].append(functools.partial(marking_when_taken, end=0))


@answers("depth-first", WASTEFUL)
def barring_only_its_path(problem):
    stack = [([problem.start], [])]
    while stack:
        path, actions = stack.pop()
        if problem.is_goal(path[-1]):
            return actions
        stack += [([*path, s], [*actions, a]) for a, s, _ in problem.successors(path[-1]) if s not in path]
    return None


@answers("breadth-first")
def testing_early(problem):
    came_from, states = {problem.start: None}, [problem.start]
    if problem.is_goal(problem.start):
        return []
    for state in states:
        for action, child, _ in problem.successors(state):
            if child not in came_from:
                came_from[child] = state, action
                states.append(child)
                if problem.is_goal(child):
                    return actions_to(child, came_from)
    return None


@answers("layers")
def counting_depths(problem):
    depth, waiting = {problem.start: 0}, deque([problem.start])
    while waiting:
        for _, child, _ in problem.successors(state := waiting.popleft()):
            if child not in depth:
                depth[child] = depth[state] + 1
                waiting.append(child)
    return list(Counter(depth.values()).values())


@answers("layers")
def by_growing_balls(problem):
    sizes, ball = [0], {problem.start}
    while len(ball) > sizes[-1]:
        sizes.append(len(ball))
        ball = ball | {child for state in ball for _, child, _ in problem.successors(state)}
    return np.diff(sizes)


def deepening_by_a_stack(problem, h, price=lambda cost: cost, with_table=False, raised=min):
    bound = 0
    while True:
        stack, cut, table = [([problem.start], 0, [])], [], {}
        while stack:
            path, g, actions = stack.pop()
            if with_table and table.get(path[-1], math.inf) <= g:
                continue
            table[path[-1]] = g
            if g + h(path[-1]) > bound:
                cut.append(g + h(path[-1]))
            elif problem.is_goal(path[-1]):
                return actions
            else:
                edges = [edge for edge in problem.successors(path[-1]) if edge[1] not in path]
                stack += [([*path, child], g + price(cost), [*actions, action]) for action, child, cost in edges]
        if not cut:
            return None
        bound = raised(cut)


RIGHT["ida-star"] += [deepening_by_a_stack, functools.partial(deepening_by_a_stack, with_table=True)]
RIGHT["iterative deepening"].append(lambda problem: deepening_by_a_stack(problem, lambda state: 0, lambda cost: 1))


@answers("iterative deepening")
def counting_down(problem):
    def limited(state, left, above):
        if problem.is_goal(state):
            return []
        if left == 0:
            return "cutoff"
        outcome = None
        for action, child, _ in problem.successors(state):
            rest = None if child in above else limited(child, left - 1, above | {child})
            if isinstance(rest, list):
                return [action, *rest]
            outcome = outcome or rest
        return outcome

    outcomes = (limited(problem.start, limit, {problem.start}) for limit in itertools.count())
    return next(outcome for outcome in outcomes if outcome != "cutoff")


@answers("beam")
def with_lists(problem, h, width):
    came_from, layer = {problem.start: None}, [problem.start]
    while layer:
        if goals := [state for state in layer if problem.is_goal(state)]:
            return actions_to(goals[0], came_from)
        offers = {}
        for state in reversed(layer):
            for action, child, _ in problem.successors(state):
                offers.setdefault(child, (state, action))
        layer = heapq.nsmallest(width, [child for child in offers if child not in came_from], key=h)
        came_from |= {child: offers[child] for child in layer}
    return None


@answers("beam")
def stopping_at_a_child(problem, h, width):
    paths, layer = {problem.start: []}, [problem.start]
    while layer and not problem.is_goal(problem.start):
        offers = {}
        for state in layer:
            for action, child, _ in problem.successors(state):
                if problem.is_goal(child):
                    return [*paths[state], action]
                offers[child] = [*paths[state], action]
        layer = sorted(offers.keys() - paths.keys(), key=h, reverse=True)[-width:]
        paths |= {child: offers[child] for child in layer}
    return [] if layer else None


@answers("focal search")
def with_parents(problem, h, guide, weight):
    g, came_from, waiting = {problem.start: 0}, {problem.start: None}, {problem.start}
    while waiting:
        f = {state: g[state] + h(state) for state in waiting}
        focal = [state for state in waiting if f[state] <= weight * min(f.values())]
        waiting.remove(here := min(focal, key=lambda state: (guide(state), f[state])))
        if problem.is_goal(here):
            return actions_to(here, came_from)
        for action, there, cost in problem.successors(here):
            if there not in g or g[here] + cost < g[there]:
                g[there], came_from[there] = g[here] + cost, (here, action)
                waiting.add(there)
    return None


@answers("focal search")
def with_a_sorted_list(problem, h, guide, weight):
    nodes, best = [Node(h(problem.start), problem.start)], {problem.start: 0}
    while nodes := sorted(node for node in nodes if node.g == best[node.state]):
        focal = [at for at, node in enumerate(nodes) if node.rank <= weight * nodes[0].rank]
        node = nodes.pop(min(reversed(focal), key=lambda at: guide(nodes[at].state)))
        if problem.is_goal(node.state):
            return node.actions
        for action, child, cost in problem.successors(node.state):
            if (g := node.g + cost) < best.get(child, math.inf):
                best[child] = g
                nodes.append(Node(g + h(child), child, g, (*node.actions, action)))
    return None


def by_sets(start, goal, neighbours, smaller_first=False):
    (own, own_seen), (other, other_seen), moves = ({start}, {start}), ({goal}, {goal}), 0
    while own and other and not own & other:
        if not smaller_first or len(other) < len(own):
            own, own_seen, other, other_seen = other, other_seen, own, own_seen
        own = {child for state in own for child in neighbours(state)} - own_seen
        own_seen, moves = own_seen | own, moves + 1
    return moves if own & other else None


RIGHT["from both ends"] += [by_sets, functools.partial(by_sets, smaller_first=True)]


def mm_with_a_heap(start, goal, roads, h, ticket=None, adds_least_g=False):
    ends, ticket = (start, goal), ticket or itertools.count()
    g, best = ({start: 0}, {goal: 0}), 0 if start == goal else math.inf
    heap = sorted((h(ends[side], ends[1 - side]), next(ticket), side, 0, ends[side]) for side in (0, 1))
    while heap and heap[0][0] < best:
        least_g = [min((entry[3] for entry in heap if entry[2] == side), default=math.inf) for side in (0, 1)]
        if adds_least_g and sum(least_g) >= best:
            break
        _, _, side, far, here = heapq.heappop(heap)
        for there, cost in roads(here) if far == g[side][here] else ():
            if (total := far + cost) < g[side].get(there, math.inf):
                g[side][there], best = total, min(best, total + g[1 - side].get(there, math.inf))
                heapq.heappush(heap, (total + max(total, h(there, ends[1 - side])), next(ticket), side, total, there))
    return best if best < math.inf else None


RIGHT["mm"] += [mm_with_a_heap, functools.partial(mm_with_a_heap, adds_least_g=True)]
WASTEFUL["mm"].append(functools.partial(mm_with_a_heap, ticket=itertools.repeat(0)))

# Boards


@answers("slides")
def by_offsets(board, width):
    blank = board.index(0)
    steps = [-width, width, *([-1] if blank % width else []), *([1] if (blank + 1) % width else [])]
    for tile in (board[blank + step] for step in steps if 0 <= blank + step < len(board)):
        yield tuple({0: tile, tile: 0}.get(other, other) for other in board)


@answers("slides")
def by_the_library(board, width):
    return {after.tiles for after in tiles.Board(board, shape=(len(board) // width, width)).neighbours().values()}


@answers("inversions")
def by_insertion(board):
    earlier, count = [], 0
    for tile in filter(None, board):
        count += len(earlier) - bisect.bisect(earlier, tile)
        bisect.insort(earlier, tile)
    return count


@answers("solvability")
def by_swaps(board, width):
    cells, swaps = [(tile - 1) % len(board) for tile in board], 0
    for cell in range(len(cells)):
        while (home := cells[cell]) != cell:
            cells[cell], cells[home], swaps = cells[home], home, swaps + 1
    return (swaps + sum(divmod(len(board) - 1 - board.index(0), width))) % 2 == 0


def places(board, goal, width):
    return [(divmod(cell, width), divmod(list(goal).index(tile), width)) for cell, tile in enumerate(board) if tile]


@answers("stepping aside")
def by_patience(homes):
    piles = []
    for home in homes:
        at = bisect.bisect(piles, home)
        piles[at : at + 1] = [home]
    return len(homes) - len(piles)


@answers("stepping aside")
def by_keeping_or_not(homes, above=-1):
    if not homes:
        return 0
    kept = by_keeping_or_not(homes[1:], homes[0]) if homes[0] > above else math.inf
    return min(kept, 1 + by_keeping_or_not(homes[1:], above))


def conflicts(board, goal, width, count):
    lines, total = defaultdict(list), 0
    for (here, home), axis in itertools.product(places(board, goal, width), (0, 1)):
        total += abs(here[axis] - home[axis])
        if here[axis] == home[axis]:
            lines[axis, here[axis]].append(home[1 - axis])
    return total + 2 * sum(map(count, lines.values()))


def pattern_distances(group, goal, width, grey):
    """By Dijkstra's method, on whole boards with the other tiles painted over."""
    heap, table = [(0, tuple(tile if tile in (0, *group) else -1 for tile in goal))], {}
    while heap:
        moves, board = heapq.heappop(heap)
        if (pattern := tuple(map(board.index, (0, *group)))) not in table:
            table[pattern] = moves
            for cell, tile in enumerate(board):
                if math.dist(divmod(cell, width), divmod(pattern[0], width)) == 1:
                    after = list(board)
                    after[cell], after[pattern[0]] = 0, tile
                    heapq.heappush(heap, (moves + (1 if tile > 0 else grey), tuple(after)))
    return table


@answers("ranking")
def by_counting_those_before(pattern, cells):
    free, index = list(range(cells)), 0
    for cell in pattern:
        index += free.index(cell) * math.perm(len(free) - 1, len(pattern) - 1 - (cells - len(free)))
        free.remove(cell)
    return index


@answers("unranking")
def from_the_first_digit(index, count, cells):
    free, pattern = list(range(cells)), []
    for left in reversed(range(count)):
        digit, index = divmod(index, math.perm(len(free) - 1, left))
        pattern.append(free.pop(digit))
    return pattern


# Coins


@answers("steps from a cell")
def by_waves(rows, source):
    floor = {(y, x) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell != "#"}
    steps, wave, far = {}, {source}, 0
    while wave:
        steps, floor, far = steps | dict.fromkeys(wave, far), floor - wave, far + 1
        wave = {cell for cell in floor if any(math.dist(cell, other) == 1 for other in wave)}
    return steps


def by_bits(d):
    coins = len(d) - 2
    best = [{0: (0, [])}] + [{} for _ in range(2**coins - 1)]
    for taken, ends in enumerate(best):
        for (last, (steps, order)), coin in itertools.product(ends.items(), range(1, coins + 1)):
            if not taken >> coin - 1 & 1:
                row, offer = best[taken | 1 << coin - 1], (steps + d[last][coin], [*order, coin])
                row[coin] = min(row.get(coin, offer), offer)
    return min((steps + d[last][-1], order) for last, (steps, order) in best[-1].items())


def by_recursion(d):
    @functools.cache
    def onward(here, left):
        ways = [(d[here][coin] + (rest := onward(coin, left - {coin}))[0], (coin, *rest[1])) for coin in left]
        return min(ways, default=(d[here][-1], ()))

    return onward(0, frozenset(range(1, len(d) - 1)))


@answers("every order")
def with_arrays(d):
    routes = np.array([(0, *order, -1) for order in itertools.permutations(range(1, len(d) - 1))])
    return np.array(d)[routes[:, :-1], routes[:, 1:]].sum(axis=1).min()


# Mario


@answers("a tick")
def rule_by_rule(rows, state, dx, holds):
    def is_free(x, y):
        return x in range(len(rows[0])) and y >= 0 and (y >= len(rows) or rows[y][x] != "X")

    x, y, jump = state
    jump = 0 if not holds else jump if is_free(x, y + 1) else 5
    x += dx * is_free(x + dx, y)
    if jump > 1:
        return (x, y - 1, jump - 1) if is_free(x, y - 1) else (x, y, 0)
    return x, y + (jump == 0 and is_free(x, y + 1)), 0


@answers("the most wealth")
def round_by_round(nodes, edges, wealth):
    most = [wealth] + [-math.inf] * (nodes - 1)
    for turn in range(3 * nodes):
        for source, target, gain in edges:
            if most[source] + gain > max(99, most[target]):
                most[target] = most[source] + gain if turn < nodes else math.inf
    return most[-1] if most[-1] > 0 else None


@answers("a knapsack level")
def generously(items, capacity):
    scale = 1000 * sum(value for value, _ in items)
    return [[scale * weight, 100 * value] for value, weight in items], scale * capacity + scale // 2


@answers("a door")
def by_a_table(doors, tunnel, door):
    passed = {doors} if door in doors else set()
    return {"open": {doors, doors.union([door])}, "close": {doors.difference([door])}, "traverse": passed}[tunnel]


@answers("a true formula")
def by_simplifying(prefix, clauses):
    if not clauses or [] in clauses:
        return not clauses
    quantifier, x = prefix[0]
    rests = (
        [[other for other in clause if other != -true] for clause in clauses if true not in clause] for true in (x, -x)
    )
    return {"a": all, "e": any}[quantifier](by_simplifying(prefix[1:], rest) for rest in rests)


@answers("a network of doors")
def opening_all_it_can(wires, start, goal):
    states = [(start, frozenset())]
    for junction, doors in states:
        for _, tunnels, target in (wire for wire in wires if wire[0] == junction):
            after = set(doors)
            for tunnel, door in tunnels:
                if tunnel == "traverse" and door not in after:
                    break
                after.discard(door) if tunnel == "close" else after.add(door)
            else:
                states += [] if (target, after) in states else [(target, frozenset(after))]
    return goal in dict(states)


@answers("water jugs")
def by_totals(state):
    total = sum(state)
    ways = {(3, state[1]), (0, state[1]), (state[0], 5), (state[0], 0)}
    return (ways | {(total - min(total, 5), min(total, 5)), (min(total, 3), total - min(total, 3))}) - {state}


def choice_by_sorting(nodes, weight):
    return next(name for f, _, name in sorted(nodes, key=lambda n: n[1::-1]) if f <= weight * min(n[0] for n in nodes))


WASTEFUL["the focal choice"].append(
    lambda nodes, w: min((g, name) for f, g, name in nodes if f <= w * min(nodes)[0])[1]
)
TOLL = mario.Level(["-" * 31, "X" * 31], start=(0, 0), checkpoint=(15, 0), timer=20)
SHORT_ONES = {
    "inversions": [lambda board: np.triu(np.greater.outer(*[[tile for tile in board if tile]] * 2)).sum()],
    "solvability": [lambda b, width: not (by_insertion(b) + (width - 1) * ((len(b) - 1 - b.index(0)) // width)) % 2],
    "an unsolvable board": ["2 1 3/4 5 6/7 8 0", (3, 2, 1, 4, 5, 6, 7, 8, 0), tiles.Board("1 2 3/4 0 6/7 8 5")],
    "beat the hint": ["L L U U R D D R", "lluurddr"],
    "one wrong move": [2.0, np.int64(2)],
    "a far board": ["8 7 6/5 4 3/2 1 0", [[6, 4, 7], [8, 5, 0], [3, 2, 1]]],
    "four litres": [6.0, np.int64(6)],
    "a cheaper detour": [["Oradea", "Bucharest"], ("Bucharest", "Zerind")],
    "the diameter of 2x4": [36.0, np.int64(36)],
    "a-star by hand": ["SBABC", "S, B, A, B, C", tuple("SBABC")],
    "one bad estimate": [{"Rimnicu Vilcea": 1000}, {"Sibiu": 1e6}],
    "must be expanded": [
        lambda g, h, optimum: [state for state, far in g.items() if optimum - far > h[state]],
        lambda g, h, optimum: filter(lambda state: h[state] + g[state] < optimum, h),
    ],
    "greedy goes wrong": ["6 4 7/8 5 0/3 2 1", tiles.Board("8 7 6/5 4 3/2 1 0")],
    "manhattan": [
        lambda *given: sum(abs(a - c) + abs(b - d) for (a, b), (c, d) in places(*given)),
        lambda *given: np.abs(np.diff(places(*given), axis=1)).sum(dtype=float),
    ],
    "linear conflict": [functools.partial(conflicts, count=count) for count in (by_patience, by_keeping_or_not)],
    "gap": [
        lambda stack: (abs(np.diff(stack, append=len(stack))) != 1).sum(),
        lambda stack: len(
            [1 for a, b in zip(stack, (*stack[1:], max(stack) + 1), strict=True) if b - a not in (1, -1)]
        ),
    ],
    "rows and columns": [
        lambda *given: sum((a != c) + (b != d) for (a, b), (c, d) in places(*given)),
        lambda *given: np.count_nonzero(np.diff(places(*given), axis=1)),
    ],
    "admissible but inconsistent": [lambda board, goal, width: 2 if board[0] == 0 else 0],
    "bounds by hand": [(4, 6, 7, 8), np.array([4.0, 6, 7, 8])],
    "iterations": [lambda low, high: len(range(low, high + 1, 2)), lambda low, high: 1 + (high - low) / 2],
    "the price of repeating": [
        lambda b, d: sum((d + 1 - i) * b**i for i in range(d + 1)) / sum(b**i for i in range(d + 1)),
        lambda b, d: Fraction(d + 2, 2) if b == 1 else b / (b - 1) - (d + 1) / (b ** (d + 1) - 1),
    ],
    "a pattern table": [functools.partial(pattern_distances, grey=1)],
    "an additive table": [functools.partial(pattern_distances, grey=0)],
    "adding tables": [lambda board, tables: np.sum([tables[g][tuple(map(board.index, (0, *g)))] for g in tables])],
    "entries": [math.perm, lambda cells, pieces: math.factorial(cells) / math.factorial(cells - pieces)],
    "another good partition": [((5, 3, 2, 1), (8, 7, 6, 4))],
    "held-karp": [lambda d: by_bits(d)[0], lambda d: by_recursion(d)[0]],
    "the best order": [lambda d: by_bits(d)[1], lambda d: by_recursion(d)[1]],
    "an entry by hand": [13.0],
    "the crossover": [np.int64(8)],
    "the nearest coin misleads": ["C......CS.C", ["C.SC....C", "#########"]],
    "the least possible": [lambda length, w: -(-length // w), lambda length, w: np.ceil(length / w)],
    "nearly twice": [([["S", "X", 0.5], ["X", "G", 99.5], ["S", "G", 190]], {"X": 99.5, "S": 100})],
    "wider is worse": [(["SA", "AC", "CG", "SB", "BD", "BE"], {"S": 7, "A": 1, "B": 2, "C": 5, "D": 3, "E": 4})],
    "mm's priority": [lambda g, h: g + max(g, h), lambda g, h: g + h if h > g else 2.0 * g],
    "two trees": [lambda b, n: sum(b**depth * (1 + (2 * depth <= n)) for depth in range(math.ceil(n / 2) + 1))],
    "a bad first meeting": [[("A", "S", 3), ("G", "A", 3), ("S", "G", 6.5)]],
    "a line": [lambda xs, ys: np.polyfit(xs, ys, 1), statistics.linear_regression],
    "a nudge": [lambda w, x, far, rate: np.array(w) + rate * (far - np.dot(w, x)) * np.array(x)],
    "the focal choice": [choice_by_sorting],
    "the worst factor": [lambda guesses, distances: np.divide(guesses, distances).max(initial=1)],
    "forgetting": [
        lambda camera, x, taken: (c := x - 8 if x > camera + 8 else camera, {t for t in taken if t[0] >= c})
    ],
    "going left": [mario.Level(["-------", "--XXX--", "----X--", "XXXXXXX"], start=(3, 2))],
    "a necessary death": [mario.Game([(TOLL, 2)]), mario.Game([TOLL, TOLL], lives=9)],
    "greedy packing fails": [[[[3, 2], [5, 5]], 5]],
    "order matters": [[(1, -2), (-1, 2)]],
    "a fair mean": [lambda runs: runs.seconds.sum() / len(runs), lambda runs: statistics.mean(runs["seconds"])],
    "its own mirror": [-1, 5.0],
    "two ways round": [["uldrulu", "L U R D L U U"]],
    "reads in flight": [lambda *factors: math.prod(factors)],
    "the last iteration": [lambda result: 1 - sum(step.expanded for step in result.iterations[:-1]) / result.expanded],
    "the next iteration": [
        lambda sizes: round(sizes[-1] * (sizes[-1] / sizes[-2])),
        lambda sizes: sizes[-1] * (sizes[-1] / sizes[0]) ** (1 / (len(sizes) - 1)),
    ],
    "the least weight": [lambda result: Fraction(len(result.moves), result.lower_bound)],
    "the best bounds": [lambda near: [(np.array(near) @ [1, -1]).max(), np.sum(near, axis=1).min()]],
    "a tight reference": ["U R U L D L U R D R"],
    "walking distance wins": ["13 10 4 11/8 1 15 9/12 14 6 5/7 2 0 3"],
}
for name, some in SHORT_ONES.items():
    RIGHT[name] += some
