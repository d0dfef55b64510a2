"""Grade a finished document against its ground truth."""

from collections.abc import Iterable
from typing import Unpack

from tracejury.evaluator._options import FilePath, Options
from tracejury.scoring import Report
from tracejury.workflows._artifact import Grader

__all__ = ["grade_artifact"]


def grade_artifact(
    paths: FilePath | Iterable[FilePath],
    kind: FilePath,
    *,
    role: str | None = None,
    business_case: str | None = None,
    **options: Unpack[Options],
) -> Report:
    """The report on a file or a bundle. The options are those of `tracejury artifact`.

    `kind` is a type of document or a rubric pack's file, `domain_knowledge_dir` holds the ground
    truth, and `llm` names the jury's model. What cannot be read raises TracejuryError.
    """
    grader = Grader(kind, role, business_case, options)
    return grader.grade(grader.read(paths)).report
