"""A client's side of a shared collection. Searches read only the local copy; a background thread syncs it."""

import functools
import json
import logging
import threading
import time
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import Any

from fewest.core.errors import FewestError
from fewest.tiles.puzzle import MOVES, OFF_BOARD
from fewest.tiles.references import collection
from fewest.tiles.references.reference import Reference

REQUEST_SECONDS = 10
SYNC_SECONDS = 5.0  # between syncs during a long job
PER_REQUEST = 100
MAX_REPLY_BYTES = 8 << 20
UNAUTHORISED, QUEUE_FULL = 401, 429

log = logging.getLogger("fewest")


@functools.cache
def link_to(url: str, token: str | None, path: Path) -> "Link":
    """One for each process, so that a lost server gives one notice."""
    return Link(url, token, collection.Collection(path))


class Link:
    def __init__(self, url: str, token: str | None, local: collection.Collection) -> None:
        self._url, self._token, self._local = url.rstrip("/"), token, local
        self._changed = threading.Condition()
        self._asked = self._answered = 0  # syncs
        self._asked_at, self._noticed = 0.0, False
        self.trouble: str | None = None  # in the latest sync

    def sync(self, wait: float) -> bool:
        """Send and fetch what is new. Returns whether that was done within `wait` seconds."""
        with self._changed:
            if self._asked == self._answered:
                threading.Thread(target=self._keep_up, name="references", daemon=True).start()
            self._asked, self._asked_at = self._asked + 1, time.monotonic()
            ticket = self._asked
            is_over = self._changed.wait_for(lambda: self._answered >= ticket, wait)
            if wait and not is_over:
                self._notice(f"The server {self._url} is slow to answer")
            return is_over and not self.trouble

    def sync_if_due(self) -> None:
        if time.monotonic() - self._asked_at > SYNC_SECONDS:
            self.sync(wait=0)

    def _keep_up(self) -> None:
        while True:
            ticket, trouble = self._asked, self._exchange()
            with self._changed:
                if trouble:
                    self._notice(trouble)
                elif self.trouble:
                    self._noticed = False  # It is back. Losing it again is news.
                self._answered, self.trouble = ticket, trouble
                self._changed.notify_all()
                if self._asked == ticket:
                    return

    def _notice(self, trouble: str) -> None:
        if not self._noticed:
            log.warning("%s. Carrying on with the local references, which will sync later.", trouble)
        self._noticed = True

    def _exchange(self) -> str | None:
        try:
            while self._fetch_some():
                pass
            while self._token and self._send_some():
                pass
        except urllib.error.HTTPError as error:
            reasons = {UNAUTHORISED: "refused the token in FEWEST_TOKEN", QUEUE_FULL: "has a full queue"}
            return f"The server {self._url} {reasons.get(error.code, f'answered with status {error.code}')}"
        except (OSError, HTTPException) as error:
            return f"Cannot reach the server {self._url} ({getattr(error, 'reason', error)})"
        except (FewestError, ValueError, LookupError, TypeError, RecursionError) as error:
            return f"Cannot sync with {self._url} ({error})"
        return None

    def _fetch_some(self) -> bool:
        with self._local.transaction() as db:
            generation, after = collection.setting(db, "server generation", ""), collection.setting(db, "server id", 0)
        reply = self._request(f"/v1/references?after={after}&generation={generation}")
        references = [Reference.from_dict(fields) for fields in reply["references"]]
        if padded := next(filter(_has_a_short_cut, references), None):
            raise ValueError(f"its solution of {padded.board.typed()} is not the shortest")
        if not str(reply["generation"]).isalnum():
            raise ValueError("its reply is not a collection's")
        if references or reply["generation"] != generation:
            with self._local.transaction(writes=True) as db:
                if reply["generation"] != collection.setting(db, "server generation", ""):
                    # The server has removed something, or is another server. It sent from its start.
                    if db.execute("DELETE FROM boards WHERE origin = 'server'").rowcount:
                        collection.new_generation(db)
                elif collection.setting(db, "server id", 0) != after:
                    return True  # Another process here has just done the same.
                collection.insert(db, references, "server")
                collection.set_setting(db, "server generation", reply["generation"])
                collection.set_setting(db, "server id", int(reply["last"]))
        return bool(references and reply["more"])

    def _send_some(self) -> bool:
        if unsent := self._local.select("unsent", limit=PER_REQUEST):
            reply = self._request("/v1/submissions", {"references": [entry.to_dict() for entry in unsent.values()]})
            taken = list(unsent)[: int(reply["taken"])]
            with self._local.transaction(writes=True) as db:
                db.executemany("UPDATE boards SET unsent = 0 WHERE id = ?", zip(taken))
            return bool(taken)
        return False

    def _request(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, {"Content-Type": "application/json"})
        if data:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with urllib.request.urlopen(request, timeout=REQUEST_SECONDS) as reply:
            return json.loads(reply.read(MAX_REPLY_BYTES))


def _has_a_short_cut(reference: Reference) -> bool:
    """Whether one move joins two boards that are far apart on its path. A whole proof is the server's work."""
    tiles, puzzle = bytearray(reference.board.tiles), reference.board.puzzle
    blank, neighbours, steps = tiles.index(0), puzzle.neighbours.tolist(), {bytes(tiles): 0}
    for step, move in enumerate(reference.moves, 1):
        cell = neighbours[blank][MOVES.index(move)]
        tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
        if steps.setdefault(bytes(tiles), step) != step:
            return True
        for cell in set(neighbours[blank]) - {OFF_BOARD}:
            tiles[blank], tiles[cell] = tiles[cell], 0
            if steps.get(bytes(tiles), step) < step - 1:
                return True
            tiles[blank], tiles[cell] = 0, tiles[blank]
    return False
