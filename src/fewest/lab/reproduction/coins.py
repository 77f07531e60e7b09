"""Time against the number of coins, for each way to solve a maze."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import mazes, style
from fewest.core.errors import FewestError
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

SIDE = 31
COINS = (4, 6, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 22, 24, 28, 32, 40, 50, 63, 80, 100)
METHODS = {"permutations": "n!", "held-karp": "2ⁿ n²", "a-star": "spanning tree", "integer-program": "cuts"}
MOST_COINS = {"held-karp": 24}  # Past this, its table outgrows a small machine.
SOURCE_MOST_COINS = 10


def measure(bench: Bench) -> Iterator[Row]:
    count, limit = bench.size("boards", 1, 5), bench.size("seconds", 0.25, 5)
    most = max(bench.size("coins", 40, 100), COINS[0])
    for method in METHODS:
        for coins in (coins for coins in COINS if coins <= min(most, MOST_COINS.get(method, most))):
            subjects = [mazes.random_maze(SIDE, SIDE, coins=coins, seed=bench.seed + number) for number in range(count)]
            try:
                runs = bench.solve(f"{method}, {coins} coins", subjects, method=method, time_limit=limit, threads=1)
            except FewestError:  # The method refuses so many coins.
                break
            proved = int((runs["status"] == "optimal").sum())
            seconds = runs["seconds"].median() if 2 * proved > count else None
            row = {"method": method, "coins": coins, "mazes": count, "proved": proved}
            yield row | {"median_seconds": seconds, "limit_seconds": limit}
            if seconds is None:
                break


def by_coins(table: "DataFrame") -> "DataFrame":
    return (
        table.pivot_table(index="coins", columns="method", values="median_seconds", sort=False)
        .sort_index()
        .reset_index()
    )


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, limit = style.axes(ax, height=4.8), table["limit_seconds"].max()
    for method, rows in table.groupby("method", sort=False):
        colour, cut = style.colours([method])[0], rows["coins"][rows["median_seconds"].isna()]
        ax.plot(
            rows["coins"],
            rows["median_seconds"],
            "o-",
            markersize=4,
            color=colour,
            label=f"{method} ({METHODS[method]})",
        )
        ax.plot(cut, [limit] * len(cut), "^", color=colour, markerfacecolor="none")
    if table["median_seconds"].isna().any():
        ax.plot([], [], "^", color="black", markerfacecolor="none", label=f"not proved within {limit:g} s")
    ax.axvline(SOURCE_MOST_COINS, color=style.GREY, linestyle=":", label="where the source stops")
    ax.set(
        xscale="log",
        yscale="log",
        xlabel=f"coins in a {SIDE}x{SIDE} maze",
        ylabel="median wall-clock seconds on one thread",
    )
    ticks = [coins for coins in (4, 6, 10, 15, 20, 30, 50, 100) if coins <= table["coins"].max()]
    ax.set_xticks(ticks, list(map(str, ticks)))
    ax.set_xticks([], minor=True)
    style.legend_below(ax)
    return ax


def finding(table: "DataFrame") -> str:
    most = table.dropna(subset="median_seconds").groupby("method", sort=False)["coins"].max()
    return f"The most coins proved: {', '.join(f'{method} {coins}' for method, coins in most.items()) or 'none'}."


EXPERIMENT = Experiment(
    "Time against the number of coins",
    measure,
    draw,
    finding,
    "Wasif Islam's \"Mario Peach Maze with Coins\" gives no times. It calls Held-Karp's 2^n n^2 polynomial, but "
    "each coin doubles that time: it is exponential, only far smaller than n!. "
    "The table has median seconds; a dash is past a limit.",
    by_coins,
)
