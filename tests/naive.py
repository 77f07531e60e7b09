"""Slow, obviously right twins of the fast code. Boards are flat tuples. Nothing here imports fewest."""

import functools
import itertools
import math
from collections import deque

STEPS = {"R": (0, 1), "D": (1, 0), "L": (0, -1), "U": (-1, 0)}


def successors(tiles, width):
    blank = tiles.index(0)
    for move, (down, right) in STEPS.items():
        row, column = blank // width + down, blank % width + right
        if 0 <= row < len(tiles) // width and 0 <= column < width:
            after = list(tiles)
            after[blank], after[row * width + column] = after[row * width + column], 0
            yield move, tuple(after)


def replay(tiles, width, moves):
    for move in moves:
        tiles = dict(successors(tiles, width))[move]
    return tiles


@functools.cache
def distances(goal, width):
    found, queue = {goal: 0}, deque([goal])
    while queue:
        tiles = queue.popleft()
        for _, after in successors(tiles, width):
            if after not in found:
                found[after] = found[tiles] + 1
                queue.append(after)
    return found


def misplaced(tiles, goal, width):
    return sum(tile != wanted for tile, wanted in zip(tiles, goal, strict=True) if tile)


def manhattan(tiles, goal, width):
    pairs = [(cell, goal.index(tile)) for cell, tile in enumerate(tiles) if tile]
    return sum(abs(a // width - b // width) + abs(a % width - b % width) for a, b in pairs)


def lines(tiles, width):
    return [tiles[i : i + width] for i in range(0, len(tiles), width)] + [tiles[i::width] for i in range(width)]


def linear_conflict(tiles, goal, width):
    total = manhattan(tiles, goal, width)
    for line, wanted in zip(lines(tiles, width), lines(goal, width), strict=True):
        places = [wanted.index(tile) for tile in line if tile and tile in wanted]
        subsets = (subset for size in range(len(places) + 1) for subset in itertools.combinations(places, size))
        total += 2 * (len(places) - max(len(subset) for subset in subsets if list(subset) == sorted(subset)))
    return total


def walking_distance(tiles, goal, width):
    height, total = len(tiles) // width, 0
    for axis in (slice(height), slice(height, None)):
        home = {tile: number for number, line in enumerate(lines(goal, width)[axis]) for tile in line} | {0: -1}
        here, there = (
            tuple(tuple(sorted(home[tile] for tile in line)) for line in lines(board, width)[axis])
            for board in (tiles, goal)
        )
        total += _walks(there)[here]
    return total


@functools.cache
def _walks(goal):
    found, queue = {goal: 0}, deque([goal])
    while queue:
        state = queue.popleft()
        blank = next(number for number, line in enumerate(state) if -1 in line)
        for other in {max(blank - 1, 0), min(blank + 1, len(state) - 1)} - {blank}:
            for place in range(len(state[other])):
                after = [list(line) for line in state]
                after[blank][0], after[other][place] = after[other][place], -1
                after = tuple(tuple(sorted(line)) for line in after)
                if after not in found:
                    found[after] = found[state] + 1
                    queue.append(after)
    return found


def _only(tiles, group):
    return tuple(tile if tile in group or tile == 0 else None for tile in tiles)


@functools.cache
def _pattern_costs(goal, width, group):
    """The fewest moves of the group's tiles, with the other tiles all alike and free to move."""
    costs, queue = {}, deque([(_only(goal, group), 0)])
    while queue:
        tiles, cost = queue.popleft()
        if tiles not in costs:
            costs[tiles] = cost
            for _, after in successors(tiles, width):
                if after[tiles.index(0)] is None:
                    queue.appendleft((after, cost))
                else:
                    queue.append((after, cost + 1))
    return costs


def pattern_sum(tiles, goal, width, groups, blank_aware):
    total = 0
    for group in groups:
        costs, pattern = _pattern_costs(goal, width, tuple(group)), _only(tiles, group)
        blanks = [tiles.index(0)] if blank_aware else [cell for cell, tile in enumerate(pattern) if not tile]
        placed = (tuple(0 if cell == blank else tile or None for cell, tile in enumerate(pattern)) for blank in blanks)
        total += min(costs[state] for state in placed if state in costs)
    return total


def mirrored(tiles, goal, mirror):
    """The board with each tile on the image of its cell, and renamed after the image of its home."""
    image = [0] * len(tiles)
    for cell, tile in enumerate(tiles):
        image[mirror[cell]] = goal[mirror[goal.index(tile)]]
    return tuple(image)


class _Stop(Exception):
    pass


def ida_star(start, goal, width, heuristic, redundant=(), mirror=None, orders_first_moves=False, node_limit=math.inf):
    """The moves, and each iteration's bound, expanded and generated.

    It never moves back, nor completes a `redundant` string. Given a `mirror`, a board that is its own image skips each
    move whose image comes earlier.
    """
    redundant = ("RL", "LR", "UD", "DU", *redundant)

    def children(tiles, path):
        every = dict(successors(tiles, width))
        for move, after in every.items():
            if mirror and mirrored(tiles, goal, mirror) == tiles:
                [image] = [other for other in every if every[other] == mirrored(after, goal, mirror)]
                if "RDLU".index(image) < "RDLU".index(move):
                    continue
            if not (path + move).endswith(redundant):
                yield move, after

    def search(tiles, path, counts):
        counts[1] += 1
        if sum(expanded for _, expanded, _ in iterations) == node_limit:
            raise _Stop
        for move, after in children(tiles, path) if path else first_moves:
            counts[2] += 1
            h, first = heuristic(after, goal, width), (path + move)[0]
            if len(path) + 1 + h > counts[0]:
                cut.append(len(path) + 1 + h)
            elif after == goal:
                raise _Stop(path + move)
            else:
                closest[first] = min(closest[first], h)
                search(after, path + move, counts)

    iterations, first_moves, cut = [], list(children(start, "")), [heuristic(start, goal, width)]
    parity = sum(divmod(start.index(0), width) + divmod(goal.index(0), width))
    try:
        while True:
            iterations.append([min(cut) + (min(cut) + parity) % 2, 0, 0])
            cut, closest = [], dict.fromkeys(STEPS, math.inf)
            search(start, "", iterations[-1])
            if orders_first_moves:
                first_moves.sort(key=lambda child: closest[child[0]])
    except _Stop as stop:
        return next(iter(stop.args), None), [tuple(counts) for counts in iterations]


def shortest_route(matrix, start, end):
    """Over every order of the points. None is a free end, and the same point at both ends a round trip."""
    lengths = [math.inf]
    for order in itertools.permutations(range(len(matrix))):
        stops = order + order[:1] if start == end is not None and len(order) > 1 else order
        if start in (None, stops[0]) and end in (None, stops[-1]):
            lengths.append(sum(matrix[here][there] for here, there in itertools.pairwise(stops)))
    return min(lengths)


def _open_neighbours(grid, cell):
    for down, right in STEPS.values():
        row, column = cell[0] + down, cell[1] + right
        if 0 <= row < len(grid) and 0 <= column < len(grid[0]) and grid[row][column] != 1:
            yield row, column


def maze_steps(grid, start, end):
    """Breadth-first over (cell, coins left). None is a free end. -1 if it cannot be done."""
    coins = frozenset((r, c) for r, row in enumerate(grid) for c, value in enumerate(row) if value == 2)
    steps = {(start, coins - {start}): 0}
    queue = deque(steps)
    while queue:
        cell, left = state = queue.popleft()
        if not left and end in (None, cell):
            return steps[state]
        for there in _open_neighbours(grid, cell):
            if (there, left - {there}) not in steps:
                steps[there, left - {there}] = steps[state] + 1
                queue.append((there, left - {there}))
    return -1


def maze_distances(grid, start):
    steps, queue = {start: 0}, deque([start])
    while queue:
        cell = queue.popleft()
        for there in _open_neighbours(grid, cell):
            if there not in steps:
                steps[there] = steps[cell] + 1
                queue.append(there)
    return [[steps.get((r, c), -1) for c in range(len(grid[0]))] for r in range(len(grid))]


def greatest_sum(partitions, goal, width):
    partitions = [[tuple(group) for group in groups] for groups in partitions]
    return lambda tiles: max(pattern_sum(tiles, goal, width, groups, True) for groups in partitions)


def half_of_a_search(root, width, ahead, behind, bound, limit, middle):
    """The nodes that one half of a search from both ends expands and generates, if it meets no solution."""
    expanded, generated, stack = 0, 0, [(root, None, 0)]
    while stack:
        tiles, parent, g = stack.pop()
        expanded += 1
        for _, child in successors(tiles, width):
            if child != parent or g == middle:
                generated += 1
                f = g + 1 + ahead(child)
                if f <= bound and (g + 1 > middle or f + g + 1 - behind(child) <= limit):
                    stack.append((child, tiles, g + 1))
    return expanded, generated
