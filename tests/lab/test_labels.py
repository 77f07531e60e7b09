"""A user's label stays text."""

import csv
import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from fewest import domains, lab, search, tiles
from fewest.lab.output import as_csv


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    (tmp_path / "runs.csv").write_bytes(as_csv(pd.DataFrame({"label": ["a\r=1+1", "b\n=2", "=3"]})).encode())
    with (tmp_path / "runs.csv").open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [["label"], ["a\r=1+1"], ["b\n=2"], ["'=3"]]


def test_a_legend_keeps_a_label_that_begins_with_an_underscore():
    plt.switch_backend("agg")
    result = tiles.solve("7 2 4/5 0 6/8 3 1", heuristic="manhattan")
    legend = lab.plot_iterations({"_mine": result, "theirs": result}).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["_mine", "theirs"]
    plt.close("all")


@pytest.mark.parametrize(
    "name", ["nodes", "times", "solved", "lengths", "memory", "pairs", "ratios", "history", "iterations", "series"]
)
def test_every_plot_shows_odd_labels(name, tmp_path):
    plt.switch_backend("agg")
    labels, stack = ["_nolegend_", r"$\nosuch{$"], domains.pancake([3, 1, 0, 2])
    if name in ("history", "iterations"):
        given = [dict.fromkeys(labels, search.solve(stack, anytime=True, compiled=False))]
    elif name == "series":
        given = [{label: {1: 2} for label in labels}, *labels]
    else:
        given = [lab.compare([stack], dict.fromkeys(labels, "gap"), compiled=False)]
    drawn = lab.save_figure(getattr(lab, f"plot_{name}")(*given), tmp_path / "plot.svg", width="page").read_text(
        "utf-8"
    )
    assert all(label in re.sub("<!--.*?-->", "", drawn) for label in labels)
    plt.close("all")
