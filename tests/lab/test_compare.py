import io
import json

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from fewest import InputError, domains, lab, tiles
from fewest.lab import output

plt.switch_backend("agg")


@pytest.fixture(scope="module")
def runs():
    boards = [*tiles.random_boards(3, seed=1, shape=3), "2 1/3 0", tiles.named_set("korf-felner50")[8]]
    return lab.compare(
        boards, {"=$cost_$": "manhattan", "A*": {"method": "a-star", "heuristic": "manhattan"}}, time_limit=0.3
    )


def test_a_row_for_each_board_and_heuristic():
    boards = tiles.random_boards(4, seed=1, shape=3)
    table = lab.compare(boards, ["manhattan", "zpdb-4-4", lambda t, g, w: 0, lambda t, g, w: t[0] != g[0]])
    assert list(table["heuristic"].unique()) == ["manhattan", "zpdb-4-4", "lambda", "lambda (2)"]
    assert list(table["length"]) == [result.length for result in tiles.solve_all(boards)] * 4
    assert list(lab.summary(table)["note"]) == ["", "", "not proved optimal", "not proved optimal"]


@pytest.mark.slow
def test_a_mean_says_what_it_leaves_out(runs):
    row = lab.summary(runs).loc["A*"]
    assert (row["boards"], row["solved"], row["timeouts"], row["left_out"]) == (5, 3, 1, 2)
    assert row["note"] == "leaves out 2 puzzles that not all solved; had 1 time-out"
    assert row["mean_expanded"] == runs.query("heuristic == 'A*' and status == 'optimal'")["expanded"].mean()


@pytest.mark.parametrize("plot", [lab.plot_nodes, lab.plot_times])
def test_plots_show_time_outs(runs, plot):
    figure, ax = plt.subplots()
    assert plot(runs, ax=ax) is ax
    assert all("1 of 4 hit the limit" in label.get_text() for label in ax.get_yticklabels())
    figure.savefig(io.BytesIO())
    plt.close(figure)


def test_labels_stay_text_in_csv(runs, tmp_path):
    (tmp_path / "runs.csv").write_bytes(output.as_csv(runs).encode())
    assert set(pd.read_csv(tmp_path / "runs.csv")["heuristic"]) == {"'=$cost_$", "A*"}


@pytest.mark.parametrize(
    ("boards", "heuristics"), [([], ["manhattan"]), (["1 2/0 3"], []), ("korf100", None), (["1 2/0 3"], ["pdb-7-8"])]
)
def test_bad_input(boards, heuristics):
    with pytest.raises(InputError):
        lab.compare(boards, heuristics)


def nothing(cells, goal, width):
    return 0


@pytest.mark.parametrize(
    ("puzzle", "choices", "method"),
    [
        (tiles.Board.solved().after("LULU"), ["manhattan", "linear-conflict"], "batched"),
        (tiles.Board.solved().after("LULU"), ["manhattan", nothing], "depth-first"),
        (tiles.Board.solved().after("LULU"), ["manhattan", nothing, "0.5*manhattan"], "ida-star"),
        (domains.hanoi(3), ["pdb", lambda state: 0], "a-star"),
    ],
)
@pytest.mark.slow
def test_all_columns_get_one_algorithm(puzzle, choices, method):
    assert set(lab.summary(lab.compare([puzzle], choices))["method"]) == {method}


@pytest.mark.parametrize("method", ["batched", "depth-first", "ida-star"])
@pytest.mark.slow
def test_a_node_limit_repeats_whatever_the_clock_does(method, monkeypatch):
    def counts():
        runs = lab.compare(tiles.named_set("korf100")[:2], ["manhattan"], method=method, node_limit=200_000)
        assert json.loads(runs["options"][0])["time_limit"] is None
        return runs[["status", "expanded", "generated", "lower_bound"]]

    usual = counts()
    monkeypatch.setattr("fewest.runtime.jobs.SLICE_SECONDS", 1e-9)
    assert counts().equals(usual)
