"""How much a store holds, and what it has not scored."""

import time
from dataclasses import dataclass

from tracejury.store._database import Database
from tracejury.store._schema import FORMAT_VERSION
from tracejury.store._statements import column

_MOST_REASONS = 10


@dataclass(frozen=True, slots=True)
class Reason:
    state: str
    reason: str
    traces: int


@dataclass(frozen=True, slots=True)
class Counts:
    store_format: int
    bytes: int
    spans: int
    logs: int
    verdicts: dict[str, int]
    unscored: dict[str, int]
    """Traces that are pending, skipped and failed."""
    reasons: list[Reason]
    """The commonest of each state."""
    longest_wait: float
    """Seconds that the oldest trace has waited for a scorer."""
    to_rescore: int


def counts(database: Database) -> Counts:
    with database.snapshot() as cursor:
        spans, logs, stale = (
            column(cursor, f"SELECT count(*) FROM _store.{table}")[0]
            for table in ("spans", "logs", "stale")
        )
        verdicts = cursor.execute("SELECT verdict, count(*) FROM runs GROUP BY ALL").fetchall()
        reasons = cursor.execute(
            f"""SELECT state, reason, count(*) AS traces, sum(traces) OVER (PARTITION BY state)
                FROM unscored GROUP BY state, reason
                QUALIFY row_number() OVER (PARTITION BY state ORDER BY traces DESC, reason)
                        <= {_MOST_REASONS}
                ORDER BY state, traces DESC, reason"""
        ).fetchall()
        [oldest] = column(
            cursor,
            "SELECT min(received_at) FROM _store.waiting WHERE NOT examined AND received_at > 0",
        )
    return Counts(
        store_format=FORMAT_VERSION,
        bytes=database.size(),
        spans=spans,
        logs=logs,
        verdicts=dict.fromkeys(("pass", "warn", "fail", "incomplete"), 0) | dict(verdicts),
        unscored=dict.fromkeys(("pending", "skipped", "failed"), 0)
        | {state: total for state, *_, total in reasons},
        reasons=[Reason(*row[:3]) for row in reasons],
        longest_wait=max(0.0, time.time() - oldest) if oldest else 0.0,
        to_rescore=stale,
    )
