"""The guide of a beam on a board: a learned cost for each tile, each pair of tiles, and each tile with the blank.

A cost depends on where the two stand and belong *relative to each other*. So one set of weights serves every size and
goal. Each axis of that is described by a small number, its *code*, and a *term* is a matrix of weights over the two
axes' codes.

A slide changes only the costs that involve its tile or the blank. The beam reads those changes from a table.
"""

import functools
import itertools
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, i64, no_vectors, seldom, u64
from fewest.compiler.jit import Array, frozen, helper, kernel, on_huge_pages
from fewest.tiles.puzzle import MAX_SIDE, OFF_BOARD, Puzzle

SCALE = 16  # Costs are whole sixteenths of a move.
MOST_FOR_PAIR, MOST_WITH_BLANK = 23, 17  # in each direction, so that a change fits a byte

FORMAT = 1

Weights = dict[str, Array]  # by term


def _clip(values: Array, most: int) -> Array:
    return np.clip(values, -most, most)


# What each term knows of one axis. `go` is the way that a tile has to go, `apart` is from it to the other one, `homes`
# is from its home to the other's, and `inward` is from its home to the blank's.
PAIR_TERMS = {
    "pair": lambda go, other, apart, homes: [_clip(go, 2), _clip(other, 2), _clip(apart, 3), _clip(homes, 2)],
    "rough pair": lambda go, other, apart, homes: [_clip(go, 1), _clip(other, 1), _clip(apart, 1), _clip(homes, 1)],
    "neighbours": lambda go, other, apart, homes: [_clip(apart, 3), _clip(homes, 2)],
}
BLANK_TERMS = {
    "blank": lambda go, apart: [_clip(go, 2), _clip(apart, 3)],
    "far blank": lambda go, apart: [_clip(go, 1), _clip(apart, 6)],
}
TILE_TERMS = {
    "tile": lambda go, inward, edge: [go],
    "home": lambda go, inward, edge: [_clip(go, 2), _clip(inward, 6)],
    "edge": lambda go, inward, edge: [_clip(go, 2), edge, _clip(inward, 1)],
}
SPAN = np.arange(1 - MAX_SIDE, MAX_SIDE)


class Family(NamedTuple):
    """Terms that look at the same things. A *kind* is one way for all of them to see an axis."""

    kinds: Array  # over the things looked at
    codes: dict[str, Array]  # [kind] for each term
    counts: Array  # [kind, kind] whether such a case has a cost at all


def _family(terms: dict[str, Any], things: list[Array]) -> tuple[Array, dict[str, Array], Array]:
    codes = {}
    for name, describe in terms.items():
        seen, flipped = (np.stack(describe(*(sign * thing.ravel() for thing in things)), axis=1) for sign in (1, -1))
        digits = 100 ** np.arange(seen.shape[1])  # An axis that is flipped costs the same.
        codes[name] = np.unique(np.maximum(seen @ digits, flipped @ digits), return_inverse=True)[1]
    _, first, kinds = np.unique(sum(code * 1000**n for n, code in enumerate(codes.values())), True, True)
    return kinds.reshape(things[0].shape), {name: code[first] for name, code in codes.items()}, first


@functools.cache
def families() -> dict[str, Family]:
    go, other, apart = np.meshgrid(SPAN, SPAN, SPAN, indexing="ij")
    kinds, codes, first = _family(PAIR_TERMS, [go, other, apart, apart + other - go])
    apart, homes = abs(apart.ravel()[first]), abs((apart + other - go).ravel()[first])
    # Tiles that are far apart, and belong far apart, do not get in each other's way unless they share a line.
    counts = np.outer(apart <= 2, apart <= 2) | np.outer(homes <= 1, homes <= 1) | (apart == 0) | (apart == 0)[:, None]
    found = {"pair": Family(kinds, codes, counts)}
    for name, terms, spans in (("blank", BLANK_TERMS, [SPAN] * 2), ("tile", TILE_TERMS, [SPAN, SPAN, [-1, 0, 1]])):
        kinds, codes, first = _family(terms, list(np.meshgrid(*spans, indexing="ij")))
        found[name] = Family(kinds, codes, np.ones((first.size,) * 2, bool))
    return found


