"""A user's label stays text."""

import csv

import matplotlib.pyplot as plt
import pandas as pd

from fewest import lab, tiles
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
