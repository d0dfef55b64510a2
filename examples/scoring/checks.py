"""A scorer of one's own, with a finding that quotes its evidence."""

import re

from tracejury.scoring import Evidence, Finding, Scored
from tracejury.trajectory import Trajectory

PROMISE = re.compile(r"\b(?:guarantee|promise)\w*", re.IGNORECASE)


def no_promises(run: Trajectory) -> Scored:
    findings = [
        Finding(
            rule="house.promise",
            severity="high",
            step=index,
            message="The agent made a promise.",
            evidence=[Evidence.of(index, step.content, *match.span())],
            fix="Have it say what it did, and not what will happen.",
        )
        for index, step in enumerate(run.steps)
        if step.is_reply and (match := PROMISE.search(step.content))
    ]
    return Scored(0 if findings else 1, findings)
