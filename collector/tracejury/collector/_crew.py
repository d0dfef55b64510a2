"""Whoever does the jobs of scoring. This one is the calling thread."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from tracejury.collector._judge import Brief
from tracejury.trajectory import TracejuryError

Result = TypeVar("Result")
Arguments = tuple[Any, ...]

REPORT_EVERY = 1.0


class NoWorkerError(TracejuryError):
    """No job is at fault."""


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str


Done = list[tuple[int, Result | Failure]]


class Crew:
    lost = 0
    """Workers that crashed, or were ended for taking too long."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief

    def do(
        self, job: Callable[..., Result], calls: Sequence[Arguments]
    ) -> Generator[Done[Result], None, None]:
        """About every second, the calls that have ended, by index. Closing it drops the others."""
        done: Done[Result] = []
        reported = time.monotonic()
        for index, arguments in enumerate(calls):
            done.append((index, attempt(job, self.brief, arguments)))
            if time.monotonic() - reported >= REPORT_EVERY:
                yield done
                done, reported = [], time.monotonic()
        yield done

    def close(self) -> None:
        pass


def attempt(job: Callable[..., Result], brief: Brief, arguments: Arguments) -> Result | Failure:
    try:
        return job(brief, *arguments)
    except TracejuryError as error:
        return Failure(f"{error!s:.300}")
    except Exception as error:
        return Failure(f"{error!a:.300}")
