"""How a run holds a finished document: a message for each file or page, under a line naming it."""

from tracejury.trajectory._model import Trajectory

DOCUMENT_AGENT = "tracejury.artifact"
_AS_CODE = " (code)"


def is_document(run: Trajectory) -> bool:
    return run.made_up_times and run.agent == DOCUMENT_AGENT


def titled(source: str, text: str, *, is_code: bool) -> str:
    return f"[{' '.join(source.split())}{_AS_CODE * is_code}]\n{text}"


def untitled(message: str) -> tuple[str, int | None]:
    """The source, and where its text starts; None for code, which claims nothing."""
    title = message.partition("\n")[0]
    source = title[1:-1]
    return source.removesuffix(_AS_CODE), None if source.endswith(_AS_CODE) else len(title) + 1
