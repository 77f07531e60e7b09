"""What is the same on every kind of puzzle."""

import pytest

from fewest import InputError, domains, heuristics, lab, mazes, search, tiles

BOARD = tiles.Board("1 8 2/0 4 3/7 6 5")
STACK = domains.pancake([3, 1, 0, 2])
PUZZLES = {
    "manhattan": BOARD,
    "Manhattan": domains.heavy_tiles(BOARD),
    "farthest-coin": mazes.random_maze(5, 5, coins=2, seed=1),
    "gap-1": STACK,
    "straight-line": domains.romania(),
    "pdb-2": domains.hanoi(2),
}


class Nothing(search.Heuristic):
    consistent = True

    def estimate(self, domain, state):
        return 0


@pytest.mark.parametrize(("name", "puzzle"), PUZZLES.items())
def test_every_form_of_heuristic_and_the_states(name, puzzle):
    instance, lengths = search.instance_of(puzzle), set()
    function = search.heuristic(lambda state: 0, consistent=True)
    for heuristic in name.upper(), function, Nothing(), f"MAX({name},None)", heuristics.maximum(name, function):
        result = search.solve(puzzle, heuristic=heuristic, method="a-star", compiled=False)
        assert result.states == tuple(map(instance.decode, instance.follow(result.moves)[1]))
        lengths.add((result.status, result.length))
    assert len(lengths) == 1


def test_a_function_of_a_board_gets_its_tiles():
    def misplaced(state):
        return sum(tile not in (0, cell + 1) for cell, tile in enumerate(state))

    for heuristic in misplaced, tiles.heuristic(misplaced), search.heuristic(misplaced):
        assert tiles.solve(BOARD, heuristic=heuristic, compiled=False).estimate == tiles.estimate(BOARD, "misplaced")


def test_one_pattern_database_serves_boards_and_stacks():
    assert (tiles.maximum, tiles.pattern_database) == (heuristics.maximum, heuristics.pattern_database)
    database = heuristics.pattern_database([[1, 2, 3]])
    assert list(lab.compare([BOARD], [database], compiled=False)["heuristic"]) == ["zpdb(1 2 3)"]
    assert search.solve(STACK, heuristic=database, compiled=False).heuristic == "pdb(1 2 3)"
    assert database(BOARD.tiles, BOARD.goal.tiles, 3) == tiles.estimate(BOARD, database) and database.consistent
    with pytest.raises(InputError, match="switch for boards"):
        search.solve(STACK, heuristic=heuristics.pattern_database([[1, 2]], mirror=False))


def test_each_puzzle_of_a_mixed_list_gets_its_own_method():
    results = search.solve_all([BOARD, PUZZLES["farthest-coin"], STACK])
    assert [result.method for result in results] == ["depth-first", "held-karp", search.solve(STACK).method]


def test_a_tuned_method_and_its_options_are_only_for_their_puzzle():
    for options in {"method": "batched"}, {"checkpoint": "progress.json"}:
        with pytest.raises(InputError, match="Unknown"):
            search.solve(STACK, **options)
