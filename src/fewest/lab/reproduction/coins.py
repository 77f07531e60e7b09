"""Time against the number of coins, for each way to solve a maze."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fewest import mazes, style
from fewest.core.errors import FewestError
from fewest.lab.output import show
from fewest.lab.reproduction import verdicts
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series

SIDE = 31
COINS = (4, 6, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 22, 24, 28, 32, 40, 50, 63, 80, 100)
METHODS = {"permutations": "n!", "held-karp": "2ⁿ n²", "a-star": "spanning tree", "integer-program": "cuts"}
MOST_COINS = {"held-karp": 24}  # Past this, its table outgrows a small machine.
SOURCE_MOST_COINS = 10
LEAST_COINS = 20  # With fewer, much of the time goes into finding the distances.
EXPONENTIAL = 1.3  # times as long for each coin. By then, even n^5 would give less.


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


def growth(table: "DataFrame") -> "Series":
    """By the number of coins: how many times as long Held-Karp takes for each more than in the row before."""
    seconds = table[table["method"] == "held-karp"].dropna(subset="median_seconds").set_index("coins")["median_seconds"]
    return (seconds / seconds.shift()) ** (1 / seconds.index.to_series().diff())


def shown(table: "DataFrame") -> "DataFrame":
    def cell(row: Any) -> str:
        return show(row.median_seconds) if row.median_seconds == row.median_seconds else f"over {row.limit_seconds:g}"

    cells = table.assign(cell=list(map(cell, table.itertuples())))
    own = cells.pivot(index="coins", columns="method", values="cell")[table["method"].unique()]
    own = own.rename(columns="Seconds by {}".format).assign(**{"Held-Karp's ratio for each coin": growth(table)})
    own.insert(0, "Mazes", table["mazes"].max())
    return own.rename_axis(index="Coins", columns=None).reset_index()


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
        if rows["coins"].iloc[-1] == MOST_COINS.get(method) and cut.empty:
            ax.annotate(
                "more coins need\ntoo much memory",
                (rows["coins"].iloc[-1], rows["median_seconds"].iloc[-1]),
                (-4, 4),
                textcoords="offset points",
                color=colour,
                size=9,
                ha="right",
            )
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


def verdict(table: "DataFrame") -> verdicts.Verdict:
    most = table.dropna(subset="median_seconds").groupby("method", sort=False)["coins"].max()
    proved = f"The most coins proved: {', '.join(f'{coins} by {method}' for method, coins in most.items()) or 'none'}."
    factors = growth(table).loc[LEAST_COINS:].dropna()
    if factors.empty:
        return verdicts.Verdict(verdicts.TOO_SMALL, f"Held-Karp needs {LEAST_COINS} coins to show its growth. {proved}")
    each = f"At {factors.index[-1]} coins, each more makes Held-Karp take {factors.iloc[-1]:.1f} times as long."
    if factors.iloc[-1] < EXPONENTIAL:
        return verdicts.Verdict(verdicts.AGREES, f"{each} {proved}")
    return verdicts.Verdict(verdicts.DIFFERS, f"{each} 2ⁿ n² is exponential, though far smaller than n!. {proved}")


EXPERIMENT = Experiment(
    "Time against the number of coins",
    'Wasif Islam, "Mario Peach Maze with Coins"',
    "Held-Karp's 2ⁿ n² steps are polynomial time.",
    f"The median seconds by the clock, on one thread, to prove a route through a random {SIDE}x{SIDE} maze.",
    "The source gives no times. It tries every order of the coins, and so stops at ten. We stop Held-Karp at "
    f"{MOST_COINS['held-karp']} coins, as each more doubles its table, which by then has hundreds of megabytes.",
    measure,
    verdict,
    shown,
    draw,
)
