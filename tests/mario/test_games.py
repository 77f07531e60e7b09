import itertools
import json
import math
import random

import pytest

from fewest import InputError, TooLargeError, mario
from fewest.mario import Game, Level, knapsack, macro, rules


def enumerated_wealth(nodes, edges, first, life, cap):
    """Every (node, wealth) that can be reached, with wealth capped."""
    seen = [(0, first)]
    for node, wealth in seen:
        for edge in edges:
            after = (edge.target, min(wealth + edge.gain, cap))
            if edge.source == node and after[1] >= life and after not in seen:
                seen.append(after)
    return [max((wealth for at, wealth in seen if at == node), default=-math.inf) for node in range(nodes)]


def test_the_macro_graph_agrees_with_enumeration():
    rng, kinds = random.Random(1), set()
    for _ in range(300):
        nodes = rng.randint(2, 6)
        edges = [macro.Edge(*rng.choices(range(nodes), k=2), rng.randint(-4, 2), None) for _ in range(2 * nodes)]
        expected = [math.inf if most > 20 else most for most in enumerated_wealth(nodes, edges, 6, 2, cap=50)]
        assert macro.best_wealth(nodes, edges, 6, 2) == expected
        kinds.update(expected)
    assert kinds >= {math.inf, -math.inf, 4}


def can_rescue(game, cap=14):
    """Play every tick of every attempt, by the plain rules."""
    levels, life = [level for level, copies in game.stages for _ in range(copies)], game.coins_per_life

    def endings(level, from_checkpoint):
        layer, found = {rules.begin(level, from_checkpoint)}, set()
        for _ in range(level.timer):
            layer = {rules.step(level, state, action) for state in layer for action in rules.ACTIONS}
            found |= {state for state in layer if state.outcome}
            layer -= found
        return {(state.outcome == "won", state.armed, state.coins) for state in found | layer}

    known, seen = {}, [(0, False, game.lives * life)]
    for number, from_checkpoint, wealth in seen:
        if number == len(levels):
            return True
        if (key := (levels[number], from_checkpoint)) not in known:
            known[key] = endings(*key)
        for won, armed, coins in known[key]:
            after = (number + won, armed and not won, min(wealth + coins - life * (not won), cap * life))
            if after[2] >= life and after not in seen:
                seen.append(after)
    return False


def test_whole_games_agree_with_playing_them():
    rng, outcomes = random.Random(2), set()
    for _ in range(60):
        levels = []
        for _ in range(rng.randint(1, 4)):
            rows = ["".join(rng.choices("-o", [4, 1], k=9)), "".join(rng.choices("X-", [12, 1], k=9))]
            levels.append(Level(rows, start=(0, 0), checkpoint=(rng.randint(3, 5), 0), timer=rng.choice([5, 5, 9])))
        game = Game(levels, lives=rng.randint(1, 2), coins_per_life=rng.randint(2, 3))
        result = mario.solve_game(game)
        assert result.solvable == can_rescue(game)
        assert not result.solvable or mario.replay_game(game, result.plan) >= game.coins_per_life
        outcomes |= {(result.solvable, result.deaths > 0), math.inf in result.wealth}
    assert outcomes >= {(True, True), (True, False), (False, False), True}


@pytest.mark.parametrize(("coins", "solvable"), [(100, False), (101, True)])
def test_only_more_than_a_lifes_coins_can_be_farmed(coins, solvable):
    vault = Level([f"-o{{{coins}}}-", f"X{{{coins + 2}}}"], start=(0, 0), timer=coins + 1)
    result = mario.solve_game(Game([vault, (knapsack.KILL_LEVEL, 5)]))
    assert (result.solvable, result.deaths) == (solvable, 199 + 5 if solvable else 0)


def test_the_shipped_game(command):
    game = mario.named_game("farm")
    plan = mario.solve_game(game).plan
    assert mario.replay_game(game, plan) and not mario.replay_game(game, [a for a in plan if a.times == 1])
    assert "rescued" in command("mario", "game", "farm")[1]
    assert mario.parse_game(str(game)) == game
    with pytest.raises(InputError, match="needs a timer"):
        mario.solve_game(Game([mario.named_level("castle")]))


def best_value(items, capacity):
    subsets = (subset for size in range(len(items) + 1) for subset in itertools.combinations(items, size))
    return max(sum(value for value, _ in subset) for subset in subsets if sum(w for _, w in subset) <= capacity)


