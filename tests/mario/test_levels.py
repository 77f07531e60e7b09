import json
import random

import numba
import numpy as np
import pytest

from fewest import InputError, TooLargeError, mario, textbook
from fewest.mario import Level, packed, rules


@numba.njit
def compiled_step(tables, before, action, key):
    for word in range(key.size):
        key[word] = before[word]
    return packed.step(tables, key, action)


def random_level(seed, width=90):
    """Everything at once: pits, walkers, coins, pipes, a loop, doors and a checkpoint."""
    rng, height = random.Random(seed), 6
    grid = [rng.choices("-XoE", [30, 2, 5, 1.5 * (seed % 4 > 0)], k=width) for _ in range(height - 1)]
    grid.append(rng.choices("X-", [12, 1], k=width))
    cells = [(x, rng.randrange(1, height - 2)) for x in rng.sample(range(3, width - 2), 12)]
    cells.sort(key=lambda cell: cell[0] + rng.randrange(12))
    for x, y in cells:
        grid[y][x], grid[y + 1][x] = "-", "K"
    free = [(x, y) for y in range(height) for x in range(width - 1) if grid[y][x] in "-oE"]
    mouths = rng.sample([(x, height - 1) for x in range(width) if grid[-1][x] == "X"], width // 15)
    loops = {70: [y for y in range(height) if (6, y) not in free or rng.random() < 0.5]} if width > 70 else {}
    return Level(
        ["".join(row) for row in grid],
        start=rng.choice(free),
        checkpoint=rng.choice(free),
        pipes={mouth: rng.choice(free) for mouth in mouths},
        loops=loops,
        doors=list(zip(cells[::2], cells[1::2], strict=True)),
        resets=seed % 2,
    )


def test_the_compiled_step_equals_the_plain_one():
    seen = set()
    for seed in range(60):
        level, rng = random_level(seed).changed(timer=10_000), random.Random(seed)
        tables, state = packed.tables_for(level), rules.begin(level)
        for _ in range(250):
            afters = [rules.step(level, state, action) for action in rules.ACTIONS]
            for action, after in enumerate(afters):
                key = np.zeros(tables.words, np.int64)
                compiled_step(tables, packed.pack(tables, state), action, key)
                ended = rules.State(0, 0, armed=after.armed, coins=after.coins, outcome=after.outcome)
                assert key.tolist() == packed.pack(tables, ended if after.outcome else after).tolist()
                seen |= {after.outcome, len(after.walkers), after.x - state.x == -63 and "loop"}
                seen |= {bool(after.open_doors) and "door", after.taken < state.taken and "forgot"}
            weights = [
                (0 if after.outcome else weight) for after, weight in zip(afters, (1, 1, 1, 1, 1, 5, 5), strict=True)
            ]
            state = rng.choices(afters, weights)[0] if any(weights) else rules.begin(level, from_checkpoint=True)
    assert seen >= {"won", "dead", "loop", "door", "forgot", 5}


@pytest.mark.parametrize("seed", range(12))
def test_both_searches_equal_the_plain_one(seed):
    level = random_level(seed, width=20 if seed % 4 else 75)
    level = level if seed % 4 == 0 else level.changed(pipes={}, doors=())
    expected = textbook.run(textbook.breadth_first(mario.problem(level))).length
    assert [mario.solve(level, method=method).length for method in ("bfs", "a-star")] == [expected, expected]


@pytest.mark.parametrize(("wall", "gap", "solvable"), [(4, 0, True), (5, 0, False), (0, 9, True), (0, 10, False)])
def test_mario_clears_walls_of_4_and_gaps_of_9(wall, gap, solvable):
    rows = ["---" + "-X"[7 - y <= wall] + "-" * 16 for y in range(7)] + ["XXXXX" + "-" * gap + "X" * (15 - gap)]
    assert mario.solve(Level(rows, start=(0, 6))).solvable is solvable


def test_winning_on_the_timers_last_tick_counts():
    level = Level(["-{11}", "X{11}"], start=(0, 0))
    assert [mario.solve(level.changed(timer=timer)).length for timer in (10, 9, 1)] == [10, None, None]
    assert mario.replay(level.changed(timer=3), "RRR")[-1].outcome == "dead"


def test_a_pipe_can_beat_the_distance_to_the_flag():
    assert mario.solve(Level(["-{40}", "PX{39}"], start=(3, 0), pipes={(0, 1): (38, 0)})).length == 5


def test_states_grow_linearly():
    def strip(copies):
        return Level(
            [row * copies for row in ("-" * 32, "-" * 32, "-" * 20 + "E" + "-" * 11, "X" * 9 + "--" + "X" * 21)]
        )

    counts = [mario.count_states(strip(copies)) for copies in (3, 4, 5)]
    assert counts[2] - counts[1] == counts[1] - counts[0] > 0


@pytest.mark.parametrize("name", mario.LEVELS)
def test_the_shipped_levels(name, command):
    level, (status, out, _) = mario.named_level(name), command("mario", "level", name, "--json")
    assert (status, mario.replay(level, json.loads(out)["moves"])[-1].outcome) == (0, "won")
    assert "*" in command("mario", "level", name, "--no-enemies")[1]
    assert mario.parse_level(str(level)) == level


def test_limits():
    level = mario.named_level("castle")
    assert mario.solve(level, method="bfs", memory_limit=10_000).status == "out-of-memory"
    assert mario.solve(level, method="bfs", time_limit=1e-6).to_dict()["solvable"] is None


@pytest.mark.parametrize("seed", range(5))
def test_any_level_reads_back(seed):
    assert mario.parse_level(str(random_level(seed))) == random_level(seed)


CORPUS = "------\n--o-E-\n------\nXX?[]X\n"


@pytest.mark.parametrize(
    "text",
    [
        "World 1-1\n\n" + CORPUS.replace("\n", " \r\n"),
        "# a comment\n" + CORPUS.rstrip(),
        "\n".join(",".join(row) + ",," for row in CORPUS.split()),
        "\n".join("\t".join(row) for row in CORPUS.split()),
        json.dumps(CORPUS.split(), indent=1),
        repr(np.array(list(map(list, CORPUS.split())))),
        "fewest mario 1\n-{6}\n-{2}o-E-\n---{4}\nXX?[]X",
    ],
)
def test_a_level_however_it_is_saved(text):
    assert mario.parse_level(text) == Level(CORPUS.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no level"),
        (CORPUS.replace("E", "Z"), "line 2: unknown tile 'Z' in column 4"),
        ("--Z---\n" + CORPUS, "line 1: unknown tile"),
        (CORPUS + "XX", "line 5: this row has 2 tiles"),
        (CORPUS.replace("-o-", " o "), "line 2"),
        ("XXXX\n" * 4, r"start \(2, 2\) is inside a wall"),
        ("fewest mario 2", "newer"),
        ("fewest mario 1\ntimmer 4\n" + CORPUS, "line 2: Unknown setting 'timmer'. Did you mean 'timer'"),
        ("fewest mario 1\nstart 1\n" + CORPUS, "start X,Y"),
        ("fewest mario 1\ntimer 4\ntimer 5\n" + CORPUS, "twice"),
        ("fewest mario 1\npipe 0,3 to 1,3\n" + CORPUS, "leads nowhere.*inside a wall"),
        ("fewest mario 1\npipe 0,0 to 1,1\n" + CORPUS, "must be a solid tile"),
        ("fewest mario 1\npipe 0,3 to 9,0\n" + CORPUS, "column 9"),
        ("fewest mario 1\nloop 3 rows 0\n" + CORPUS, "no room"),
        ("fewest mario 1\nstart 0,0\nloop 65 rows\n-X-{68}", "leads nowhere"),
        ("fewest mario 1\ndoor 0,0 and 1,0\n" + CORPUS, "needs a brick"),
        ("fewest mario 1\nstart 0,0\n-{4\nXXXX", "line 3: unknown tile"),
    ],
)
def test_a_malformed_level_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        mario.parse_level(text)


def test_a_run_too_long_to_expand_and_one_that_would_overflow():
    with pytest.raises(TooLargeError, match="too long to expand"):
        mario.solve(Level([f"-{{{10**15}}}", f"X{{{10**15}}}"], start=(0, 0)))
    with pytest.raises(TooLargeError, match="overflow"):
        Level([f"-{{{10**25}}}"])


def test_a_start_in_place_of_the_levels_own():
    assert mario.parse_level("----\nXXXX\nXXXX", start="1,0").start == (1, 0)
