"""What is derived from a permutation puzzle's moves, against breadth-first search."""

import itertools
import math
import random

import numpy as np
import pytest

from fewest import InputError, TooLargeError, domains, heuristics, search, tiles
from fewest.domains import cube_geometry
from fewest.domains.derived import builder, growing
from fewest.domains.derived.chain import as_bytes
from fewest.domains.derived.structure import homes_in, structure_of
from fewest.domains.derived.symmetries import symmetries
from fewest.heuristics.databases import recent_tables
from fewest.runtime import store

SEEDS = range(24)


def random_moves(seed):
    """Of a small puzzle with one or two orbits of pieces that may twist. Many have a symmetry, or can be undone."""
    rng = random.Random(seed)
    orbits = rng.choice([[(6, 1)], [(4, 2)], [(3, 3)], [(3, 2), (3, 1)], [(4, 1), (4, 1)], [(2, 3), (3, 1), (1, 1)]])

    def draw():
        move = []
        for pieces, sides in orbits:
            first = len(move)
            for piece in rng.sample(range(pieces), pieces):
                twist = rng.randrange(sides)
                move += [first + piece * sides + (side + twist) % sides for side in range(sides)]
        return np.array(move)

    moves, turn = [draw() for _ in range(1 if seed % 4 else 2)], draw()
    for move in moves if seed % 4 else []:
        image = turn[move[np.argsort(turn)]]
        moves += [] if any((image == known).all() for known in moves) else [image]
    moves += [np.argsort(move) for move in moves if seed % 3]
    return list(dict.fromkeys(tuple(move.tolist()) for move in moves))


def distances(moves, goal):
    """To the goal, from every state that has a way there."""
    found, queue = {goal: 0}, [goal]
    for state in queue:
        for move in moves:
            before = tuple(state[move.index(place)] for place in range(len(goal)))
            if before not in found:
                found[before] = found[state] + 1
                queue.append(before)
    return found


def puzzle_of(seed):
    moves = random_moves(seed)
    goal = tuple(random.Random(seed).sample(range(len(moves[0])), len(moves[0])))
    return moves, goal, distances(moves, goal)


@pytest.fixture
def in_python(monkeypatch):
    monkeypatch.setattr(builder, "call_soonest", lambda kernel, budget, *arguments: kernel.py_func(*arguments))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_chain_holds_just_what_the_moves_reach(seed):
    moves, goal, known = puzzle_of(seed)
    chain, rng = structure_of(tuple(moves)).chain(), random.Random(seed)
    assert chain.size() == len(known)
    members = {tuple(map(goal.index, state)) for state in known}
    assert all(chain.has(as_bytes(member)) for member in members)
    assert tuple(chain.random_member(rng)[: len(goal)]) in members
    for _ in range(20):
        start = list(rng.choice(list(known)))
        a, b = rng.sample(range(len(goal)), 2)
        start[a], start[b] = start[b], start[a]
        assert bool(domains.permutations(start, goal, moves).why_unsolvable()) == (tuple(start) not in known)


@pytest.mark.parametrize("seed", SEEDS)
def test_where_one_mate_is_tells_where_the_other_is(seed):
    moves, goal, known = puzzle_of(seed)
    structure = structure_of(tuple(moves))
    for a, b in itertools.permutations(range(len(goal)), 2):
        pairs = {(state.index(goal[a]), state.index(goal[b])) for state in known}
        go_together = 1 < len(pairs) == len({first for first, _ in pairs}) == len({second for _, second in pairs})
        assert go_together == (b in structure.mates[a])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_symmetry_keeps_every_distance(seed):
    moves = random_moves(seed)
    known = distances(moves, tuple(range(len(moves[0]))))
    for places in symmetries(structure_of(tuple(moves)), (1,) * len(moves)):
        seen = places[np.array(list(known))[:, np.argsort(places)]]
        assert [known[tuple(state)] for state in seen.tolist()] == list(known.values())


