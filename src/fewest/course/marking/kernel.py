"""The kernel's side of marking. `executing` calls `begin` in each new kernel, and the others around each cell."""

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

_RUNNING, _SHOW, _IS_EXCUSED = "_marking_running", "_marking_show", "_marking_is_excused"  # built-in names
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class _Statements(ast.NodeTransformer):
    """Runs each statement of a student's cell on its own, so that an error in one does not lose the others."""

    def __init__(self, shell: Any, progress: Path) -> None:
        self.shell, self.progress, self.folder = shell, progress, os.getcwd() + os.sep
        self.students_source: str | None = None  # of the next cell, if it is a student's
        self.is_pending = self.is_lecturers_cell = False
        self.stopped_at: int | None = None
        self.lecturers_files: set[str] = set()

    def pre_run_cell(self, info: Any) -> None:
        self.is_pending = info.raw_cell == self.students_source
        self.is_lecturers_cell = not self.is_pending

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        if not self.is_pending:
            return cell
        self.is_pending = False  # A magic such as %time comes here again, with its own statement.
        body: list[ast.stmt] = []
        for number, statement in enumerate(cell.body):
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                body.append(statement)
            elif not self._is_left_out(number, statement):
                body.append(self._wrapped(number, statement, is_last=statement is cell.body[-1]))
        return ast.fix_missing_locations(ast.Module(body, []))

    def visit_Assert(self, check: ast.Assert) -> ast.Assert:
        """A comparison with a solver that is switched off must not end the loop or the function that it is in."""
        check.test = ast.BoolOp(ast.Or(), [check.test, _call(_IS_EXCUSED)])
        return check

    def _is_left_out(self, number: int, statement: ast.stmt) -> bool:
        if self.stopped_at is None or number < self.stopped_at:
            return False
        return number == self.stopped_at or not isinstance(statement, _DEFINITIONS)

    def _wrapped(self, number: int, statement: ast.stmt, is_last: bool) -> ast.stmt:
        first_line = ast.unparse(statement).partition("\n")[0][:120]
        if is_last and isinstance(statement, ast.Expr):
            statement.value = _call(_SHOW, statement.value)
        running = ast.withitem(_call(_RUNNING, ast.Constant(number), ast.Constant(first_line)))
        return ast.copy_location(ast.With([running], [self.visit(statement)]), statement)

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
            if withholding.called:
                print("Ready-made solvers are switched off during marking, which may have caused this error.")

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
    shell.builtin_trap.auto_builtins |= {
        _RUNNING: _statements.running,
        _SHOW: shell.displayhook,
        _IS_EXCUSED: lambda: bool(withholding.called) and not _statements.is_lecturers_cell,
    }
    withholding.withhold(_statements.is_students)


def before_cell(source: str, is_locked: bool, stopped_at: int | None) -> None:
    """If an earlier kernel was stopped at a statement of this cell, only definitions are run from there on."""
    _statements.students_source, _statements.stopped_at = None if is_locked else source, stopped_at
    if is_locked:
        _statements.lecturers_files.add(_statements.shell.compile.get_code_name(source, source, 0))


def after_cell() -> None:
    """That this call works shows that the cell has left the kernel usable."""
    _statements.students_source = None


def after_failure(assignment: str, test: str) -> None:
    """Later parts that are built on a wrong answer get a right one in its place."""
    if stand_ins := torus.STAND_INS.get((assignment, test)):
        _statements.shell.user_ns.update(stand_ins)
        print(f"The later parts are marked with a right {' and '.join(stand_ins)} in place of yours.")


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
