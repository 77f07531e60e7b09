"""The public face of a collection. Whatever enters through it is proved shortest by solving it here."""

import json
import math
import numbers
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fewest import text as plain
from fewest.core.errors import FewestError, InputError, check_format
from fewest.core.words import counted, located, quoted
from fewest.runtime.files import not_ours, write_whole
from fewest.search import solving
from fewest.search.planning import Request
from fewest.tiles.board import BoardLike, as_boards
from fewest.tiles.ida.choice import is_trusted
from fewest.tiles.references import collection
from fewest.tiles.references.advice import Adviser
from fewest.tiles.references.reference import Reference
from fewest.tiles.result import TileResult

if TYPE_CHECKING:
    from fewest.tiles.references.link import Link

KIND, FORMAT = "fewest references", 1
CHECK_SECONDS = 60.0


class Fault(NamedTuple):
    entry: str
    reason: str
    is_certain: bool = True  # If not, the time limit came before a proof either way.


class References:
    """A collection of reference boards. Pass it to a solver as `references=`.

    Args:
        path: Its SQLite file, by default in FEWEST_DATA_DIR. A new one holds the 17 boards that need 80 moves.
        server: The address of `fewest references serve`, to keep in sync with; by default FEWEST_SERVER.
        token: The server's, to send it what is learned; by default FEWEST_TOKEN.
        learns: Whether a search that passes the cutoff stores its board.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        server: str | None = None,
        token: str | None = None,
        learns: bool = True,
    ) -> None:
        server = os.environ.get("FEWEST_SERVER") if server is None else server
        if server and not re.match(r"https?://[^\s/]", server):
            raise InputError(f"The server's address must begin with http:// or https://, not {quoted(server)}.")
        self.collection, self.learns = collection.Collection(path), learns
        self.path = self.collection.path
        self.link: Link | None = None
        if server:
            from fewest.tiles.references.link import link_to

            self.link = link_to(server, (token or os.environ.get("FEWEST_TOKEN", "")).strip() or None, self.path)

    def __len__(self) -> int:
        with self.collection.transaction() as db:
            return int(db.execute("SELECT count(*) FROM boards").fetchone()[0])

    def __iter__(self) -> Iterator[Reference]:
        return iter(self.collection.select().values())

    def __repr__(self) -> str:
        return f"<References: {counted(len(self), 'board')}, cutoff {self.cutoff:g} s>"

    def adviser(self) -> Adviser:
        """What a solver consults, for one job."""
        return Adviser(self.collection, self.link, self.learns)

    @property
    def cutoff(self) -> float:
        """A search that takes this many seconds stores its board."""
        with self.collection.transaction() as db:
            return float(collection.setting(db, "cutoff", collection.DEFAULT_CUTOFF))

    @cutoff.setter
    def cutoff(self, seconds: float) -> None:
        if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not 0 <= float(seconds) < math.inf:
            raise InputError(f"The cutoff must be 0 or more seconds, not {seconds!r}.")
        with self.collection.transaction(writes=True) as db:
            collection.set_setting(db, "cutoff", float(seconds))

    def add(self, boards: Iterable[BoardLike], **options: Any) -> list[TileResult]:
        """Solve the boards, and store each as soon as it is proved. The options are those of `tiles.solve`."""
        results = []
        for result in _solved(boards, **options):
            if result.status == "optimal":
                self.collection.store([Reference(result.board, result.moves or "")], "added")
            results.append(result)
        return results

    def remove(self, boards: Iterable[BoardLike]) -> int:
        """Returns how many were there."""
        return self.collection.remove(as_boards(boards))

    def verify(self, *, remove: bool = False, time_limit: float | None = CHECK_SECONDS, **options: Any) -> list[Fault]:
        """Solve every entry again, without references. `remove` drops those that are certainly wrong."""
        damaged = self.collection.damaged(remove)
        entries = list(self.collection.select("id NOT IN (SELECT value FROM json_each(?))", str(damaged)).values())
        faults = {entry: fault for entry, fault in checked(entries, time_limit=time_limit, **options) if fault}
        if remove:
            self.collection.remove(entry.board for entry, fault in faults.items() if fault.is_certain)
        return [Fault(f"entry {number}", "damaged") for number in damaged] + list(faults.values())

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write JSON lines, and return how many references they hold.

        It replaces an earlier export only if the collection still has all of its boards.
        """
        if Path(path).exists() and Path(path).samefile(self.path):
            raise InputError(f"{path} is the collection itself. Export to another file.")
        entries = [reference.to_dict() for reference in self]
        if Path(path).is_file() and Path(path).stat().st_size:
            self._require_nothing_lost(Path(path))
        header = {"kind": KIND, "format": FORMAT}
        try:
            write_whole(Path(path), "".join(json.dumps(line) + "\n" for line in [header, *entries]))
        except OSError as error:
            raise FewestError(f"Cannot write {path}: {error.strerror}.") from None
        return len(entries)

    def _require_nothing_lost(self, path: Path) -> None:
        try:
            earlier = _read_export(path)
        except InputError:
            raise not_ours(path) from None
        if lost := {entry.board for entry in earlier} - {entry.board for entry in self}:
            raise InputError(
                f"{path} holds {counted(len(lost), 'board')} that the collection lacks, so it was left alone. "
                "Import it first, or export to another file."
            )

    def import_from(
        self, path: str | os.PathLike[str], *, time_limit: float | None = CHECK_SECONDS, **options: Any
    ) -> tuple[int, list[Fault]]:
        """From an export or a backup. Returns how many were added, and those refused on solving them again."""
        have = {board: len(moves) for board, moves in self.collection.select("origin != 'server'").values()}
        entries = [entry for entry in read_references(path) if have.get(entry.board) != len(entry.moves)]
        added, faults = 0, []
        results = _solved([entry.board for entry in entries], time_limit=time_limit, **options)
        for entry, result in zip(entries, results, strict=True):
            if fault := _fault_of(entry, result):
                faults.append(fault)
                if result.status == "optimal":
                    self.collection.correct(Reference(entry.board, result.moves or ""))
            else:
                added += self.collection.store([entry], "imported")
        return added, faults

    def reset(self) -> Path:
        """Go back to the starting boards and cutoff. Returns the path of a backup."""
        return self.collection.reset()

    def sync(self, *, time_limit: float = 60) -> None:
        """Send and fetch what is new, and wait for it. Solvers do this in the background."""
        if not self.link:
            raise InputError("There is no server to sync with. Give --server, or set FEWEST_SERVER.")
        if not self.link.sync(wait=time_limit):
            raise FewestError(f"{self.link.trouble or 'The server did not answer in time'}.")


