"""The necessary expansions of A* and of bidirectional searches, on the instances of Siag and others (2023)."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import domains, style
from fewest.domains.pancake import Gap
from fewest.lab.comparing.runs import gave_up
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.runtime.jobs import Job
from fewest.search.protocol import Heuristic
from fewest.search.sources import Described, Recipe

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

METHODS = {"A*": "a-star", "reverse A*": "a-star", "NBS": "nbs", "BAE*": "bae-star"}
INSTANCES, CELLS = 50, 10


@dataclass(frozen=True, repr=False)
class TheirGap2(Described):
    """Unlike the built-in gap-2, it overlooks the two pancakes at the top of either target, but never the plate."""

    name = "the paper's gap-2"

    def recipe(self, instance: Any, method: str) -> Recipe:
        def make(job: Job, backward: bool) -> Heuristic:
            gap, target = Gap(instance, backward, job), instance.start if backward else instance.goal
            overlooked = np.isin(range(gap.plate), target[:2])
            gap.gap[: gap.plate, : gap.plate] *= ~(overlooked[:, None] | overlooked)
            return gap

        return Recipe(self.name, make)


HEURISTICS = {"gap": "gap", "gap-2": TheirGap2(), "10+2": "pdb-10", "8+4": "pdb-8", "6+6": "pdb-6"}


def measure(bench: Bench) -> Iterator[Row]:
    starts = [(row["puzzle"], list(map(int, row["start"].split()))) for row in experiment.published("siag-instances")]
    make: dict[str, Any] = {"pancakes": domains.pancake, "hanoi": functools.partial(domains.hanoi, pegs=4)}
    for row in experiment.published("siag-means"):
        puzzle, heuristic, method = row["puzzle"], row["heuristic"], row["method"]
        is_small = heuristic == "gap"
        if not (bench.full or is_small):
            continue
        instances = [make[puzzle](start) for kind, start in starts if kind == puzzle]
        instances = instances[: bench.size("boards", INSTANCES, INSTANCES)]
        if method == "reverse A*":
            instances = [instance.turned_round() for instance in instances]
        options = {"method": METHODS[method], "compiled": not is_small, "time_limit": bench.size("seconds", None, None)}
        runs = bench.solve(f"{puzzle}, {heuristic}, {method}", instances, heuristic=HEURISTICS[heuristic], **options)
        ours = runs["necessary"].astype(float).mean()
        theirs = int(row["necessary"]) if (~gave_up(runs)).sum() == INSTANCES else None
        names = {"puzzle": puzzle, "heuristic": heuristic, "method": method, "rounded_to": int(row["rounded_to"])}
        yield names | {"our_necessary": ours, "published_necessary": theirs} | experiment.ratio(ours, theirs)


def verdict(table: "DataFrame") -> verdicts.Verdict:
    is_a_star = table["method"].map(METHODS) == "a-star"
    fixed, others = table[is_a_star], table[~is_a_star]
    rounded = (fixed["our_necessary"] / fixed["rounded_to"]).round() * fixed["rounded_to"]
    cause = "The instances were generated again from the authors' seeds, and may not all be theirs."
    found = verdicts.of_counts(rounded, fixed["published_necessary"], _names(fixed), CELLS, cause)
    if found.word == verdicts.TOO_SMALL or others["ratio"].isna().all():
        return found
    span = f"{others['ratio'].min():.2f} to {others['ratio'].max():.2f}"
    return found.and_also(
        f"Those are the means of A*, rounded as printed. The means of NBS and BAE* cannot be exact, as they depend on "
        f"how ties are broken. Ours are {span} times the published ones."
    )


def _names(table: "DataFrame") -> list[str]:
    return [f"{row.method} on {row.puzzle} with {row.heuristic}" for row in table.itertuples()]


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(puzzle=table["puzzle"].replace({"pancakes": "14 pancakes", "hanoi": "Hanoi, 12 disks"}))
    counts = {"our_necessary": "Mean necessary expansions", "published_necessary": "Published", "ratio": "Ratio"}
    return experiment.headed(own, "necessary", puzzle="Puzzle", heuristic="Heuristic", method="Method", **counts)


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, rows = style.axes(ax, height=4.8, grid="y"), table["puzzle"] + "\n" + table["heuristic"]
    places = rows.map({row: place for place, row in enumerate(rows.unique())})
    for number, (method, colour) in enumerate(zip(METHODS, style.PALETTE, strict=False)):
        own = table["method"] == method
        along = places[own] + 0.15 * (number - 1.5)
        ax.plot(along, table["our_necessary"][own], "o", color=colour, markersize=4, label=method)
        ax.plot(along, table["published_necessary"][own], "o", color=style.GREY, markerfacecolor="none", markersize=10)
    ax.plot([], [], "o", color=style.GREY, markerfacecolor="none", markersize=10, label="published")
    ax.set_xticks(range(rows.nunique()), rows.unique())
    ax.set(
        yscale="log",
        xlabel="puzzle and heuristic",
        ylabel="mean necessary expansions",
        xlim=(-0.5, rows.nunique() - 0.5),
    )
    style.legend_below(ax, columns=5, drop=0.8)
    return ax


EXPERIMENT = Experiment(
    "Necessary expansions, from one end and from both",
    "Siag, Shperberg, Felner and Sturtevant (2023)",
    "On 50 stacks of pancakes and 50 towers of Hanoi, A* needs from 46 to 3.2 million expansions on average.",
    "An expansion is necessary if it comes before the search's bound reaches the optimal cost. For A* those are the "
    "states with f below that cost, however ties are broken. Reverse A* searches from the goal to the start.",
    "gap-2 overlooks the gaps beside the two pancakes at the top of the target. In Hanoi, 10+2 adds a table of the 10 "
    "largest disks to one of the 2 smallest. The paper's gap-4 is left out, as it gives no such figure for A*. A "
    "sample takes only gap.",
    measure,
    verdict,
    shown,
    draw,
)
