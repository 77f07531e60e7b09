"""From text to lines, and from lines to cells. No reader splits in any other way."""

import csv
import re
from collections.abc import Iterator

from fewest.core.errors import InputError

Line = tuple[int, str]  # with its number

_RULE = re.compile(r"[\s+|:=-]*[-=]{3}[\s+|:=-]*|\|[\s|:-]*-[\s|:-]*|\s*\+[-+]+\s*")
_COMMENT = re.compile(r"(^ *//|(?<= )// (?=[^\W\d])|#)")
_COMMENT_AMONG_NAMES = re.compile(r'"[^"]*"|(^ *(?:#|//)|(?<= )// |(?<![^\W\d])#(?!\d))')  # not in "C#" or "Shop #2"
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")


def lines_in(text: str, has_names: bool = False) -> list[Line]:
    """Without comments, rules, and the frame of a drawn table. If the text `has_names`, one may hold a #."""
    lines, comment = [], _COMMENT_AMONG_NAMES if has_names else _COMMENT
    for number, line in enumerate(text.split("\n"), 1):
        if "#" in line or "//" in line:
            mark = next((mark for mark in comment.finditer(line) if mark[1]), None)
            if mark and (error := _SPREADSHEET_ERROR.match(line, mark.end() - 1)):
                raise InputError(f"line {number}: a cell holds the spreadsheet error {error[0]}")
            if mark and not (line := line[: mark.start()]).strip(' \t"'):
                continue
        if ("-" in line or "=" in line) and (_RULE.fullmatch(line) or line.startswith(("sep=", '"sep='))):
            continue
        lines.append((number, re.sub(r"^\s*\|(.*)\|\s*$", r"\1", line) if "|" in line else line))
    return lines


def without_rs_numbers(text: str) -> str:
    """R prints the numbers of a matrix's rows and columns, as [1,] and [,1]."""
    if not re.search(r"(?m)^ *\[1,\]", text[:10_000]):
        return text
    if len(re.findall(r"(?m)^ *\[1,\]", text)) > 1:
        raise InputError("R has printed this matrix in several parts. Save it with write.csv.")
    return re.sub(r"\[,\d+\]|\[\d+,\]", "", text)


def delimiter_of(lines: list[str]) -> str:
    """The first of these marks that stands inside half of the lines. Otherwise, spaces."""
    bare = [re.sub(r'"[^"]*"', "q", line).strip(" ") for line in lines]
    bare = [line for line in bare if line.strip("\t;,|")] or bare

    def is_common(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in bare) >= max(len(bare), 1)

    if is_common(r"\S *\t+ *\S") and not is_common(r",\t|\t,"):
        return "\t"
    for mark in ";|":
        if is_common(rf"[{mark}].*[^\s;|]"):
            return mark
    are_decimal = not any(re.search(r"(?<!\d),|,(?!\d)|,\S*,", line) for line in bare) and is_common(r"\S +\S")
    if is_common(",") and not are_decimal:
        return ","
    return next((mark for mark in ";\t" if is_common(mark) and not is_common(r"\S +\S")), " ")


def split(lines: list[Line], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """A quoted cell is data, whatever it holds."""
    if delimiter == " ":
        texts = (line.replace("\t", " ").strip(" ,;") + "\n" for _, line in lines)
    else:
        texts = (line.rstrip(" ;" if delimiter == "," else " ") + "\n" for _, line in lines)
    reader, read = csv.reader(texts, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            yield lines[read][0], [cell.strip() for cell in cells]
            read = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {lines[read][0]}: {error}. Is a quotation mark left open?") from None


def cells_in(line: str) -> list[str]:
    """For a line that has no names, so that spaces and commas always part it. An empty cell stays, as ''."""
    [(_, cells)] = split([(1, line)], delimiter := delimiter_of([line]))
    if delimiter in "\t;":
        cells = [re.sub(r"^(-?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", cell) for cell in cells]  # a decimal comma
    return [part for cell in cells for part in re.findall(r"[^\s,]+", cell) or [""]]