def as_references(choice: object) -> References | None:
    """From a solver's option."""
    if not isinstance(choice, bool | References | None):
        raise InputError(f"`references` is True, False or a tiles.References, not {choice!r}.")
    return choice if isinstance(choice, References) else References() if choice else None


def checked(entries: list[Reference], **options: Any) -> Iterator[tuple[Reference, Fault | None]]:
    """Each entry, with what is wrong with it."""
    for entry, result in zip(entries, _solved([entry.board for entry in entries], **options), strict=True):
        yield entry, _fault_of(entry, result)


def _fault_of(entry: Reference, result: TileResult) -> Fault | None:
    name, length = entry.board.typed(), len(entry.moves)
    if result.status == "optimal" and result.length != length:
        return Fault(name, f"it has {length} moves, but needs only {result.length}")
    is_proved = (result.lower_bound or 0) >= length
    return None if is_proved else Fault(name, "not proved within the time limit", is_certain=False)


def read_references(path: str | os.PathLike[str]) -> list[Reference]:
    with located(plain.name_of(path)):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if file.read(15) == b"SQLite format 3":
                    return [Reference.from_dict(entry.to_dict()) for entry in References(path, server="")]
        return _read_export(path)


def _read_export(path: str | os.PathLike[str]) -> list[Reference]:
    lines = [(number, line) for number, line in enumerate(plain.read(path).split("\n"), 1) if line.strip()]
    header = _object(*lines[0]) if lines and lines[0][1].lstrip().startswith("{") else {}
    if header.get("kind") != KIND or not isinstance(header.get("format"), int):
        raise InputError("This is not an export of references. For plain boards, use: fewest references add")
    check_format(header["format"], FORMAT, "This export")
    references = []
    for number, line in lines[1:]:
        fields = _object(number, line)
        with located(f"line {number}"):
            references.append(Reference.from_dict(fields))
    return references


def _object(number: int, line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"line {number}: this is not a JSON object. Is the file cut short?") from None


def _solved(boards: Iterable[BoardLike], *, progress: bool = True, **options: Any) -> Iterator[TileResult]:
    as_references(options.pop("references", None))  # They are not used: what is stored is no proof of itself.
    request = Request.checked(**options)
    if not is_trusted(request):
        raise InputError("Only a built-in heuristic may prove a reference: one wrong entry would spoil other answers.")
    return solving.results(as_boards(boards), request, "Solving", progress)
