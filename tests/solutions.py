"""The model answers to the exercises of the lessons and studies, and their mutants."""

import ast
import functools
import itertools
import linecache
import re
from pathlib import Path

from fewest import lab, mario, tiles
from fewest.course.copying import with_solutions
from mutation import mutants

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
WITH_EXERCISES = [next(NOTEBOOKS.glob(f"*/{path.stem}.ipynb")) for path in sorted(NOTEBOOKS.glob("solutions/*.py"))]
_FILES = itertools.count()


def asked_in(text):
    return re.findall(r'lab\.exercise\(\s*\\?"(.*?)\\?"', text)


def run(source, names):
    """As a notebook runs a cell, so that its lines can be shown."""
    file = f"<cell {next(_FILES)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), names)
    return names


@functools.cache
def definitions(notebook):
    """The imports and functions of a notebook, with its solutions."""
    names = {"lab": lab, "mario": mario, "tiles": tiles}
    for cell in with_solutions(notebook).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else ():
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
                run(ast.get_source_segment(cell.source, node), names)
    return names


class Solution:
    """An exercise's cell, up to the line that hands in the answer."""

    def __init__(self, notebook, cell):
        self.notebook = notebook
        self.source, self.variable = re.match(r'(.*)^[^\n]*lab\.exercise\(".*?", (\w+)\)', cell, re.S | re.M).groups()

    def answer(self, source=None):
        return run(source or self.source, dict(definitions(self.notebook)))[self.variable]

    def edited(self, *edits):
        source = self.source
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        return self.answer(source)

    def mutants(self):
        return mutants(self.source)

    def near_misses(self):
        """Of a value. It is written out first, as the code that found it may be slow."""
        value = self.answer()
        if isinstance(value, mario.Level | mario.Game):
            source = self.source
        else:
            source = f"{self.variable} = {value.typed() if isinstance(value, tiles.Board) else value!r}"
        found = [(change.replace(f"{self.variable} = ", ""), mutant) for change, mutant in mutants(source)]
        for text in dict.fromkeys(re.findall(r"""(?<=['"])[\w./ #-]{3,}(?=['"])""", source)):
            found += [(f"{text!r} → {typo!r}", source.replace(text, typo, 1)) for typo in _typos(text)]
        return found


def _typos(text):
    places = range(len(text))
    dropped = [text[:at] + text[at + 1 :] for at in places]
    swapped = [text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in places[:-1]]
    swapped += [text[:at] + text[at + 2] + text[at + 1] + text[at] + text[at + 3 :] for at in places[:-2]]
    return [typo for typo in dict.fromkeys([*dropped, *swapped, text.lower(), text[::-1]]) if typo != text]


SOLUTIONS = {
    name: Solution(notebook, cell)
    for notebook in WITH_EXERCISES
    for cell in (NOTEBOOKS / "solutions" / f"{notebook.stem}.py").read_text("utf-8").split("# %%\n")
    for name in asked_in(cell)
}
