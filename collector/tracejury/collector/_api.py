"""The store over HTTP, since no other process can open the file. Each handler runs in a thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.responses import JSONResponse, Response

from tracejury.collector import _sql_api
from tracejury.collector import _wire as wire
from tracejury.collector._call import Call
from tracejury.collector._history import CALLS, Signing
from tracejury.collector._intake import Intake
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.collector._masking import spellings
from tracejury.collector._status import Status
from tracejury.collector._streaming import streamed
from tracejury.gate._decide import Candidate
from tracejury.scoring import Report
from tracejury.scoring._masker import Masker
from tracejury.store._backup import pieces
from tracejury.store._run_rows import digest, run_rows
from tracejury.store._store import Store, storable
from tracejury.store._tasks import Revision
from tracejury.trajectory import TracejuryError, Trajectory

Handler = Callable[[bytes], Response]
_JSON = "application/json"


class Api:
    def __init__(
        self,
        store: Store,
        intake: Intake,
        masker: Masker | None,
        status: Callable[[], Status],
        *,
        scoring: bool,
    ) -> None:
        self._store = store
        self._intake = intake
        self._masker = masker
        self._scoring = scoring
        self.reads: dict[str, Handler] = {
            "/api/trajectories": self._trajectories,
            "/api/reports": self._reports,
            "/api/spans": self._spans,
            "/api/logs": self._logs,
            "/api/run-ids": self._run_ids,
            "/api/backlog": self._backlog,
            "/api/status": lambda _: Response(wire.STATUS.write(status()), media_type=_JSON),
            "/api/backup": lambda _: streamed(map(wire.framed, pieces(store.database))),
        }
        self.changes: dict[str, Handler] = {
            "/api/add": self._add,
            "/api/save": self._save,
            "/api/revise": self._revise,
            "/api/rescore": self._rescore,
            "/api/delete": self._delete,
        }
        for call in (*CALLS, SET_LABEL):
            (self.changes if call.changes else self.reads)[call.path] = partial(self._answer, call)

    def sql(self, body: bytes, accept: str) -> Response:
        return _sql_api.answer(self._store, body, accept)

    def _trajectories(self, body: bytes) -> Response:
        found = self._store.trajectories(wire.SELECTION.read(body))
        # Some may be from before masking began, and the caller may put them in a prompt.
        return streamed(wire.TRAJECTORY.write(self._as_served(run)) for run in found)

    def _reports(self, body: bytes) -> Response:
        return streamed(map(wire.REPORT.write, self._store.reports(wire.SELECTION.read(body))))

    def _spans(self, body: bytes) -> Response:
        return streamed(map(wire.SPAN.write, self._store.spans(wire.SELECTION.read(body))))

    def _logs(self, body: bytes) -> Response:
        return streamed(map(wire.LOG.write, self._store.logs(wire.SELECTION.read(body))))

    def _run_ids(self, body: bytes) -> Response:
        ids = self._store.run_ids(wire.SELECTION.read(body))
        return Response(wire.IDS.write(ids), media_type=_JSON)

    def _backlog(self, body: bytes) -> Response:
        backlog = self._store.backlog
        up_to = wire.WAIT.read(body).up_to
        up_to = backlog.last_arrival if up_to is None else up_to
        state = {"up_to": up_to, "traces": backlog.count(up_to), "scoring": self._scoring}
        return JSONResponse(state)

    def _add(self, body: bytes) -> Response:
        additions = map(wire.ADDITION.read, body.splitlines())
        telemetry = [each.span or each.log for each in additions]
        if not all(telemetry):
            raise TracejuryError("each line must hold a span or a log record")
        self._intake.add_whole_traces(list(filter(None, telemetry)))
        return JSONResponse({})

    def _save(self, body: bytes) -> Response:
        self._store.save(*self._masked(wire.RESULT.read(body)))
        return JSONResponse({})

    def _revise(self, body: bytes) -> Response:
        with storable("a run"):
            revisions = [
                Revision(digest(result.trajectory), run_rows(*self._masked(result)))
                for result in map(wire.RESULT.read, body.splitlines())
            ]
            return JSONResponse({"runs": self._store.rescoring.revise(revisions, self._as_served)})

    def _rescore(self, body: bytes) -> Response:
        asked = wire.RESCORE.read(body)
        queued = self._store.rescoring.queue(asked.selection, runs=asked.runs)
        return Response(wire.QUEUED.write(queued), media_type=_JSON)

    def _delete(self, body: bytes) -> Response:
        deleted = self._store.delete(
            *spellings(self._store.database.path, wire.SELECTION.read(body))
        )
        return Response(wire.DELETED.write(deleted), media_type=_JSON)

    def _answer(self, call: Call[Any, Any], body: bytes) -> Response:
        question = call.questions.read(body)
        if self._masker and isinstance(question, Candidate):
            question.results = list(map(self._masker.report, question.results))
        if self._masker and isinstance(question, Labelling | Signing) and question.note:
            question = replace(question, note=self._masker.text(question.note))
        answer = call.answer(self._store.database, question)
        return Response(call.answers.write(answer), media_type=_JSON)

    def _as_served(self, run: Trajectory) -> Trajectory:
        return self._masker.run(run) if self._masker else run

    def _masked(self, result: wire.Result) -> tuple[Trajectory, Report]:
        if self._masker is None:
            return result.trajectory, result.report
        return self._masker.result(result.trajectory, result.report)
