"""One collection for a class. docs/references.md describes the routes.

Replaying a solution does not prove it the shortest, and one wrong entry would spoil everyone's answers. So a submission
waits in a bounded queue, on disk, until the server has solved its board again.
"""

import json
import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable
from typing import Annotated, Any

from fewest.core.errors import FewestError, InputError, missing_extra
from fewest.tiles.references import collection
from fewest.tiles.references.admin import checked
from fewest.tiles.references.reference import Reference

try:
    import uvicorn
    from fastapi import FastAPI, HTTPException, Query, Request
    from fastapi.concurrency import run_in_threadpool
    from fastapi.responses import JSONResponse
    from starlette.requests import ClientDisconnect
except ImportError:
    raise missing_extra("The server", "server") from None

MAX_REQUEST_BYTES, MAX_PER_REQUEST, MAX_QUEUE, PAGE = 1 << 20, 100, 1000, 500
IDLE_SECONDS = 0.05

log = logging.getLogger("fewest")


def make_app(shared: collection.Collection, token: str) -> FastAPI:
    app = FastAPI(title="fewest references", openapi_url=None)

    @app.exception_handler(FewestError)
    def refuse(_: Request, error: FewestError) -> JSONResponse:
        if isinstance(error, InputError):
            return JSONResponse({"detail": str(error)}, 422)
        log.warning("%s", error)
        return JSONResponse({"detail": "The collection cannot be used just now."}, 503)

    @app.exception_handler(ClientDisconnect)
    def hang_up(_: Request, __: ClientDisconnect) -> JSONResponse:
        return JSONResponse({"detail": "The request was cut short."}, 400)

    @app.get("/v1/status")
    def status() -> dict[str, int]:
        with shared.transaction() as db:
            return {"references": _count(db, "boards"), "queued": _count(db, "submissions")}

    @app.get("/v1/references")
    def references(after: Annotated[int, Query(ge=0, lt=1 << 62)] = 0, generation: str = "") -> dict[str, Any]:
        with shared.transaction() as db:
            current = collection.setting(db, "generation")
            after = after if generation == current else 0
            page = shared.read(db, "id > ?", after, limit=PAGE)
        entries = [reference.to_dict() for reference in page.values()]
        return {
            "generation": current,
            "references": entries,
            "last": max(page, default=after),
            "more": len(page) == PAGE,
        }

    @app.post("/v1/submissions", status_code=202)
    async def submit(request: Request) -> dict[str, int]:
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise HTTPException(413, f"A request may have at most {MAX_REQUEST_BYTES:,} bytes.")
        return {"taken": await run_in_threadpool(_enqueue, shared, body)}

    return app


def _enqueue(shared: collection.Collection, body: bytes) -> int:
    """Returns how many of the references, from the first on, are now safe with the server."""
    try:
        entries = list(json.loads(body)["references"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError('Send JSON: {"references": [{"board": ..., "goal": ..., "moves": ...}]}.') from None
    if len(entries) > MAX_PER_REQUEST:
        raise HTTPException(413, f"A request may have at most {MAX_PER_REQUEST} references.")
    references, taken = [Reference.from_dict(fields) for fields in entries], 0
    with shared.transaction(writes=True) as db:
        for reference in references:
            if not db.execute(
                f"SELECT 1 FROM boards WHERE {collection.KEY}", collection.key_of(reference.board)
            ).fetchone():
                if _count(db, "submissions") >= MAX_QUEUE:
                    break
                db.execute("INSERT OR IGNORE INTO submissions VALUES (NULL, ?)", (json.dumps(reference.to_dict()),))
            taken += 1
    if references and not taken:
        raise HTTPException(429, "The queue is full. Try again later.", {"Retry-After": "60"})
    return taken


def check_next(shared: collection.Collection, time_limit: float) -> bool:
    """Admit or refuse the oldest submission. Returns whether there was one."""
    with shared.transaction() as db:
        row = db.execute("SELECT id, reference FROM submissions ORDER BY id LIMIT 1").fetchone()
    if row is None:
        return False
    admitted = []
    try:
        [(reference, fault)] = checked([Reference.from_dict(json.loads(row[1]))], time_limit=time_limit, progress=False)
        if fault:
            log.warning("Refused %s: %s.", fault.entry, fault.reason)
        admitted = [] if fault else [reference]
    except (FewestError, ValueError, MemoryError) as error:
        log.warning("Refused a submission: %s", error)
    with shared.transaction(writes=True) as db:
        collection.insert(db, admitted, "submitted")
        db.execute("DELETE FROM submissions WHERE id = ?", row[:1])
    return True


def serve(
    shared: collection.Collection, host: str, port: int, token: str, time_limit: float, ready: Callable[[str], None]
) -> None:
    """Until interrupted. `ready` is told the address."""

    def check_for_ever() -> None:
        while threading.main_thread().is_alive():
            try:
                if not check_next(shared, time_limit):
                    time.sleep(IDLE_SECONDS)
            except FewestError as error:  # a full disk, say
                log.warning("%s", error)
                time.sleep(5)

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    threading.Thread(target=check_for_ever, name="checker", daemon=True).start()
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    config = uvicorn.Config(make_app(shared, token), log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _count(db: Any, table: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