def test_symmetries_are_found_and_heed_costs():
    moves, costs = domains.cube("", size=3).domain.definition
    assert len(symmetries(structure_of(moves), costs)) == 48
    assert len(symmetries(structure_of(moves), (2, *costs[1:]))) == 4  # Only the turns about U keep U.
    assert sum(len(symmetries(structure_of(m), (1,) * len(m))) > 1 for m in map(tuple, map(random_moves, SEEDS))) > 12


def assert_tables_are_exact(seed):
    moves, goal, known = puzzle_of(seed)
    group = random.Random(seed).sample(goal, 1 + seed % len(goal))
    puzzle, nearest = domains.permutations(goal, goal, moves), {}
    for state, distance in known.items():
        nearest.setdefault(tuple(label if label in group else None for label in state), distance)
    recent_tables.clear()
    [table] = heuristics.tables(heuristics.pattern_database([group]), on=puzzle)
    assert {table.unrank(rank): entry for rank, entry in enumerate(table.entries.tolist())} == nearest
    assert sorted(map(table.rank, nearest)) == list(range(table.size))


@pytest.mark.usefixtures("in_python")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_has_each_pattern_once_with_its_distance(seed):
    assert_tables_are_exact(seed)


@pytest.mark.parametrize("columns", [2, 20, builder.MOST_COLUMNS])
def test_so_has_one_that_is_built_in_slices_on_threads(columns, monkeypatch):
    assert_tables_are_exact(1)  # The kernel is compiled with the true limit.
    monkeypatch.setattr(builder, "MOST_COLUMNS", columns)
    monkeypatch.setattr(builder, "SLICE", 50)
    for seed in SEEDS:
        assert_tables_are_exact(seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_lookup_is_admissible(seed):
    moves, goal, known = puzzle_of(seed)
    puzzle = domains.permutations(goal, goal, moves)
    weak, plain, whole = (heuristics.function(name, on=puzzle) for name in ("symmetric-1", "pdb-1", "symmetric-5"))
    mirrored = heuristics.function(heuristics.pattern_database(1, symmetric=True), on=puzzle)
    for state in random.Random(seed).sample(list(known), min(len(known), 40)):
        assert weak(state) <= known[state] == whole(state) and plain(state) <= mirrored(state) <= known[state]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_looking_ahead_changes_no_count(seed):
    moves, goal, known = puzzle_of(seed)
    start = next(state for state, distance in known.items() if distance == min(max(known.values()), 6))
    puzzle = domains.permutations(start, goal, moves)
    for heuristic in "symmetric-1", "symmetric-2", "pdb-1":
        fast, plain = (search.solve(puzzle, method="ida-star", heuristic=heuristic, compiled=c) for c in (True, False))
        assert (fast.moves, fast.iterations, fast.length) == (plain.moves, plain.iterations, known[start])


@pytest.mark.parametrize("seed", range(6))
def test_both_ways_and_with_costs(seed):
    moves, goal, known = puzzle_of(seed)
    for costs in None, [1 + number % 2 for number in range(len(moves))]:
        puzzle = domains.permutations(list(known)[-1], goal, moves, costs)
        cheapest = search.solve(puzzle, method="uniform-cost", compiled=False).length
        for method, heuristic in ("bae-star", "pdb-2"), ("mm", "symmetric-2"), ("a-star", "symmetric-2"):
            assert search.solve(puzzle, method=method, heuristic=heuristic, compiled=False).length == cheapest


@pytest.mark.parametrize("seed", SEEDS)
def test_labels_that_repeat_hide_nothing_or_get_no_such_table(seed):
    moves, rng = random_moves(seed), random.Random(seed)
    goal = tuple(rng.randrange(5) for _ in moves[0])
    known, puzzle = distances(moves, goal), domains.permutations(goal, goal, moves)
    if homes_in(puzzle.goal, tuple(moves)):
        whole = heuristics.function("symmetric-5", on=puzzle)
        assert all(whole(state) == known[state] for state in rng.sample(list(known), min(len(known), 30)))
    for _ in range(10):
        start = tuple(rng.sample(goal, len(goal)))
        assert not (domains.permutations(start, goal, moves).why_unsolvable() and start in known)


def test_a_pattern_that_no_moves_reach_has_no_rank():
    [table] = heuristics.tables("pdb(0)", on=domains.permutations(range(4), range(4), [[1, 0, 2, 3], [0, 1, 3, 2]]))
    assert table.size == 2
    with pytest.raises(InputError, match="No moves lead"):
        table.rank((2, 1, 0, 3))


# ---- Twisty puzzles: a sticker is a piece's position and the way that it faces.

AXES = [axis for axis in itertools.product((-1, 0, 1), repeat=3) if sum(map(abs, axis)) == 1]
EDGES = [edge for edge in itertools.product((-1, 0, 1), repeat=3) if sum(map(abs, edge)) == 2]
CORNERS = list(itertools.product((-1, 1), repeat=3))
TIPS = [corner for corner in CORNERS if math.prod(corner) > 0]


def twisty(positions, faces, turns):
    """A turn is an axis and an angle. It takes the pieces on that side of the middle."""
    stickers = [(position, face) for position in positions for face in faces if np.dot(position, face) > 0]

    def moved(sticker, axis, degrees):
        unit, angle = axis / np.linalg.norm(axis), math.radians(degrees)
        rotation = np.cos(angle) * np.eye(3) + np.sin(angle) * np.cross(np.eye(3), unit)
        rotation += (1 - np.cos(angle)) * np.outer(unit, unit)
        return tuple(map(tuple, np.rint(sticker @ rotation).tolist())) if np.dot(sticker[0], axis) > 0 else sticker

    moves = [[stickers.index(moved(sticker, *turn)) for sticker in stickers] for turn in turns]
    return domains.permutations(range(len(stickers)), range(len(stickers)), moves)


THIRDS = list(itertools.product(TIPS, (120, 240)))
DOMINO_TURNS = [*itertools.product([(0, 1, 0), (0, -1, 0)], (90, 180, 270)), ((1, 0, 0), 180), ((0, 0, 1), 180)]
# The published counts by depth are Jaap Scherphuis's, OEIS A079745, and those that cayleypy collects.
TWISTY = {
    "pyraminx": (
        (AXES + TIPS, [tuple(-np.array(tip)) for tip in TIPS], THIRDS),
        [1, 8, 48, 288, 1728, 9896, 51808, 220111, 480467, 166276, 2457, 32],
    ),
    "skewb": (
        (AXES + CORNERS, AXES, THIRDS),
        [1, 8, 48, 288, 1728, 10248, 59304, 315198, 1225483, 1455856, 81028, 90],
    ),
    "ivy cube": ((AXES + TIPS, AXES, THIRDS), [1, 8, 48, 288, 1640, 7582, 15262, 4221, 110]),
    "2x2x3": (
        (CORNERS + [edge for edge in EDGES if not edge[1]], AXES, DOMINO_TURNS),
        [1, 8, 35, 157, 678, 2527, 7442, 17088, 31568, 44704, 47216, 49792, 29024, 11104, 576],
    ),
    "2x2x2": (
        (CORNERS, AXES, list(itertools.product(AXES[3:], (90, 180, 270)))),
        [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644],
    ),
}


@pytest.mark.parametrize("name", TWISTY)
def test_published_counts_by_depth(name):
    geometry, counts = TWISTY[name]
    [table] = heuristics.tables("symmetric-7", on=twisty(*geometry))
    assert np.bincount(table.entries).tolist() == counts


# ---- The 3x3x3 cube

CUBE = domains.cube("R U2 F' L D2 B R' F2", size=3)


def by_colours(cube, swapped=()):
    colours = [sticker // 9 for sticker in cube.start]
    for a, b in swapped:
        colours[a], colours[b] = colours[b], colours[a]
    return domains.permutations(colours, sorted(colours), cube.domain.definition[0])


def test_the_cubes_pieces():
    structure = structure_of(CUBE.domain.definition[0])
    assert [len(orbit) for orbit in structure.pieces] == [8, 12] and structure.chain().size() == CUBE.state_count
    [table] = heuristics.tables("pdb(UFR UFL UBR UBL)", on=CUBE)
    assert table.size == 8 * 7 * 6 * 5 * 3**4


def test_colours_tell_the_pieces_apart():
    for puzzle in CUBE, by_colours(CUBE):
        result = search.solve(puzzle, method="ida-star", heuristic="symmetric-6", compiled=False)
        assert (result.status, result.length, result.estimate) == ("optimal", 8, 6)
    assert search.solve(by_colours(CUBE, swapped=[(7, 19)])).status == "unsolvable"  # one edge, flipped
    with pytest.raises(InputError, match="told apart"):
        search.solve(domains.permutations("aab", "aba", [[1, 2, 0], [1, 0, 2]]), heuristic="symmetric-2")


@pytest.mark.usefixtures("empty_cache")
def test_a_large_table_is_kept_and_a_damaged_one_rebuilt(monkeypatch):
    def entries():
        recent_tables.clear()
        return heuristics.tables("pdb(UFR UFL UBR UBL)", on=CUBE)[0].entries

    monkeypatch.setattr(builder, "STORED_FROM", 100_000)
    built, [stored] = entries(), tiles.tables.stored()
    with monkeypatch.context() as patch:
        patch.setattr(builder, "build", None)
        assert (entries() == built).all() and tiles.tables.verify() == {stored.name: None}
    path = store.path_of(stored.name)
    path.write_bytes(path.read_bytes()[:-1] + b"\0")
    assert "damaged" in tiles.tables.verify()[stored.name]
    assert (entries() == built).all() and tiles.tables.clear(stored.name) and not tiles.tables.stored()


def test_tables_past_the_limit_are_refused():
    with pytest.raises(TooLargeError, match="memory limit"):
        search.solve(CUBE, heuristic="symmetric-9", memory_limit=10**8)
    with pytest.raises(InputError, match="K is 1 to 10"):
        search.solve(CUBE, heuristic="symmetric-11")


@pytest.mark.parametrize(("limit", "heuristic"), [(2 * 10**6, "symmetric-6"), (10**7, "symmetric-7")])
@pytest.mark.slow
def test_auto_grows_its_tables_within_the_limit(limit, heuristic, monkeypatch):
    monkeypatch.setattr(growing, "LEAST_SECONDS", 0)
    monkeypatch.setattr(builder, "BUILT_A_SECOND", math.inf)
    numbered = domains.permutations(CUBE.start, CUBE.goal, CUBE.domain.definition[0])
    for result in search.solve_all([CUBE, numbered, by_colours(CUBE)], memory_limit=limit):
        assert (result.status, result.length, result.method, result.heuristic) == ("optimal", 8, "ida-star", heuristic)


@pytest.mark.slow
def test_a_time_out_while_growing_keeps_its_bound():
    [far] = domains.random_instances(CUBE, 1, seed=1)
    result = search.solve(far, time_limit=0.3, memory_limit=10**7)
    assert result.status == "timeout" and 7 <= result.lower_bound <= 20


@pytest.mark.parametrize("letters", ["U", "MU", "RU"])
def test_colours_tell_the_pieces_of_a_part_of_the_cube_apart(letters):
    moves = [cube_geometry.turn(3, letter, quarters) for letter in letters for quarters in (1, 3)]
    goal = np.arange(54) // 9
    puzzle = domains.permutations(goal[moves[0]][moves[-2]], goal, moves)
    result = search.solve(puzzle, heuristic="symmetric-2", compiled=False)
    assert (result.status, result.length, result.method) == ("optimal", 2, "ida-star")


def test_labels_with_too_many_copies_for_a_table_get_no_heuristic():
    goal, turn = [0] * 19 + [1] * 19, [*range(1, 38), 0]
    assert (
        search.solve(domains.permutations([*goal[-1:], *goal[:-1]], goal, [turn]), compiled=False).heuristic == "none"
    )
