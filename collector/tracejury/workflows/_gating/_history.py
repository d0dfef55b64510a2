"""Where a gate finds an agent's stored profile, and leaves its result."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from tracejury.evaluator._usage import UsageError
from tracejury.gate._decide import Candidate, Dossier
from tracejury.gate._unquoted import unquoted
from tracejury.scoring._decision import Decision
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.collector import Connection


class History:
    """That of `--upload`, or else of the store that the command was given."""

    def __init__(
        self, options: GateOptions, agent: str | None, db: Path | None, url: str | None
    ) -> None:
        self._agent, self._options = agent or "", options
        self._db, self._url = db, url
        if (upload := options.upload) is not None:
            if not upload.strip():
                raise UsageError("--upload is empty: expected a collector's address")
            is_a_file = upload.lower().endswith(".duckdb") and "://" not in upload
            self._db, self._url = (Path(upload), None) if is_a_file else (None, upload)

    def dossier(self) -> Dossier:
        if not (self._db or self._url):
            if self._options.governance_profile:
                return Dossier()
            raise UsageError("--assess-governance needs a collector: give --upload, --url or --db")
        from tracejury.collector._history import DOSSIER

        with self._connected() as store:
            return store._ask(DOSSIER, self._agent)

    def submit(self, candidate: Candidate) -> Decision:
        from tracejury.collector._history import SUBMIT
        from tracejury.scoring._masker import Masker

        masked = Masker(b"", secrets=True, personal=False).report
        results = list(map(unquoted if self._options.no_evidence else masked, candidate.results))
        with self._connected() as store:
            return store._ask(SUBMIT, candidate.model_copy(update={"results": results}))

    def _connected(self) -> AbstractContextManager["Connection"]:
        from tracejury.collector import connect  # DuckDB, which files alone do not need.

        return connect(self._db, url=self._url, create=self._options.upload is not None)
