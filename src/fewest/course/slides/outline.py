"""Reading an outline: Markdown in which a heading begins a slide, and a line such as `@figure TAG` shows a cell."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fewest.core.errors import InputError

KINDS = ("notes", "text", "code", "output", "figure", "beside", "search")


class Reference(NamedTuple):
    kind: str
    tag: str
    options: list[str]
    place: str  # in the outline, for an error


@dataclass
class Slide:
    heading: str
    is_title: bool
    parts: list[str | Reference] = field(default_factory=list)  # Markdown, and cells

    def references(self, kind: str) -> list[Reference]:
        return [part for part in self.parts if isinstance(part, Reference) and part.kind == kind]


def read(path: Path) -> list[Slide]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        raise InputError(f"The lesson has no outline: there is no {path}. See `fewest slides --help`.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8.") from None
    slides: list[Slide] = []
    is_code = False
    for number, line in enumerate(lines, 1):
        place = f"{path.name}, line {number}"
        is_code ^= line.startswith("```")
        if not is_code and (heading := re.fullmatch(r"(##?) +(.+)", line)):
            slides.append(Slide(heading[2], is_title=heading[1] == "#"))
        elif slides:
            slides[-1].parts.append(_reference(line, place) if line.startswith("@") and not is_code else line)
        elif line.strip():
            raise InputError(f"{place}: a slide begins with a heading, such as `## The idea`.")
    if not slides:
        raise InputError(f"{path.name} has no slide. A slide begins with a heading, such as `## The idea`.")
    for slide in slides:
        slide.parts = _lines_joined(slide.parts)
    return slides


def _reference(line: str, place: str) -> Reference:
    kind, *words = line[1:].split() or [""]
    if kind not in KINDS:
        raise InputError(f"{place}: @{kind} is none of " + ", ".join(f"@{kind}" for kind in KINDS) + ".")
    if not words:
        raise InputError(f"{place}: @{kind} needs the tag of one of the lesson's cells.")
    return Reference(kind, words[0], words[1:], place)


def _lines_joined(parts: list[str | Reference]) -> list[str | Reference]:
    joined: list[str | Reference] = []
    for is_text, run in itertools.groupby(parts, lambda part: isinstance(part, str)):
        if not is_text:
            joined += run
        elif text := "\n".join(map(str, run)).strip("\n"):
            joined.append(text)
    return joined
