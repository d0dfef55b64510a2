"""The queue on disk. It has a lane for each kind of message, so that none holds up another."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from tracejury.collector._log import log
from tracejury.store._database import StoreFailedError
from tracejury.trajectory import TracejuryError

_FORMAT_VERSION = 1
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE messages (id INTEGER PRIMARY KEY, lane TEXT, items INTEGER, body BLOB);
CREATE INDEX in_order ON messages (lane, id);
CREATE TABLE tallies (lane TEXT PRIMARY KEY, queued, queued_bytes, sent, dropped);
PRAGMA user_version = {_FORMAT_VERSION};
COMMIT;
"""
_SHRINK_AFTER = 2**20


@dataclass(frozen=True, slots=True)
class Message:
    body: bytes
    items: int
    """How many spans, log records or posts it holds."""


@dataclass(slots=True)
class Tally:
    queued: int = 0
    queued_bytes: int = 0
    sent: int = 0
    dropped: int = 0


class Outbox:
    """For any thread of the one process that holds the store."""

    def __init__(self, path: Path, capacity: int) -> None:
        self._path, self._capacity = path, capacity
        self._turn = threading.Lock()
        self._taken: dict[str, int] = {}
        """The last message of each lane that is on its way, and so cannot be dropped for room."""
        self._freed = 0
        self._overflowing: set[str] = set()
        try:
            # Closing any handle on a file that SQLite has open would drop its locks.
            if not path.exists():
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            self._db = sqlite3.connect(path, check_same_thread=False)
            try:
                self._tallies = self._prepare()
            except BaseException:
                self._db.close()
                raise
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise TracejuryError(f"{path}: cannot open the outbox: {cause}") from error

    def close(self) -> None:
        with self._turn:
            self._db.close()

    def tally(self, lane: str) -> Tally:
        return self._tallies.get(lane) or Tally()

    def add(self, lane: str, messages: Iterable[Message], *, dropped: int = 0) -> None:
        """Returns once they are on disk. `dropped` counts what could not be made a message."""
        with self._writing() as tallies:
            tally = tallies.setdefault(lane, Tally())
            tally.dropped += dropped
            for message in messages:
                row = (lane, message.items, message.body)
                self._db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", row)
                tally.queued += message.items
                tally.queued_bytes += len(message.body)
            self._make_room(tallies)

    def take(self, lane: str, most_bytes: int) -> Message | None:
        """The oldest message, joined with as many of the next as fit. They stay until settled."""
        bodies: list[bytes] = []
        items = size = 0
        query = "SELECT id, items, body FROM messages WHERE lane = ? ORDER BY id"
        with self._using(), closing(self._db.execute(query, (lane,))) as rows:
            for number, count, body in rows:
                if bodies and size + len(body) > most_bytes:
                    break
                bodies.append(body)
                items, size, self._taken[lane] = items + count, size + len(body), number
        return Message(b"".join(bodies), items) if bodies else None

    def put_back(self, lane: str) -> None:
        with self._turn:
            self._taken.pop(lane, None)

    def settle(self, lane: str, *, dropped: int) -> None:
        """Removes what was taken, and counts as sent all of it that was not dropped."""
        with self._writing() as tallies:
            tally = tallies[lane]
            tally.sent += self._remove(lane, tally, 0, self._taken[lane]) - dropped
            tally.dropped += dropped
            del self._taken[lane]
        if not tally.queued:
            self._overflowing.discard(lane)
            self._shrink()

    def _prepare(self) -> dict[str, Tally]:
        [(version,)] = self._db.execute("PRAGMA user_version")
        if version > _FORMAT_VERSION:
            raise TracejuryError(
                f"{self._path}: its format {version} is newer than {_FORMAT_VERSION}, "
                "the latest that this tracejury reads; upgrade tracejury"
            )
        if not version:
            self._db.executescript(_SCHEMA)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
            f"PRAGMA journal_size_limit = {8 * _SHRINK_AFTER}"
        )
        return {lane: Tally(*rest) for lane, *rest in self._db.execute("SELECT * FROM tallies")}

    def _make_room(self, tallies: dict[str, Tally]) -> None:
        """From the fullest lane, so that one dead destination costs the others nothing."""
        query = "SELECT min(id) FROM messages WHERE lane = ? AND id > ?"
        while sum(each.queued_bytes for each in tallies.values()) > self._capacity:
            lane = max(tallies, key=lambda name: tallies[name].queued_bytes)
            [(oldest,)] = self._db.execute(query, (lane, self._taken.get(lane, 0)))
            if oldest is None:
                return
            tallies[lane].dropped += self._remove(lane, tallies[lane], oldest, oldest)
            if lane not in self._overflowing:
                self._overflowing.add(lane)
                log.warning("the outbox is full, so its oldest %s are being dropped", lane)

    def _remove(self, lane: str, tally: Tally, first: int, last: int) -> int:
        chosen, values = "FROM messages WHERE lane = ? AND id BETWEEN ? AND ?", (lane, first, last)
        [(items, size)] = self._db.execute(f"SELECT sum(items), sum(length(body)) {chosen}", values)
        self._db.execute(f"DELETE {chosen}", values)
        tally.queued -= items
        tally.queued_bytes -= size
        self._freed += size
        return int(items)

    def _shrink(self) -> None:
        with suppress(StoreFailedError), self._using():
            if self._freed >= _SHRINK_AFTER:
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                self._freed = 0

    @contextmanager
    def _writing(self) -> Iterator[dict[str, Tally]]:
        """One transaction. The tallies that it yields replace ours only if it commits."""
        with self._using():
            tallies = {lane: replace(tally) for lane, tally in self._tallies.items()}
            with self._db:
                yield tallies
                rows = [(lane, *astuple(tally)) for lane, tally in tallies.items()]
                self._db.executemany("REPLACE INTO tallies VALUES (?, ?, ?, ?, ?)", rows)
            self._tallies = tallies

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except sqlite3.Error as error:
                raise StoreFailedError(f"{self._path.name}: {error}") from error
