"""What a checker answers."""

import html
from dataclasses import dataclass
from typing import Any

from fewest.core import picture
from fewest.core.picture import Picture


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true if the answer is right.

    Attributes:
        is_right: Whether it is.
        text: "Right.", perhaps with a remark, or what is wrong.
        picture: Of the input that the text speaks of.
        arguments: That input, to call the function with.
        cause: The likely one, if the function fails just as a usual mistake does.
        to_repeat: The code that calls the function on that input.
    """

    is_right: bool
    text: str
    picture: Picture | None = None
    arguments: tuple[Any, ...] = ()
    cause: str = ""
    to_repeat: str = ""

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        lines = [self.text]
        if self.cause:
            lines.append(f"Likely cause: {self.cause}")
        if self.to_repeat:
            lines.append(f"To try it yourself: {self.to_repeat}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [f"<div>{html.escape(line)}</div>" for line in repr(self).split("\n")]
        if self.picture:
            parts.append(self.picture.as_html("A drawing of that input"))
        colour = picture.GREEN if self.is_right else picture.ORANGE
        return f'<div style="border-left:4px solid {colour};padding-left:8px">{"".join(parts)}</div>'