@functools.cache
def shipped() -> Weights:
    """`fewest tables train-guide` made this file."""
    with resources.files("fewest.tiles").joinpath("data/guide.npz").open("rb") as file, np.load(file) as arrays:
        return {term: arrays[term].astype(float) for term in (*PAIR_TERMS, *BLANK_TERMS, *TILE_TERMS)}


class Model(NamedTuple):
    """For one puzzle: how a board gives kinds, and each family's costs over [kind of rows, kind of columns]."""

    line: Array  # [axis, cell]
    home: Array  # [axis, tile]
    tile_kinds: Array  # [axis, cell, tile]
    pair_kinds: Array  # [go, other's go, apart]
    blank_kinds: Array  # [go, apart]
    pair: Array
    blank: Array
    tile: Array


def model_for(puzzle: Puzzle, weights: Weights) -> Model:
    line, costs = np.array(np.divmod(np.arange(puzzle.size), puzzle.columns)), {}
    for name, family in families().items():
        total = sum(weights[term][np.ix_(code, code)] for term, code in family.codes.items()) * family.counts
        most = {"pair": MOST_FOR_PAIR, "blank": MOST_WITH_BLANK}.get(name, 1 << 20)
        costs[name] = _clip(np.rint(SCALE * total), most).astype(np.int32)
    home, last = line[:, puzzle.home], np.array(puzzle.shape)[:, None] - 1
    edge, middle = (home == last).astype(int) - (home == 0), MAX_SIDE - 1
    go, inward = home[:, None, :] - line[:, :, None], home[:, :1] - home
    tile_kinds = families()["tile"].kinds[go + middle, inward[:, None] + middle, edge[:, None] + 1]
    arrays = line, home, tile_kinds, families()["pair"].kinds, families()["blank"].kinds, *costs.values()
    return Model(*(frozen(np.ascontiguousarray(array)) for array in arrays))


@helper
def pair_kind(model: Model, axis: int, cell: int, tile: int, other_cell: int, other: int) -> int:
    here, there = model.line[axis, u64(cell)], model.line[axis, u64(other_cell)]
    go, other_go = model.home[axis, u64(tile)] - here, model.home[axis, u64(other)] - there
    return u64(model.pair_kinds[u64(go + MAX_SIDE - 1), u64(other_go + MAX_SIDE - 1), u64(there - here + MAX_SIDE - 1)])


@helper
def blank_kind(model: Model, axis: int, cell: int, tile: int, blank: int) -> int:
    here = model.line[axis, u64(cell)]
    go, apart = model.home[axis, u64(tile)] - here, model.line[axis, u64(blank)] - here
    return u64(model.blank_kinds[u64(go + MAX_SIDE - 1), u64(apart + MAX_SIDE - 1)])


@helper
def pair_entry(model: Model, cell: int, tile: int, other_cell: int, other: int) -> tuple[int, int]:
    return pair_kind(model, 0, cell, tile, other_cell, other), pair_kind(model, 1, cell, tile, other_cell, other)


@helper
def blank_entry(model: Model, cell: int, tile: int, blank: int) -> tuple[int, int]:
    return blank_kind(model, 0, cell, tile, blank), blank_kind(model, 1, cell, tile, blank)


@helper
def _both_ways(model: Model, cell: int, tile: int, other_cell: int, other: int) -> int:
    there, back = pair_entry(model, cell, tile, other_cell, other), pair_entry(model, other_cell, other, cell, tile)
    return i64(model.pair[there]) + i64(model.pair[back])


@helper
def _with_blank(model: Model, cell: int, tile: int, blank: int) -> int:
    return i64(model.blank[blank_entry(model, cell, tile, blank)])


