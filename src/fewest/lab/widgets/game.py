"""The sliding puzzle, to play. The page makes the moves; Python deals and solves."""

import base64
import io
import os
import random
import re
from typing import Any

import numpy as np
import traitlets

from fewest import tiles
from fewest.core.errors import InputError
from fewest.core.words import counted
from fewest.lab.plots.boards import plot_board
from fewest.lab.widgets.base import Drawing, Widget, script, synced
from fewest.runtime.jobs import Job
from fewest.search.solving import solve_in
from fewest.tiles.board import BoardLike, ShapeLike, as_board, goal_name, why_unsolvable
from fewest.tiles.puzzle import GOALS

PICTURE_PIXELS = 900
MOST_PROVED, SECONDS = 16, 2  # Nobody playing would wait for a proof on a board of more cells.
HOW_TO_TYPE = "Type one board, with / between its rows and 0 for the blank."
# The reader's advice on options, functions and lines of a file. None of it can be followed in the game's one field.
_ADVICE_FOR_PROGRAMS = re.compile(r"[.;] [^.;]*(--\w|tiles\.\w|Give each a line|A comment).*")


class Game(Widget):
    """`board` is the board as it stands, and `moves` the blank's moves since the deal."""

    _esm = script("game.js")
    picture_size, pictured = (3.2, 3.4), ("deal", "moves")
    deal = synced(traitlets.Dict())
    play = synced(traitlets.Dict())  # the deal's number, the moves, and the page's clock
    moves = traitlets.Unicode()
    advice = synced(traitlets.Dict())
    picture = synced(traitlets.Unicode())

    def __init__(
        self,
        board: "BoardLike | None",
        shape: ShapeLike,
        level: str,
        seed: int | None,
        picture: str | os.PathLike[str] | None,
    ) -> None:
        super().__init__(picture="" if picture is None else _data_url(picture))
        self._random = random.Random(seed)
        self._start = tiles.Board.solved(shape) if board is None else as_board(board)
        if not self._start.is_solvable:
            raise InputError(_unsolvable(self._start) + _how_to_choose_a_goal(self._start))
        self.on_deal(level) if board is None else self._set(self._start)

    @property
    def board(self) -> tiles.Board:
        with self._lock:
            return self._start.after(self.moves)

    def on_deal(self, level: str, goal: str | None = None) -> None:
        seed, start = self._random.getrandbits(32), self._start
        self._set(tiles.random_boards(1, seed=seed, shape=start.shape, goal=goal or start.goal, level=level)[0])

    def on_type(self, text: str, goal: str | None = None) -> None:
        """A board of the same shape keeps the game's goal, unless it comes with another."""
        board = _typed(text, goal)
        if board.shape == self._start.shape and not goal and goal_name(board.puzzle) == "last":
            board = tiles.Board(board, goal=self._start.goal)
        if not board.is_solvable:
            self.offers = [
                {"label": f"Play to the goal '{name}'", "do": "type", "text": board.typed(), "goal": name}
                for name in _goals_in_reach(board)
            ]
            raise InputError(_unsolvable(board))
        self._set(board)

    def on_move(self, play: dict[str, Any]) -> None:
        if play["deal"] == self.deal["number"]:  # Otherwise they were made on a board that is gone.
            self.moves, self.play = play["moves"], play
            self.status = self.status if self.busy else ""

    def on_picture(self, url: str) -> None:
        self.picture = url

    def on_solve(self) -> None:
        start, moves, board, number = self._start, self.moves, self.board, self.deal["number"]
        known = {name: self.advice[name] for name in ("best", "least") if self.advice.get("deal") == number}
        limits: dict[str, Any] = {"anytime": True, "time_limit": SECONDS} if start.puzzle.size > MOST_PROVED else {}

        def work(job: Job) -> dict[str, Any]:
            [onward] = solve_in(job, [board], **limits)
            [whole] = solve_in(job, [start], **limits) if moves and not known else [onward]
            bounds, plan = known or {"best": whole.length, "least": whole.lower_bound}, moves + (onward.moves or "")
            way = {"deal": number, "plan": plan, "from": len(moves), "proved": onward.status == "optimal"}
            return {"advice": way | bounds | {"best": min(bounds["best"] or 0, len(plan))}}

        self._in_background("Solving…", work)

    @traitlets.validate("moves")
    def _check_moves(self, proposal: Any) -> Any:
        self._start.after(proposal["value"])
        return proposal["value"]

    @traitlets.observe("moves")
    def _show_moves(self, _: object) -> None:
        self.play = self.play | {"moves": self.moves}

    def _set(self, board: tiles.Board) -> None:
        (rows, columns), number = board.shape, self.deal.get("number", 0) + 1
        layout = {"rows": rows, "columns": columns, "start": list(board.tiles), "goal": list(board.goal.tiles)}
        layout["has_usual_goal"] = goal_name(board.puzzle) == "last"
        with self._lock, self.hold_sync():
            self._abandon("")
            self._start, self.moves, self.advice = board, "", {}
            self.deal, self.play = {"number": number} | layout, {"deal": number, "moves": ""}

    def _drawing(self) -> Drawing:
        board, title = self.board, counted(len(self.moves), "move")
        return lambda ax: plot_board(board, ax=ax).set_title(f"Solved in {title}" if board.is_solved else title)


def _typed(text: str, goal: str | None) -> tiles.Board:
    try:
        return tiles.Board.parse(text, goal=goal)
    except InputError as error:
        cause = re.sub(r" \(--[^)]*\)", "", str(error).removeprefix("line 1: "))
        raise InputError(_ADVICE_FOR_PROGRAMS.sub(f". {HOW_TO_TYPE}", cause)) from None


def _goals_in_reach(board: tiles.Board) -> list[str]:
    return [name for name in GOALS if tiles.Board(board, goal=name).is_solvable]


def _unsolvable(board: tiles.Board) -> str:
    return f"That board is unsolvable. {why_unsolvable(board)}"


def _how_to_choose_a_goal(board: tiles.Board) -> str:
    names = _goals_in_reach(board)
    return f" If so, play tiles.Board({board.typed()!r}, goal={names[0]!r})." if names else ""


def _data_url(path: str | os.PathLike[str]) -> str:
    """The whole picture, with its transparency. The page crops it to each board's shape."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file) or file
            if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            (image := image.convert("RGBA")).thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the picture {path}: {getattr(error, 'strerror', None) or error}.") from None
    image.save(data := io.BytesIO(), "WEBP", quality=88)
    return f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"
