"""Which clock a figure uses, times from Python, and tables in two directions."""

import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from fewest import InputError, domains, lab
from fewest.lab.comparing import runs as run_table

plt.switch_backend("agg")
STACKS = [domains.pancake(stack) for stack in ([3, 1, 0, 2], [1, 3, 0, 2], [2, 0, 3, 1], [3, 0, 2, 1])]


def compare(variants, **options):
    return lab.compare(STACKS, variants, compiled=False, **options)


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    plt.close("all")


def timed(**ways):
    """Each variant takes twice the processor time of the one before. The wall clock is upset."""
    rows = [
        (board, label, "optimal", 9, 10 * 3**place, 7.0 + board, 0.5 * 2**place, flag)
        for place, (label, flags) in enumerate(ways.items())
        for board, flag in enumerate(flags)
    ]
    return pd.DataFrame(rows, columns=[*run_table.NEEDED, "cpu_seconds", "compiled"])


MIXED = timed(base=[True, True], fast=[True, True], plain=[False, False], both=[False, True])


@pytest.mark.parametrize(("last", "ratio", "clock"), [(1, 2, "processor"), (None, 1, "wall"), (0, 1, "wall")])
def test_ratios_take_the_steadiest_clock(last, ratio, clock):
    runs = timed(a=[True, True], b=[True, True]).assign(cpu_seconds=[0.5, 0.5, 1, last])
    row = lab.summary(runs).loc["b"]
    assert row["ratio_seconds"] == pytest.approx(ratio) and row["median_seconds"] == 7.5
    assert clock in row["clock"] and clock in lab.plot_times(runs).get_xlabel()
    assert ("CPU time ratio" in lab.latex_table(runs)) == (clock == "processor")


def test_a_summary_never_mixes_the_two_ways():
    table = lab.summary(MIXED)
    assert list(table["ratio_expanded"]) == pytest.approx([1, 3, 9, 27])
    assert list(table["ratio_seconds"].notna()) == [True, True, False, False]
    assert table.filter(like="seconds").loc["both"].isna().all() and table["median_cpu_seconds"]["plain"] == 2
    assert ["compiled=True" in note for note in table["note"]] == [False, False, True, True]
    assert "timed as Python" in table["note"]["plain"]
    assert list(lab.summary(MIXED, baseline="plain")["ratio_seconds"].notna()) == [False, False, True, False]


def test_plots_never_mix_the_two_ways():
    for other in ("plain", "both"):
        with pytest.raises(InputError, match="compiled=True"):
            lab.plot_pairs(MIXED, "base", other, column="cpu_seconds")
        assert len(lab.plot_pairs(MIXED, "base", other).collections[0].get_offsets()) == 2
    strips, curves = lab.plot_times(MIXED), lab.plot_solved(MIXED)
    for texts in (strips.get_yticklabels(), curves.get_legend().get_texts()):
        assert texts[2].get_text() == "plain (as Python)" and "compiled=True" in texts[3].get_text()
    assert len(strips.collections) == 3 * 3 and not len(curves.lines[3].get_xdata())
    assert sum("compiled=True" in text.get_text() for text in lab.plot_ratios(MIXED).texts) == 2


def rows_of(latex):
    return [line.split(" & ") for line in re.findall(r"(?m)^(.*) \\\\$", latex)]


def test_latex_marks_pythons_times():
    for options in ({}, {"down": "label"}):
        text = lab.latex_table(MIXED, columns=["median_cpu_seconds", "ratio_seconds"], **options)
        assert rows_of(text)[-2:] == [["plain", r"2.00$^\dagger$", "--"], ["both", "--", "--"]]
        assert "Timed as Python" in text and "compiled=True" in text


def test_methods_down_and_heuristics_across():
    pairs = [("a-star", "gap"), ("a-star", "gap-1"), ("ida-star", "gap-1")]
    runs = compare(variants={f"{method} {name}": {"method": method, "heuristic": name} for method, name in pairs})
    mean = [f"{value:#.3g}" for value in lab.summary(runs)["mean_expanded"]]
    assert rows_of(lab.latex_table(runs, across="heuristic", columns=["solved", "mean_expanded"])) == [
        ["", r"\multicolumn{2}{c}{gap}", r"\multicolumn{2}{c}{gap-1}"],
        ["Method", "Solved", "Mean expanded", "Solved", "Mean expanded"],
        ["a-star", "4", mean[0], "4", mean[1]],
        ["ida-star", "--", "--", "4", mean[2]],
    ]
    joined = pd.concat(compare(variants=["a-star"], heuristic=name) for name in ("gap", "gap-1"))
    assert rows_of(lab.latex_table(joined, across="heuristic", columns=["mean_expanded"]))[2] == ["a-star", *mean[:2]]
    with pytest.raises(InputError, match="would mix the variants a-star gap, a-star gap-1"):
        lab.latex_table(runs, down="method")
    with pytest.raises(InputError, match="Did you mean 'heuristic'"):
        lab.latex_table(runs, across="heuristics")


def test_domains_across():
    variants = {"[A*] 100%": {"method": "a-star"}, "starved": {"method": "uniform-cost", "node_limit": 1}}
    tables = {
        "pan_cakes & $": compare(variants=variants),
        "Hanoi": lab.compare([domains.hanoi(2)], variants, compiled=False),
    }
    text = lab.latex_table(tables, columns=["solved", "mean_length"])
    assert r"{c}{pan\_cakes \& \$}" in text and r"\cmidrule(lr){2-3}\cmidrule(lr){4-5}" in text
    assert "4 of 4; 1 of 1" in text and rows_of(text)[3] == ["starved", "0", "--", "0", "--"]
    assert rows_of(text)[2][::2] == [r"{}[A*] 100\%", f"{tables['pan_cakes & $']['length'].mean():.2f}", "3.00"]
    joined = pd.concat(runs.assign(domain=name) for name, runs in tables.items())
    assert lab.latex_table(joined, down="label", across="domain", columns=["solved", "mean_length"]) == text
