"""The sliding puzzle, to play. The page makes the moves; Python deals and solves."""

import base64
import io
import math
import os
import random
from typing import TYPE_CHECKING, Any

import traitlets

from fewest import tiles
from fewest.core.errors import InputError
from fewest.core.jobs import Job
from fewest.lab.board_plots import plot_board
from fewest.lab.widgets.base import Widget, source, synced
from fewest.tiles.board import BoardLike, ShapeLike, as_board
from fewest.tiles.search.driver import Driver
from fewest.tiles.search.options import Options

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURE_PIXELS = 680
WEIGHTS = ((16, 1.0), (25, 1.5), (100, math.inf))  # By cells. Nobody playing would wait for a proof past 4x4.


class Game(Widget):
    """`board` is the board as it stands, and `moves` the blank's moves since the deal."""

    _esm = source("common.js", "game.js")
    picture_size = (3.2, 3.2)
    deal = synced(traitlets.Dict())
    moves = synced(traitlets.Unicode())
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
        super().__init__()
        self._random = random.Random(seed)
        self._start = tiles.Board.solved(shape) if board is None else as_board(board)
        self.on_deal(level) if board is None else self._set(self._start)
        self.picture = "" if picture is None else _data_url(picture, self._start.shape)

    @property
    def board(self) -> tiles.Board:
        return self._start.after(self.moves)

    def draw(self, ax: "Axes") -> None:
        plot_board(self.board, ax=ax)

    def on_deal(self, level: str) -> None:
        seed, start = self._random.getrandbits(32), self._start
        self._set(tiles.random_boards(1, seed=seed, shape=start.shape, goal=start.goal, level=level)[0])

    def on_type(self, text: str) -> None:
        board = tiles.Board.parse(text)
        self._set(tiles.Board(board, goal=self._start.goal) if board.shape == self._start.shape else board)

    def on_solve(self) -> None:
        start, moves, board, number = self._start, self.moves, self.board, self.deal["number"]
        best = self.advice.get("best") if self.advice.get("deal") == number else None
        weight = next(weight for cells, weight in WEIGHTS if start.puzzle.size <= cells)

        def work(job: Job) -> dict[str, Any]:
            driver = Driver(Options.checked(weight=weight), job)
            onward = driver.solve(board)
            length = best if best is not None else driver.solve(start).length if moves else onward.length
            plan = {"plan": moves + (onward.moves or ""), "from": len(moves), "best": length, "proved": weight == 1}
            return {"advice": {"deal": number} | plan}

        self._in_background("Solving…", work)

    def _set(self, board: tiles.Board) -> None:
        if not board.is_solvable:
            raise InputError(f"That board is unsolvable. {tiles.solve(board).note}")
        self.on_cancel("")
        rows, columns = board.shape
        self._start, self.moves = board, ""  # first, as the old moves may not fit the new board
        layout = {"rows": rows, "columns": columns, "start": list(board.tiles), "goal": list(board.goal.tiles)}
        self.deal = {"number": self.deal.get("number", 0) + 1} | layout


def _data_url(path: str | os.PathLike[str], shape: tuple[int, int]) -> str:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            size = (PICTURE_PIXELS * shape[1] // max(shape), PICTURE_PIXELS * shape[0] // max(shape))
            fitted = ImageOps.fit((ImageOps.exif_transpose(image) or image).convert("RGB"), size)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the picture {path}: {getattr(error, 'strerror', None) or error}.") from None
    fitted.save(data := io.BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
