"""fewest compare"""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from fewest.cli import common
from fewest.cli.common import GAVE_UP, Json, Scheduler
from fewest.core.errors import InputError, one_of
from fewest.core.words import split_outside_brackets

DEFAULT_BOARDS = 10
SHOWN = ["method", "boards", "solved", "timeouts", "mean_estimate", "mean_length", "mean_expanded", "mean_seconds"]
SHOWN += ["median_expanded", "ratio_expanded", "ratio_seconds", "note"]


def compare(
    inputs: Annotated[list[str] | None, typer.Argument(metavar="[INPUT]...", help=common.INPUT_HELP)] = None,
    heuristic: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeat it, or part names with commas.  [default: the usual that fit]"),
    ] = None,
    random: Annotated[
        int, typer.Option(metavar="N", help=f"Add N random boards; {DEFAULT_BOARDS} if there are no others.")
    ] = 0,
    hard: Annotated[int, typer.Option(metavar="N", help="Add N boards of the hard set.")] = 0,
    seed: Annotated[int, typer.Option(metavar="N", help="For --random and --hard.")] = 1,
    goal: common.Goal = None,
    method: common.Method = "auto",
    reductions: common.Reductions = "all",
    order: common.Order = None,
    threads: Annotated[int, typer.Option(metavar="N", help="Boards at a time. Each has one thread.")] = 1,
    time_limit: Annotated[
        float | None, typer.Option(metavar="S", help="For each run.  [default: 10, or none with --node-limit]")
    ] = None,
    node_limit: Annotated[int | None, typer.Option(metavar="N", help="Expansions for each run.")] = None,
    baseline: Annotated[str | None, typer.Option(metavar="NAME", help="For the ratios.  [default: the first]")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep each run in this CSV file, and skip those that it has.")
    ] = None,
    scheduler: Scheduler = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Add the runs to DIR/runs.csv, and put the summary and plots beside it."),
    ] = None,
    shape: common.Shape = None,
    format: common.Format = "auto",
    blank: common.Blank = None,
    json: Json = False,
) -> None:
    """Compare heuristics on the same boards."""
    from fewest import lab, tiles
    from fewest.lab import output
    from fewest.lab.comparing import clocks
    from fewest.lab.comparing.run_file import RunFile
    from fewest.runtime import cluster
    from fewest.runtime.files import Folder
    from fewest.tiles.inputs import read_inputs

    chosen = read_inputs(inputs or [], goal, shape, format, blank)
    if hard and (goal not in (None, "last") or shape not in (None, "4x4")):
        raise InputError("The hard set is 4x4 with the blank last.")
    count = random if random or chosen or hard else DEFAULT_BOARDS
    if count:
        chosen += tiles.random_boards(count, seed=seed, shape=shape or 4, goal=goal or "last")
    chosen += tiles.hard_boards(hard, seed=seed)
    if out:
        written = "summary.csv", "nodes.png", "times.png"
        Folder(out).require_free(*written)
        if resume and resume.resolve() in [out.joinpath(name).resolve() for name in written]:
            raise InputError(f"--out writes {resume} itself. Give --resume another file.")
        with closing(RunFile(out / "runs.csv")) as kept:
            kept.require_room_for([])

    names = [name for option in heuristic for name in split_outside_brackets(option)] if heuristic else None
    if baseline and names:
        one_of("baseline", baseline, [name.strip() for name in names])
    with cluster.connected(scheduler) as client:
        limits: dict[str, Any] = {"time_limit": ... if time_limit is None else time_limit, "node_limit": node_limit}
        file: dict[str, Any] = {"out": resume or (out and out / "runs.csv"), "fresh": not resume}
        ordered: dict[str, Any] = {"order": order} if order else {}
        runs = lab.compare(
            chosen,
            names,
            method=method,
            reductions=reductions,
            **ordered,
            threads=threads,
            client=client,
            **file,
            **limits,
        )
    summary = lab.summary(runs, baseline=baseline)
    ratio = "ratio_cpu_seconds" if clocks.steadiest(runs) == "cpu_seconds" else "ratio_wall_seconds"
    shown = summary[SHOWN].rename(columns={"mean_seconds": "mean_wall_seconds", "ratio_seconds": ratio})
    print(runs.to_json(orient="records", lines=True).strip() if json else output.as_text(shown.reset_index()))
    if out:
        if resume:
            with closing(RunFile(out / "runs.csv")) as kept:
                kept.copy_from(RunFile(resume), runs)
        folder = Folder(out)
        folder.write("summary.csv", output.as_csv(summary.reset_index()))
        folder.write("nodes.png", output.as_png(lambda ax: lab.plot_nodes(runs, ax=ax)))
        folder.write("times.png", output.as_png(lambda ax: lab.plot_times(runs, ax=ax)))
        typer.echo(f"Wrote runs.csv, summary.csv, nodes.png and times.png to {out}", err=True)
    if summary["timeouts"].any():
        raise typer.Exit(GAVE_UP)
