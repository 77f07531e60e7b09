"""A collection of references, in an SQLite file that many processes can use at once. See docs/storage.md."""

import datetime
import os
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import xxhash

from fewest.core.errors import FewestError, InputError, check_format
from fewest.runtime.machine import data_dir
from fewest.tiles.board import Board, trusted_board
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.references.reference import Reference
from fewest.tiles.sets import starting_references

SCHEMA_VERSION = 1
APPLICATION_ID = 0x66657773  # "fews"
BUSY_SECONDS, POLL_SECONDS = 60, 0.05
DEFAULT_CUTOFF = 0.01  # about 300,000 nodes: the slow end of the hard set, and hardly any random board
SCHEMA = (
    """CREATE TABLE boards (
        id INTEGER PRIMARY KEY AUTOINCREMENT, columns INTEGER NOT NULL, goal BLOB NOT NULL, tiles BLOB NOT NULL,
        moves TEXT NOT NULL, checksum INTEGER NOT NULL, origin TEXT NOT NULL, unsent INTEGER NOT NULL,
        UNIQUE (columns, goal, tiles))""",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE submissions (id INTEGER PRIMARY KEY AUTOINCREMENT, reference TEXT NOT NULL UNIQUE)",
)


class Collection:
    """Storage alone: it trusts its callers that a solution is the shortest. Each call is one transaction."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = (data_dir() / "references.sqlite" if path is None else Path(path)).absolute()
        with self.transaction() as db:
            is_new = self._is_new(db)
        if is_new:
            with self.transaction(writes=True) as db:
                if self._is_new(db):  # Another process may have come first.
                    for statement in SCHEMA:
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
                    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    _start_afresh(db)

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """When it ends, its changes are on the disk."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=POLL_SECONDS, isolation_level=None)) as db:
                _patiently(db, "BEGIN IMMEDIATE" if writes else "BEGIN")
                _patiently(db, "PRAGMA schema_version")  # which takes the lock for reading
                yield db
                _patiently(db, "COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise FewestError(f"Cannot use the references in {self.path}: {error}.") from None

    def store(self, references: Iterable[Reference], origin: str) -> int:
        """Returns how many were new."""
        with self.transaction(writes=True) as db:
            return insert(db, references, origin)

    def correct(self, reference: Reference) -> None:
        """Store it only in place of a longer solution of its board."""
        with self.transaction(writes=True) as db:
            if _remove_longer(db, [(*key_of(reference.board), reference.moves)]):
                insert(db, [reference], "added")

    def remove(self, boards: Iterable[Board]) -> int:
        with self.transaction(writes=True) as db:
            count = db.executemany(f"DELETE FROM boards WHERE {KEY}", map(key_of, boards)).rowcount
            if count:
                new_generation(db)
            return count

    def select(self, condition: str = "1", *values: Any, limit: int = -1) -> dict[int, Reference]:
        """By id. `condition` is SQL of fewest's own."""
        with self.transaction() as db:
            return self.read(db, condition, *values, limit=limit)

    def read(self, db: sqlite3.Connection, condition: str, *values: Any, limit: int = -1) -> dict[int, Reference]:
        query = f"SELECT id, checksum, columns, goal, tiles, moves FROM boards WHERE {condition} ORDER BY id LIMIT ?"
        references, puzzles = {}, dict[tuple[int, bytes], Puzzle]()
        for number, checksum, columns, goal, tiles, moves in db.execute(query, (*values, limit)):
            if checksum != _checksum(columns, goal, tiles, moves):  # One wrong entry would spoil other answers.
                raise FewestError(f"Entry {number} of {self.path} is damaged. Run: fewest references verify --remove")
            if (puzzle := puzzles.get((columns, goal))) is None:
                puzzle = puzzles[columns, goal] = Puzzle(len(goal) // columns, columns, tuple(goal))
            references[number] = Reference(trusted_board(puzzle, tuple(tiles)), moves)
        return references

    def damaged(self, remove: bool = False) -> list[int]:
        """The ids of the entries whose checksums fail."""
        with self.transaction(writes=remove) as db:
            rows = db.execute("SELECT id, checksum, columns, goal, tiles, moves FROM boards").fetchall()
            numbers = [number for number, checksum, *fields in rows if checksum != _checksum(*fields)]
            if remove and numbers:
                db.executemany("DELETE FROM boards WHERE id = ?", zip(numbers))
                new_generation(db)
            return numbers

    def reset(self) -> Path:
        """Back to the starting boards and cutoff. Returns the backup."""
        stamp = datetime.datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        backup = self.path.with_name(f"{self.path.stem}-backup-{stamp}{self.path.suffix}")
        with self.transaction(writes=True) as db:  # Nobody can write between the backup and the reset.
            with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(backup)) as target:
                source.backup(target)
            db.execute("DELETE FROM boards")
            db.execute("DELETE FROM settings")
            _start_afresh(db)
        return backup

    def _is_new(self, db: sqlite3.Connection) -> bool:
        version, application = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id")
        )
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return True
        if application != APPLICATION_ID:
            raise InputError(f"{self.path} is not a collection of references. It was left alone.")
        check_format(version, SCHEMA_VERSION, self.path)
        return False


KEY = "columns = ? AND goal = ? AND tiles = ?"


def _patiently(db: sqlite3.Connection, statement: str) -> None:
    """Wait for another process's lock in Python, which hears Ctrl-C, rather than inside SQLite."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


def key_of(board: Board) -> tuple[int, bytes, bytes]:
    return board.puzzle.columns, bytes(board.puzzle.goal), bytes(board.tiles)


def insert(db: sqlite3.Connection, references: Iterable[Reference], origin: str) -> int:
    rows = [(*key_of(board), moves) for board, moves in references]
    _remove_longer(db, rows)
    is_news = origin not in ("default", "server")
    query = "INSERT INTO boards VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (columns, goal, tiles) DO "
    # A copy of a server's board goes when the server drops it, unless it has become our own.
    query += "UPDATE SET origin = excluded.origin WHERE origin = 'server'" if is_news else "NOTHING"
    return max(db.executemany(query, [(*row, _checksum(*row), origin, is_news) for row in rows]).rowcount, 0)


def _remove_longer(db: sqlite3.Connection, rows: list[tuple[Any, ...]]) -> int:
    """A shorter solution proves a stored one wrong."""
    if count := max(db.executemany(f"DELETE FROM boards WHERE {KEY} AND length(moves) > length(?)", rows).rowcount, 0):
        new_generation(db)
    return count


def setting(db: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return row[0] if row else default


def set_setting(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def new_generation(db: sqlite3.Connection) -> None:
    """Within a generation, boards are only added. So a copy can catch up by id, or else knows to start again."""
    set_setting(db, "generation", uuid.uuid4().hex)


def _start_afresh(db: sqlite3.Connection) -> None:
    insert(db, map(Reference._make, starting_references()), "default")
    new_generation(db)


def _checksum(columns: Any, goal: Any, tiles: Any, moves: Any) -> int | None:
    try:
        return xxhash.xxh32_intdigest(goal + tiles + moves.encode(), seed=columns)
    except (TypeError, AttributeError):
        return -1
