"""Telling which runs are tries at one task."""

from hashlib import blake2b

from tracejury.trajectory._case import Case
from tracejury.trajectory._model import Trajectory


def task_id_of(run: Trajectory, case: Case) -> str | None:
    """The case's id, or else a digest of what was asked, which gives none of its text away."""
    if case.case_id:
        return case.case_id
    if not (asked := " ".join((case.task or run.goal or "").casefold().split())):
        return None
    return blake2b(asked.encode(errors="replace"), digest_size=6).hexdigest()
