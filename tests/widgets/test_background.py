"""What the widgets do in the kernel, with no page."""

import math
import threading
import time

import pytest

from fewest import lab, textbook, tiles
from fewest.core.errors import InputError
from fewest.lab.widgets import partition_editor


def tell(widget, action, **details):
    widget._receive(None, {"do": action, **details}, None)


@pytest.mark.parametrize("method", ["a-star", "own"])
def test_a_cancelled_search_does_not_go_on_calling_a_slow_heuristic(method):
    """To draw an observed search, the stepper asks for the estimate of every state that it saw."""
    far_enough, calls = threading.Event(), []

    def successors(n):
        if n >= 500 or calls:
            far_enough.set()
        return [("on", n + 1, 1)]

    def slow(n):
        calls.append(time.sleep(0.1))
        return 0

    def own(problem, h):
        state = problem.start
        while True:
            [(_, state, _)] = problem.successors(state)

    stepper = lab.watch(
        textbook.Problem(0, lambda n: False, successors), slow, method=own if method == "own" else method
    )
    far_enough.wait()
    tell(stepper, "cancel")
    stepper.wait()
    assert len(calls) < 250
    assert "Cancelled" in stepper._scene.recordings[0].ending


@pytest.mark.parametrize(
    "text", ["1 2 x/4 5 q/7 8 0", "1 2 3 4 5 0", "[[1,2],[3,0]] [[1,2],[0,3]]", "123456780 123456708"]
)
def test_the_games_advice_can_be_followed_in_the_game(text):
    tell(game := lab.play("1 2/0 3"), "type", text=text)
    assert game.error.endswith("Type one board, with / between its rows and 0 for the blank.")
    assert not any(word in game.error for word in ("--", "tiles.", "line"))


def test_an_unsolvable_board_is_refused_with_the_code_that_plays_it():
    with pytest.raises(InputError, match="If so, play") as refusal:
        lab.play("1 2 3/8 4 0/7 6 5")
    board = eval(str(refusal.value).split("If so, play ")[1].rstrip("."))
    assert lab.play(board).board.goal == tiles.Board.solved(3, goal="snail")


@pytest.mark.parametrize("limit", [10, 300, 500, 10**6])
def test_a_median_is_exact_or_over_the_limit(limit, job, monkeypatch):
    monkeypatch.setattr(partition_editor, "MOST_NODES", limit)
    boards, heuristic = tiles.random_boards(15, seed=1, shape=3), tiles.heuristic("manhattan")
    counts = [tiles.solve(board, heuristic=heuristic, method="depth-first", threads=1).expanded for board in boards]
    median = sorted(counts)[7]
    assert partition_editor.median_nodes(boards, heuristic, job) == (median if median < limit else math.inf)