def test_the_encoded_solver_agrees_with_brute_force():
    rng = random.Random(3)
    for _ in range(200):
        most_value, most_weight = rng.choice([(5, 5), (40, 10**12), (10**12, 40)])
        items = [(rng.randint(1, most_value), rng.randint(1, most_weight)) for _ in range(rng.randint(0, 7))]
        capacity = rng.randint(0, sum(weight for _, weight in items))
        best = best_value(items, capacity)
        games = (mario.knapsack_game(items, capacity=capacity, target=target) for target in (best, best + 1))
        yes, no = (mario.solve_encoded(mario.parse_game(str(game))) for game in games)
        assert (yes.solvable, no.solvable, no.items) == (True, False, None)
        assert sum(items[i][0] for i in yes.items) == best and sum(items[i][1] for i in yes.items) <= capacity


def test_small_instances_agree_through_real_tiles():
    rng = random.Random(4)
    for _ in range(15):
        items, capacity = [(rng.randint(1, 3), rng.randint(1, 3)) for _ in range(rng.randint(1, 3))], rng.randint(0, 5)
        for extra in (0, 1):
            game = mario.knapsack_game(
                items, capacity=capacity, target=best_value(items, capacity) + extra, coins_per_life=2
            )
            assert mario.solve_game(game).solvable == mario.solve_encoded(game).solvable == (not extra)


def test_a_worked_example(command):
    game = mario.knapsack_game([(2, 3), (3, 4)], capacity=4, target=3)
    choice = game.stages[0][0]
    assert (choice.timer, sorted(x for x, _ in choice.pipes)) == (2689, [0, 34, 1865, 4334])
    assert mario.solve_game(game).plan[0].coins == mario.solve_encoded(game).coins == 300
    answer = json.loads(command("mario", "knapsack", "--items", "2:3,3:4", "--capacity", 4, "--target", 3, "--json")[1])
    assert (answer["solvable"], answer["items"]) == (True, [1])


def construction(items, capacity, target, scaled=True, checkpoint=(16, 0), coins_first=False, padding=16, kills=2):
    """The reduction with two coins a life, written out again so that each part can be broken."""
    spare = sum(2 * value for value, _ in items) + 17 * len(items) + 3
    scale, corridor, mouths = spare + 1 if scaled else 1, "-" * 34, [0]
    for value, weight in items:
        mouths.append(len(corridor))
        parts = ["-" * (scale * weight), "o" * (2 * value)]
        corridor += "-" + "".join(parts[::-1] if coins_first else parts) + "-" * padding
    pipes = {(x, 1): (onward, 0) for x, onward in itertools.pairwise([*mouths, len(corridor), 16])}
    rows, timer = [corridor + "-", "X" * (len(corridor) + 1)], scale * capacity + spare
    choice = Level(rows, start=(0, 0), flag=17, checkpoint=checkpoint, timer=timer, pipes=pipes)
    return Game([choice, (knapsack.KILL_LEVEL, target + kills)], coins_per_life=2)


@pytest.mark.parametrize(
    "break_",
    [{}, {"scaled": False}, {"checkpoint": None}, {"coins_first": True}, {"padding": 0}, {"kills": 1}, {"kills": 3}],
    ids=str,
)
def test_each_broken_construction_gives_a_wrong_answer(break_):
    cases = [([(2, 1), (3, 2)], capacity, target) for capacity, target in ((1, 2), (1, 3), (2, 3), (2, 4))]
    is_right = [
        mario.solve_game(construction(*case, **break_)).solvable == (best_value(*case[:2]) >= case[2]) for case in cases
    ]
    assert all(is_right) == (not break_)


def test_the_encoded_solver_refuses_other_shapes():
    game = mario.knapsack_game([(2, 1), (3, 2)], capacity=2, target=3)
    choice, kills = game.stages[0][0], game.stages[1]
    changes = [{"timer": choice.timer + 1}, {"checkpoint": None}, {"flag": 18}, {"pipes": {(0, 1): (35, 0)}}]
    for other in [mario.named_game("farm"), *(Game([choice.changed(**change), kills]) for change in changes)]:
        with pytest.raises(InputError, match="not a game that"):
            mario.solve_encoded(other)


def test_bad_instances(command):
    with pytest.raises(TooLargeError, match="overflow"):
        mario.knapsack_game([(10**10, 10**10)], capacity=1, target=1)
    with pytest.raises(TooLargeError, match="too long to expand"):
        mario.solve_game(mario.knapsack_game([(1, 10**9)], capacity=1, target=1))
    for items, cause in (("2:3,4", "'4' is not VALUE:WEIGHT"), ("0:3", "value"), ("2:-1", "weight")):
        status, _, error = command("mario", "knapsack", "--items", items, "--capacity", 4, "--target", 1)
        assert (status, cause in error) == (2, True)
