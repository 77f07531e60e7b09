import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from fewest import InputError, lab, mario, mazes, tiles
from fewest.lab import benchmarks, reproduction
from fewest.lab.course.exercises import EXERCISES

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
    assert "<img" not in check._repr_html_()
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
        assert "<table" in thing._repr_html_() and "<img" not in thing._repr_html_()


def test_an_animation(tmp_path):
    lab.animate(mario.solve(mario.Level(["--o--", "XXXXX"], start=(0, 0)))).save(tmp_path / "run.gif")
    assert (tmp_path / "run.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_refuses_wrong_answers(name):
    assert not any(lab.exercise(name, answer) for answer in (..., None, 0, "1 2 3/4 5 6/7 8 0", lambda *_: 0))


def test_the_notebooks_are_executed_and_cover_every_exercise():
    asked, solved = [], []
    for path in ROOT.glob("notebooks/*.ipynb"):
        cells = [cell for cell in json.loads(path.read_text(encoding="utf-8"))["cells"] if cell["cell_type"] == "code"]
        assert all(cell["execution_count"] for cell in cells)
        assert not [output for cell in cells for output in cell["outputs"] if output["output_type"] == "error"]
        names = re.findall(r'lab.exercise\("(.*?)"', "".join("".join(cell["source"]) for cell in cells))
        (solved if path.stem == "solutions" else asked).extend(names)
    assert sorted(asked) == sorted(solved) == sorted(EXERCISES)


def test_copying_the_course_overwrites_nothing(tmp_path, command):
    command("course", tmp_path)
    (tmp_path / "notebooks" / "01-start.ipynb").write_text("my work")
    assert "Wrote 0 files" in command("course", tmp_path)[1]
    assert (tmp_path / "notebooks" / "01-start.ipynb").read_text() == "my work"
    assert len(lab.recorded("heuristics", tmp_path / "results")) == 8
