"""Building a pattern database: breadth-first search backwards from the goal, a whole row at a time.

The frontier and the seen entries are bit sets, a bit for each order (see ranking.py). A row *pulls* the
next layer from the rows one move away. If the move keeps the order, that is an OR of two bit sets.
Otherwise each set bit goes through a fixed permutation of ranks. The work stays in cache, and threads
own different rows, so nothing is locked.

A move changes the checkerboard colour of one member's cell, so all of a row's depths have one parity.
Even layers read odd rows and write even ones, and one array holds both the frontier and the next layer.

A blank-aware value changes by exactly 1 at each move, and v - 1 differs from v + 1 in bit 1. So that table
stores only bit 1 (Clausecker and Reinefeld, 2019). A classic table keeps the least depth over the regions,
which can jump, and so stores whole bytes.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit, popcount, scratch, u64
from fewest.compiler.jit import Array, frozen, helper, kernel
from fewest.runtime.jobs import Job
from fewest.tiles.patterns.ranking import (
    HALF_ORDER_BITS,
    HALF_ORDER_MASK,
    HEAD_RANK,
    MAX_MEMBERS,
    TAIL_RANK,
    Rows,
    dark_cells,
    orders,
    reorder,
    rows_of,
    words_per_row,
)
from fewest.tiles.patterns.spec import UNREACHED, TableSpec
from fewest.tiles.puzzle import OFF_BOARD, Shape, neighbour_table

KEEPS_ORDER = 0
MAX_WORDS = words_per_row(MAX_MEMBERS)
SLICE_WORDS = 1 << 18  # of rows, in one call of the kernel


class RowGraph(NamedTuple):
    """The moves between rows."""

    first_row: Array  # [set]
    colour: Array  # [set] parity of the number of members on dark cells
    first_edge: Array  # [row]
    neighbour: Array  # [edge] the row at its other end
    shuffle: Array  # [edge] which permutation turns that row's ranks into this row's
    permutations: Array  # [shuffle, rank]


class Layers(NamedTuple):
    frontier: Array  # [row, word]
    seen: Array  # [row, word]
    live: Array  # [row] whether it has entries in the latest layer of its parity
    unseen: Array  # [row] how many entries are left


@helper
def _pull(graph: RowGraph, layers: Layers, row: int, reached: Array) -> bool:
    """Collect in `reached` the entries of this row that are one move from the frontier."""
    words, pulled = layers.seen.shape[1], False
    for edge in range(graph.first_edge[row], graph.first_edge[row + 1]):
        neighbour = graph.neighbour[edge]
        if not layers.live[neighbour]:
            continue
        if not pulled:
            for word in range(words):
                reached[word] = 0
            pulled = True
        source = layers.frontier[neighbour]
        if graph.shuffle[edge] == KEEPS_ORDER:
            for word in range(words):
                reached[word] |= source[word]
            continue
        new_rank = graph.permutations[graph.shuffle[edge]]
        for word in range(words):
            bits = source[word]
            while bits:
                rank = new_rank[u64(64 * word + lowest_bit(bits))]
                reached[rank >> 6] |= 1 << (rank & 63)
                bits &= bits - 1
    return pulled


@helper
def _keep_new(layers: Layers, row: int, reached: Array) -> int:
    """Make the entries not seen before this row's frontier, and count them."""
    frontier, seen, found = layers.frontier[row], layers.seen[row], 0
    for word in range(seen.size):
        new = reached[word] & ~seen[word]
        frontier[word] = new
        seen[word] |= new
        found += popcount(new)
    layers.unseen[row] -= found
    return found


@helper
def _record_bits(new: Array, depth: int, bits: Array) -> None:
    if depth & 2:
        for word in range(new.size):
            bits[word] |= new[word]


@helper
def _record_values(new: Array, depth: int, values: Array) -> None:
    for word in range(new.size):
        bits = new[word]
        while bits:
            rank = u64(64 * word + lowest_bit(bits))
            values[rank] = min(i64(values[rank]), depth)
            bits &= bits - 1


@kernel
def _grow_layer(graph: RowGraph, layers: Layers, sets: Array, depth: int, bits: Array, values: Array) -> int:
    """Find the entries at `depth` in the rows of these sets, and record them in `bits` or in `values`.

    `values` has a line for each set, or for each row.
    """
    reached = scratch(MAX_WORDS, np.int64)
    total = 0
    for number in sets:
        for row in range(i64(graph.first_row[number]), i64(graph.first_row[number + 1])):
            found = 0
            if layers.unseen[row] and _pull(graph, layers, row, reached):
                found = _keep_new(layers, row, reached)
            layers.live[row] = found > 0
            if found and bits.size:
                _record_bits(layers.frontier[row], depth, bits[row])
            elif found:
                _record_values(layers.frontier[row], depth, values[row if len(values) == len(layers.live) else number])
            total += found
    return total


