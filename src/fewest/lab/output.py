"""Tables and figures, for the terminal and for files."""

import io
import numbers
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fewest.runtime.jobs import Job

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(table: "DataFrame") -> str:
    """Aligned columns, with each heading's words stacked above its column."""
    columns = []
    headings = [re.split("[_ ]", str(name)) for name in table.columns]
    for heading, (_, values) in zip(headings, table.items(), strict=True):
        cells = [""] * (max(map(len, headings)) - len(heading)) + heading + [show(value) for value in values]
        width, is_text = max(map(len, cells)), any(isinstance(value, str) for value in values)
        cells.insert(max(map(len, headings)), "-" * width)
        columns.append([cell.ljust(width) if is_text else cell.rjust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def show(value: object) -> str:
    """Whole numbers in full, and others to three figures."""
    import pandas as pd

    if pd.isna(value):
        return "-"
    if isinstance(value, numbers.Real):
        number = float(value)
        return f"{number:,.0f}" if abs(number) >= 100 or number.is_integer() else f"{number:.3g}"
    return str(value)


def inert(value: object) -> object:
    """A spreadsheet would run some labels as formulas. A quote in front keeps them text."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def from_inert(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_csv(table: "DataFrame") -> str:
    texts = {name: values.map(inert) for name, values in table.items() if values.dtype.kind == "O"}
    safe = table.assign(**texts).rename(columns=inert)
    text = safe.to_csv(index=False, float_format="%.7g", lineterminator="\r\n")  # so that a cell with either is quoted
    return re.sub(r'("[^"]*")|\r\n', lambda match: match[1] or "\n", text)


def in_a_folder(out: str | os.PathLike[str]) -> Path:
    (path := Path(out).expanduser()).parent.mkdir(parents=True, exist_ok=True)
    return path


def as_png(draw: Callable[["Axes"], object], size: tuple[float, float] = (8.5, 4.8)) -> bytes:
    from matplotlib.figure import Figure  # Without pyplot, no window system is needed.
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    figure = Figure(figsize=size, dpi=110, layout=ConstrainedLayoutEngine(h_pad=0.1))
    draw(figure.subplots())
    return png_of(figure)


def png_of(figure: "Figure") -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": None})
    return picture.getvalue()


def as_gif(pngs: Iterable[bytes], milliseconds: list[float], job: Job) -> bytes:
    from PIL import Image

    frames = []
    with job.stage("Drawing the frames", total=len(milliseconds)) as stage:
        for stage.done, png in enumerate(pngs):
            job.check()
            frames.append(Image.open(io.BytesIO(png)).convert("RGB"))
    frames[0].save(data := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)
    return data.getvalue()
