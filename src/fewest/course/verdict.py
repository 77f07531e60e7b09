"""What a checker answers."""

import html
from dataclasses import dataclass
from typing import Any

from fewest.core import picture
from fewest.core.picture import Picture


@dataclass(frozen=True, repr=False)
class Verdict:
    is_right: bool
    text: str
    picture: Picture | None = None  # of the input on which a function failed
    arguments: tuple[Any, ...] = ()  # that input, to call the function with
    cause: str = ""  # if it fails just as a usual mistake does

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.text + (f"\nLikely cause: {self.cause}" if self.cause else "")

    def _repr_html_(self) -> str:
        lines = "".join(f"<div>{html.escape(line)}</div>" for line in repr(self).split("\n"))
        colour, drawn = picture.GREEN if self.is_right else picture.ORANGE, self.picture.svg() if self.picture else ""
        return f'<div style="border-left:4px solid {colour};padding-left:8px">{lines}{drawn}</div>'