def compile_builder() -> None:
    """Compile now, so that the compiler's time is not counted as a table's."""
    graph = row_graph((2, 2), 1)
    nothing = np.zeros(0, np.int64)
    _grow_layer(graph, _empty_layers(graph), nothing, 0, np.zeros((0, 0), np.int64), np.zeros((0, 0), np.uint8))


def build(spec: TableSpec, table: Array, job: Job, whole_values: bool = False) -> Array:
    """Fill `table`, which holds `spec.size` bytes; or with `whole_values`, `spec.entries` bytes."""
    members, rows = len(spec.homes), rows_of(spec.shape, len(spec.homes))
    with job.stage(f"Building {spec.title}", total=spec.rows * math.factorial(members)) as stage:
        graph = row_graph(spec.shape, members)
        layers = _empty_layers(graph)
        goal_set = int(np.searchsorted(rows.cells, spec.cells))
        goal_row = rows.first_row[goal_set] + rows.region[goal_set, spec.blank]
        layers.frontier[goal_row, 0] = layers.seen[goal_row, 0] = layers.live[goal_row] = 1
        layers.unseen[goal_row] -= 1

        bits: Array = np.zeros((0, 0), np.int64)
        values: Array = np.zeros((0, 0), np.uint8)
        if spec.blank_aware and not whole_values:
            bits = table.view(np.int64).reshape(layers.seen.shape)
        else:
            values = table.reshape(-1, math.factorial(members))
        _fill(table, UNREACHED if values.size else 0, job)
        if values.size:
            values[goal_row if spec.blank_aware else goal_set, 0] = 0

        def grow(depth: int, sets: Array) -> int:
            return _grow_layer(graph, layers, sets, depth, bits, values)

        for depth in itertools.count(1):
            sets = np.flatnonzero(graph.colour == (graph.colour[goal_set] + depth) % 2)
            slices = np.array_split(sets, 1 + layers.seen.size // SLICE_WORDS // 2)
            found = sum(job.map(functools.partial(grow, depth), slices))
            if not found:
                break
            stage.done += found
    return table


def _fill(table: Array, byte: int, job: Job) -> None:
    job.share(np.array_split(table, 1 + (table.size >> 24)), lambda part: part.fill(byte))


def _empty_layers(graph: RowGraph) -> Layers:
    rows, ranks = graph.first_edge.size - 1, graph.permutations.shape[1]
    frontier, seen = (np.zeros((rows, -(-ranks // 64)), np.int64) for _ in range(2))
    return Layers(frontier, seen, np.zeros(rows, np.bool_), np.full(rows, ranks, np.int32))


@functools.lru_cache(maxsize=4)
def row_graph(shape: Shape, members: int) -> RowGraph:
    rows = rows_of(shape, members)
    row, neighbour, places = _edges(shape, rows)
    by_row = np.argsort(row, kind="stable")
    first_edge = np.searchsorted(row[by_row], np.arange(rows.first_row[-1] + 1))

    used = np.union1d([KEEPS_ORDER], places)
    reordered = (reorder(orders()[: math.factorial(members)], *divmod(int(pair), MAX_MEMBERS)) for pair in used)
    permutations = np.stack([HEAD_RANK[o & HALF_ORDER_MASK] + TAIL_RANK[o >> HALF_ORDER_BITS] for o in reordered])
    shuffle = np.searchsorted(used, places[by_row]).astype(np.uint8)

    colour = np.bitwise_count(rows.cells & dark_cells(shape)) % 2
    return RowGraph(*map(frozen, (rows.first_row, colour, first_edge, neighbour[by_row], shuffle, permutations)))


def _edges(shape: Shape, rows: Rows) -> tuple[Array, Array, Array]:
    """Each move as a row, its neighbour, and the member's places there and here, packed as 8 x there + here."""
    edges = []
    for blank, adjacent in enumerate(neighbour_table(shape).tolist()):
        for cell in set(adjacent) - {OFF_BOARD}:
            swap = 1 << blank | 1 << cell
            here = np.flatnonzero(rows.cells & swap == 1 << cell)
            there = np.searchsorted(rows.cells, rows.cells[here] ^ swap)
            place_here = np.bitwise_count(rows.cells[here] & (1 << cell) - 1)
            place_there = np.bitwise_count(rows.cells[there] & (1 << blank) - 1)
            places = np.where(place_here == place_there, KEEPS_ORDER, MAX_MEMBERS * place_there + place_here)
            row = rows.first_row[here] + rows.region[here, blank]
            edges.append((row, rows.first_row[there] + rows.region[there, cell], places))
    row, neighbour, places = map(np.concatenate, zip(*edges, strict=True))
    return row, neighbour, places
