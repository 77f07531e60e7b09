"""A lesson's cells: finding one by its tag, and running one with only the cells that it depends on."""

import ast
import builtins
import contextlib
import io
import linecache
import symtable
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest.core.errors import InputError
from fewest.course.slides.outline import Reference

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Lesson:
    def __init__(self, path: Path) -> None:
        import nbformat

        self.path = path
        try:
            self.cells: list[Any] = nbformat.read(path, 4).cells
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, AttributeError, nbformat.ValidationError):
            raise InputError(f"{path} is not a notebook.") from None

    def index(self, reference: Reference) -> int:
        found = [at for at, cell in enumerate(self.cells) if reference.tag in cell.metadata.get("tags", ())]
        if len(found) != 1:
            how_many = f"{len(found)} cells have" if found else "no cell has"
            raise InputError(f"{reference.place}: in {self.path.name}, {how_many} the tag {reference.tag}.")
        return found[0]

    def cell(self, reference: Reference, cell_type: str) -> Any:
        cell = self.cells[self.index(reference)]
        if cell.cell_type != cell_type:
            raise InputError(f"{reference.place}: @{reference.kind} needs a {cell_type} cell.")
        return cell

    @contextlib.contextmanager
    def running(self, reference: Reference) -> Iterator[tuple[Any, list["Figure"]]]:
        """The value of the cell's last line, and the figures that the cell drew."""
        import matplotlib.pyplot as plt

        self.cell(reference, "code")
        *earlier, last = self._needed_for(self.index(reference))
        others, names = set(plt.get_fignums()), {"__name__": "__main__", "display": lambda *_: None}
        try:
            for index in earlier:
                self._run(index, names, reference)
            before = set(plt.get_fignums())
            value = self._run(last, names, reference)
            yield value, [plt.figure(number) for number in plt.get_fignums() if number not in before]
        finally:
            for number in set(plt.get_fignums()) - others:
                plt.close(number)

    def _needed_for(self, last: int) -> list[int]:
        """A cell that only mentions a variable is needed too, as it may change it."""
        symbols = {
            at: _globals(cell.source) for at, cell in enumerate(self.cells[: last + 1]) if cell.cell_type == "code"
        }
        imported = {symbol.get_name() for some in symbols.values() for symbol in some if symbol.is_imported()}
        needed, wanted = list[int](), set[str]()
        for index, some in reversed(symbols.items()):
            names = {symbol.get_name() for symbol in some} - imported - set(vars(builtins))
            if index == last or names & wanted or any(symbol.is_imported() for symbol in some):
                needed.insert(0, index)
                wanted |= names
        return needed

    def _run(self, index: int, names: dict[str, Any], reference: Reference) -> Any:
        source, file = _python(self.cells[index].source), f"<cell {index + 1} of {self.path.name}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)  # A stepper lists its code.
        try:
            tree = ast.parse(source, file)
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            with contextlib.redirect_stdout(io.StringIO()), contextlib.chdir(self.path.parent):
                exec(compile(tree, file, "exec"), names)
                if isinstance(last, ast.Expr):
                    return eval(compile(ast.Expression(last.value), file, "eval"), names)
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
            raise InputError(f"{reference.place}: cell {index + 1} of {self.path.name} failed. {failure}") from error
        return None


def _python(source: str) -> str:
    """Without the lines that are for Jupyter, such as `%matplotlib inline`."""
    return "".join(line for line in source.splitlines(keepends=True) if not line.startswith(("%", "!")))


def _globals(source: str) -> list[symtable.Symbol]:
    try:
        tables = [symtable.symtable(_python(source), "cell", "exec")]
    except SyntaxError:  # It defines nothing, and is reported only if a slide shows it.
        return []
    for table in tables:
        tables += table.get_children()
    return [symbol for table in tables for symbol in table.get_symbols() if symbol.is_global()]
