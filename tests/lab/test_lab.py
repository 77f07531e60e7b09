from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from PIL import Image

from fewest import InputError, lab, mario, mazes, tiles
from fewest.lab import benchmarks, reproduction

ROOT = Path(__file__).parents[2]
HOSTILE = "<img src=x>$\\frac$"


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_check_finds_the_smallest_counterexamples():
    def counts_the_blank(board, goal, width):
        return (board != goal).sum()

    check = lab.check_heuristic(tiles.heuristic(counts_the_blank, name=HOSTILE), shape=(2, 3))
    assert (check.exhaustive, check.boards, check.admissible, check.consistent) == (True, 360, False, False)
    assert (check.overestimate[1:], check.jump.board.is_solved) == ((2, 1), True)
    assert HOSTILE not in check._repr_html_()
    assert lab.check_heuristic(lambda board, goal, width: 1, shape=2).overestimate.board.is_solved


@pytest.mark.parametrize(
    ("name", "shape", "consistent"), [("manhattan", 3, True), ("pdb-4-4", 3, False), ("manhattan", 5, True)]
)
def test_the_check_agrees_with_what_heuristics_declare(name, shape, consistent):
    check = lab.check_heuristic(name, shape=shape)
    assert (check.admissible, check.consistent, check.exhaustive) == (True, consistent, shape == 3)


@pytest.mark.parametrize("plot", [lab.plot_lengths, lab.plot_solved, lab.plot_nodes, lab.plot_times])
def test_plots_take_axes_show_time_outs_and_keep_labels_as_text(plot):
    variants = {HOSTILE: {"heuristic": "manhattan"}, "stopped": {"method": "bfs", "memory_limit": 1000}}
    runs, (figure, ax) = lab.compare(tiles.random_boards(4, seed=1, shape=3), variants), plt.subplots()
    assert plot(runs, ax=ax) is ax and ax.get_xlabel()
    assert "limit" in " ".join(text.get_text() for text in ax.get_legend().get_texts())
    figure.canvas.draw()


@pytest.mark.parametrize("name", [*reproduction.EXPERIMENTS, *(f"benchmark-{name}" for name in benchmarks.FIGURES)])
def test_every_recorded_table_draws(name):
    assert lab.draw(name, lab.recorded(name, ROOT / "results")).get_xlabel()
    with pytest.raises(InputError, match="not the table"):
        lab.draw(name, pd.DataFrame({"other": [1]}))


def test_widgets_leave_a_picture():
    maze = mazes.random_maze(5, 5, coins=1, seed=1)
    for widget in (lab.play(seed=1), lab.watch("1 2/0 3"), lab.watch(maze), lab.edit_partition(), lab.edit_maze(maze)):
        assert widget._repr_mimebundle_()[0]["image/png"].startswith("iVBOR")
        widget.wait()


def test_a_new_deal_drops_the_answer_to_the_old_one():
    game = lab.play(tiles.named_set("six-boards")[0])
    game.on_solve()
    game.on_type("1 2/0 3")
    game.wait()
    assert (game.advice, game.busy) == ({}, False)
    game.on_solve()
    game.wait()
    assert game.advice["plan"] == "R"


def test_everything_has_a_short_repr_and_keeps_text_as_text():
    level = mario.named_level("meadow").changed(name=HOSTILE)
    maze, formula = mazes.random_maze(9, 9, coins=2, seed=1), mario.Formula([("e", 1)], [[1]])
    things = [level, mario.solve(level), maze, mazes.solve(maze), tiles.solve("1 2/0 3"), mario.solve_formula(formula)]
    for thing in things:
        assert len(repr(thing)) < 100
        page = thing._repr_html_()
        assert "data:image/svg+xml" in page and HOSTILE not in page
        assert "<svg" not in page  # of which an untrusted notebook would show only the text


def test_any_solution_can_be_animated(tmp_path):
    level, maze = mario.Level(["--o--", "XXXXX"], start=(0, 0)), mazes.Maze("S.\n#E")
    for result in (mario.solve(level), tiles.solve("1 2 3/0 4 5"), mazes.solve(maze)):
        lab.animate(result).save(tmp_path / "run.gif")
        assert Image.open(tmp_path / "run.gif").n_frames == result.length + 1
    for wrong, cause in ((tiles.solve("2 1/3 0"), "needs a solution"), (level, "not this Level")):
        with pytest.raises(InputError, match=cause):
            lab.animate(wrong)


def test_tables_print_for_people_and_keep_their_digits():
    runs = pd.DataFrame({"board": [1, 2, 3], "heuristic": "h", "status": "optimal", "length": 9, "seconds": 0.012345})
    table = lab.summary(runs.assign(expanded=[1136856, 1136856, 1136857]))[["mean_expanded", "mean_seconds"]]
    assert table.loc["h", "mean_expanded"] == pytest.approx(1136856.3333, abs=1e-3)
    assert all(
        "1,136,856" in text and "0.0123" in text and "333" not in text for text in (repr(table), table._repr_html_())
    )
