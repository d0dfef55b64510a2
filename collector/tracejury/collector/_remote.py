"""A store that a collector holds."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import httpx
import pyarrow as pa

from tracejury.collector import _wire as wire
from tracejury.collector._access import TOKEN_VARIABLE, is_loopback
from tracejury.collector._address import Address
from tracejury.collector._connection import Connection, still_unscored
from tracejury.collector._intake import MIB, BusyError
from tracejury.collector._status import Status
from tracejury.collector._tls import trusting
from tracejury.scoring._report import Report
from tracejury.store._deleting import Deleted
from tracejury.store._query import Parameters
from tracejury.store._rescoring import Queued
from tracejury.store._selection import EVERYTHING, Selection
from tracejury.trajectory import LogRecord, Span, TracejuryError, Trajectory
from tracejury.trajectory._span import Telemetry

if TYPE_CHECKING:
    from tracejury.collector._call import Answer, Call, Question

_REQUEST_BYTES = 16 * MIB
_PAUSES_WHEN_BUSY = (0.1, 0.2, 0.5, 1, 2, 4, 8)
_FIRST_POLL, _LONGEST_POLL = 0.02, 1.0


class Remote(Connection):
    def __init__(self, url: str, token: str | None, *, nearby: Address | None = None) -> None:
        """`nearby` is the note of a collector on this machine, to which no proxy leads."""
        self._url = url if "://" in url else f"http://{url}"
        if token and not (token.isascii() and token.isprintable()):
            raise TracejuryError(f"{TOKEN_VARIABLE} must be printable ASCII")
        try:
            self._client = httpx.Client(
                base_url=self._url,
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx.Timeout(120, connect=5),
                verify=trusting(nearby.certificate if nearby else None, self._url),
                trust_env=not (nearby or is_loopback(httpx.URL(self._url).host)),
            )
        except httpx.InvalidURL as error:
            raise TracejuryError(f"{url} is not a collector's address: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def drop_token(self) -> None:
        self._client.headers.pop("Authorization", None)

    def instance(self) -> str | None:
        """The id of the collector that answers, if one does."""
        with suppress(httpx.HTTPError, ValueError, KeyError, TypeError):
            return str(self._client.get("/healthz", timeout=5).json()["instance"])
        return None

    def _select(
        self, query: str, parameters: Parameters | None = None, most_rows: int | None = None
    ) -> pa.Table:
        question = wire.Query(query, "arrow", parameters, most_rows)
        answer = self._post("/api/sql", wire.QUERY.write(question)).content
        try:
            return pa.ipc.open_stream(answer).read_all()
        except (pa.ArrowException, OSError) as error:
            raise TracejuryError(f"{self._url} is not a tracejury collector") from error

    def trajectories(self, selection: Selection = EVERYTHING) -> Iterator[Trajectory]:
        return map(wire.TRAJECTORY.read, self._lines("/api/trajectories", selection))

    def reports(self, selection: Selection = EVERYTHING) -> Iterator[Report]:
        return map(wire.REPORT.read, self._lines("/api/reports", selection))

    def spans(self, selection: Selection = EVERYTHING) -> Iterator[Span]:
        return map(wire.SPAN.read, self._lines("/api/spans", selection))

    def logs(self, selection: Selection = EVERYTHING) -> Iterator[LogRecord]:
        return map(wire.LOG.read, self._lines("/api/logs", selection))

    def _add(self, batch: list[Telemetry]) -> None:
        additions = (
            wire.Addition(item) if isinstance(item, Span) else wire.Addition(log=item)
            for item in batch
        )
        self._post_lines("/api/add", map(wire.ADDITION.write, additions))

    def save(self, trajectory: Trajectory, report: Report) -> None:
        self._post("/api/save", wire.RESULT.write(wire.Result(trajectory, report)))

    def wait_until_scored(self, timeout: float = 60.0) -> None:
        deadline = time.monotonic() + timeout
        backlog, pause = self._backlog(None), _FIRST_POLL
        while backlog["traces"]:
            if not backlog["scoring"]:
                raise TracejuryError(f"the collector at {self._url} runs with --no-score")
            if time.monotonic() >= deadline:
                raise still_unscored(backlog["traces"], timeout)
            time.sleep(max(min(pause, deadline - time.monotonic()), 0))
            pause = min(pause * 1.1, _LONGEST_POLL)
            backlog = self._backlog(backlog["up_to"])

    def delete(self, selection: Selection) -> Deleted:
        body = wire.SELECTION.write(_portable(selection))
        return wire.DELETED.read(self._post("/api/delete", body).content)

    def _ask(self, call: "Call[Question, Answer]", question: "Question") -> "Answer":
        return call.answers.read(self._post(call.path, call.questions.write(question)).content)

    def _pieces(self) -> Iterator[bytes]:
        with self._answer("/api/backup", b"") as response:
            yield from wire.unframed(response.iter_bytes())

    def _status(self) -> Status:
        return wire.STATUS.read(self._post("/api/status", b"").content)

    def _run_ids(self, selection: Selection) -> list[str]:
        body = wire.SELECTION.write(_portable(selection))
        return wire.IDS.read(self._post("/api/run-ids", body).content)

    def _revise(self, results: Sequence[tuple[Trajectory, Report]]) -> int:
        lines = (wire.RESULT.write(wire.Result(*result)) for result in results)
        return sum(answer.json()["runs"] for answer in self._post_lines("/api/revise", lines))

    def _queue_for_rescoring(self, selection: Selection, *, runs: bool) -> Queued:
        body = wire.RESCORE.write(wire.Rescore(_portable(selection), runs))
        return wire.QUEUED.read(self._post("/api/rescore", body).content)

    def _post_lines(self, path: str, lines: Iterable[bytes]) -> list[httpx.Response]:
        answers, body = [], bytearray()
        for line in lines:
            if body and len(body) + len(line) > _REQUEST_BYTES:
                answers.append(self._post(path, bytes(body)))
                body.clear()
            body += line
        return [*answers, self._post(path, bytes(body))]

    def _backlog(self, up_to: int | None) -> Any:
        return self._post("/api/backlog", wire.WAIT.write(wire.Wait(up_to))).json()

    def _lines(self, path: str, selection: Selection) -> Iterator[bytes]:
        with self._answer(path, wire.SELECTION.write(_portable(selection))) as response:
            # Not `iter_lines`, which also breaks at separators that JSON allows in a string.
            line = bytearray()
            for chunk in response.iter_bytes():
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    yield bytes(line) + end
                    line.clear()
                line += rest

    def _post(self, path: str, body: bytes) -> httpx.Response:
        for pause in _PAUSES_WHEN_BUSY:
            with suppress(BusyError):
                return self._post_once(path, body)
            time.sleep(pause)
        return self._post_once(path, body)

    def _post_once(self, path: str, body: bytes) -> httpx.Response:
        with self._answer(path, body) as response:
            response.read()
        return response

    @contextmanager
    def _answer(self, path: str, body: bytes) -> Iterator[httpx.Response]:
        try:
            with self._client.stream("POST", path, content=body) as response:
                if response.status_code != httpx.codes.OK:
                    raise self._refusal(response)
                yield response
        except httpx.HTTPError as error:
            raise TracejuryError(f"no answer from a collector at {self._url}: {error}") from error

    def _refusal(self, response: httpx.Response) -> TracejuryError:
        response.read()
        status = response.status_code
        reason = f"HTTP {status}"
        with suppress(ValueError, KeyError, TypeError):
            reason = str(response.json()["message"])
            if status == httpx.codes.BAD_REQUEST:
                return TracejuryError(reason)
        kind = BusyError if status == httpx.codes.SERVICE_UNAVAILABLE else TracejuryError
        return kind(f"{self._url}: {reason}")


def _portable(selection: Selection) -> Selection:
    """A time with no zone is in our zone, which need not be the collector's."""
    since = selection.since and selection.since.astimezone()
    return replace(selection, since=since)
