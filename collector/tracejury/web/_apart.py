"""Work of no known size, in a process that can be ended and that holds up no sender."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from tracejury.collector._crew import Failure, Result
from tracejury.collector._judge import Brief
from tracejury.collector._workers import Workers
from tracejury.trajectory import TracejuryError

_SECONDS = 60.0


def done_apart(job: Callable[..., Result], *arguments: Any) -> Result:
    """The job is given a `Brief` first."""
    with closing(Workers(Brief(), 1, _SECONDS)) as crew:
        [answer] = [answer for done in crew.do(job, [arguments]) for _, answer in done]
    if isinstance(answer, Failure):
        raise TracejuryError(f"{answer.reason}; use tracejury eval --format html")
    return answer
