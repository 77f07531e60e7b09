"""The kernel's side of marking. `executing` calls `begin` in each new kernel, and `before_cell` before each cell."""

import ast
import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from IPython import get_ipython

from fewest.course.marking import torus, withholding

_WRAPPER = "_marked_statement"


class _Statements(ast.NodeTransformer):
    """Runs each statement of a student's cell on its own, so that an error in one does not lose the others."""

    def __init__(self, shell: Any, progress: Path) -> None:
        self.shell, self.progress, self.folder = shell, progress, os.getcwd() + os.sep
        self.students_source: str | None = None  # of the next cell, if it is a student's
        self.is_pending = False
        self.stopped_at: int | None = None
        self.lecturers_files: set[str] = set()

    def pre_run_cell(self, info: Any) -> None:
        self.is_pending = info.raw_cell == self.students_source

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        if not self.is_pending:
            return cell
        self.is_pending = False  # A magic such as %time comes here again, with its own statement.
        body: list[ast.stmt] = []
        for number, statement in enumerate(cell.body):
            is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
            if number == self.stopped_at:
                continue
            if self.stopped_at is not None and number > self.stopped_at and not is_definition:
                continue
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                body.append(statement)
                continue
            if isinstance(statement, ast.Expr) and statement is cell.body[-1]:  # Jupyter shows its value.
                shown = ast.Call(ast.Name(f"{_WRAPPER}_value", ast.Load()), [statement.value], [])
                text, statement = ast.unparse(statement), ast.copy_location(ast.Expr(shown), statement)
            else:
                text = ast.unparse(statement)
            label = [ast.Constant(number), ast.Constant(text.partition("\n")[0][:120])]
            wrapper = ast.withitem(ast.Call(ast.Name(_WRAPPER, ast.Load()), label, []))
            body.append(ast.copy_location(ast.With([wrapper], [statement]), statement))
        return ast.fix_missing_locations(ast.Module(body, []))

    @contextlib.contextmanager
    def running(self, number: int, first_line: str) -> Iterator[None]:
        self.progress.write_text(f"{number} {first_line}", encoding="utf-8")  # It outlasts the kernel.
        try:
            yield
        except MemoryError:
            raise
        except BaseException as error:
            trace = error.__traceback__
            self.shell.showtraceback((type(error), error, trace and trace.tb_next), tb_offset=0)

    def is_students(self, frame: FrameType) -> bool:
        if frame.f_globals is self.shell.user_ns:
            return frame.f_code.co_filename not in self.lecturers_files
        file = frame.f_globals.get("__file__")  # A student may hand in modules beside the notebook.
        return isinstance(file, str) and file.startswith(self.folder)


_statements: _Statements


def begin(progress: str) -> None:
    """`progress` is a file, which will name the statement that is running."""
    global _statements
    shell = get_ipython()
    _statements = _Statements(shell, Path(progress))
    shell.ast_transformers.append(_statements)
    shell.events.register("pre_run_cell", _statements.pre_run_cell)
    shell.ask_exit = sys.exit  # Or else exit() would end the kernel a moment later, during the next cell.
    shell.InteractiveTB.set_mode("Plain")  # The usual mode takes many seconds over a deep recursion.
    shell.builtin_trap.auto_builtins |= {_WRAPPER: _statements.running, f"{_WRAPPER}_value": shell.displayhook}
    withholding.withhold(_statements.is_students)


def before_cell(source: str, is_locked: bool, stopped_at: int | None) -> None:
    """If an earlier kernel was stopped at a statement of this cell, only definitions are run from there on."""
    _statements.students_source, _statements.stopped_at = None if is_locked else source, stopped_at
    if is_locked:
        _statements.lecturers_files.add(_statements.shell.compile.get_code_name(source, source, 0))


def after_failure(assignment: str, test: str) -> None:
    """Later parts that are built on a wrong answer get a right one in its place."""
    if stand_ins := torus.STAND_INS.get((assignment, test)):
        _statements.shell.user_ns.update(stand_ins)
        print(f"The later parts are marked with a right {' and '.join(stand_ins)} in place of yours.")