@kernel
def _costs_beside(model: Model, cell: int, costs: Array) -> None:
    """[tile, other cell, other tile] for each tile on this cell, with tile 0 as the blank."""
    size = len(costs)
    for tile in range(size):
        for other_cell in range(size):
            for other in range(1, size):
                if tile:
                    cost = _both_ways(model, cell, tile, other_cell, other)
                else:
                    cost = _with_blank(model, other_cell, other, cell)
                costs[tile, other_cell, other] = cost


class Changes(NamedTuple):
    """What a slide adds to a board's cost, if the blank goes right or down. The way back takes as much away."""

    edge: Array  # [blank, move] the pair of cells
    own: Array  # [edge, tile] for the tile and the blank themselves
    beside: (
        Array  # [edge, tile, cell, other tile] for the tile that stands on each other cell; or empty, to save memory
    )
    model: Model


def table_bytes(puzzle: Puzzle) -> int:
    return (2 * puzzle.size - puzzle.rows - puzzle.columns) * puzzle.size**3


def changes_for(puzzle: Puzzle, model: Model, has_table: bool) -> Changes:
    """Without the table, a change takes about ten times as long to work out."""
    size, neighbours = puzzle.size, puzzle.neighbours.tolist()
    edges = [
        (blank, move) for blank, move in itertools.product(range(size), (0, 1)) if neighbours[blank][move] != OFF_BOARD
    ]
    edge, own = np.zeros((size, 4), np.int64), np.zeros((len(edges), size), np.int32)
    depth = size if has_table else 0
    beside = on_huge_pages(len(edges) * depth**3, np.int8).reshape(len(edges), depth, depth, depth)
    alone = model.tile[model.tile_kinds[0], model.tile_kinds[1]]  # [cell, tile]

    @functools.lru_cache(maxsize=2 * MAX_SIDE)
    def costs_on(cell: int) -> Array:
        _costs_beside(model, cell, costs := np.zeros((size,) * 3, np.int8))
        return costs

    for number, (blank, move) in enumerate(edges):
        cell = neighbours[blank][move]
        edge[blank, move] = edge[cell, move ^ 2] = number
        own[number] = (
            alone[blank] - alone[cell] + _own_with_blank(model, blank, cell) - _own_with_blank(model, cell, blank)
        )
        if has_table:
            before, after = costs_on(cell), costs_on(blank)
            np.subtract(after, before, out=beside[number])
            beside[number] += before[0] - after[0]
            beside[number, :, [blank, cell]] = 0
    return Changes(frozen(edge), frozen(own), frozen(beside), model)


def _own_with_blank(model: Model, cell: int, blank: int) -> Array:
    """For each tile, if it were on this cell."""
    go, apart = model.home - model.line[:, [cell]], model.line[:, [blank]] - model.line[:, [cell]]
    rows, columns = model.blank_kinds[go + MAX_SIDE - 1, apart + MAX_SIDE - 1]
    return np.asarray(model.blank[rows, columns])


@helper
def change(changes: Changes, tiles: Array, size: int, blank: int, move: int, source: int) -> int:
    """What it adds to the board's cost if the blank makes this move, to the cell `source`."""
    edge, tile, sign = changes.edge[blank, move], i64(tiles[source]), 1 if move < 2 else -1
    own = i64(changes.own[u64(edge), u64(tile)])
    if seldom(not changes.beside.size):
        return sign * own + _change_beside(changes.model, tiles, size, i64(blank), i64(source))
    row, total = at(changes.beside, (edge * size + tile) * size * size), own
    for cell in range(size):
        no_vectors()
        total += row[cell * size + i64(tiles[cell])]
    return sign * total


@helper
def _change_beside(model: Model, tiles: Array, size: int, blank: int, source: int) -> int:
    tile, total = i64(tiles[source]), 0
    for cell in range(size):
        if cell not in (blank, source):
            other = i64(tiles[cell])
            total += _both_ways(model, blank, tile, cell, other) - _both_ways(model, source, tile, cell, other)
            total += _with_blank(model, cell, other, source) - _with_blank(model, cell, other, blank)
    return total
