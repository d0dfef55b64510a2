"""A piece of a file's text, and where it is from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tracejury.redaction._secrets import secrets_in

WIDEST_SPAN, LONGEST_REPEAT = 50, 60
"""Of a merged cell, which is repeated: a small file must not make a vast table."""


@dataclass(frozen=True, slots=True)
class Sheet:
    """A file's text, or that of one of its pages or cells."""

    file: str
    """Relative to the folder that was named."""
    text: str
    place: str | None = None
    """Such as `page 3`."""
    form: Literal["prose", "data", "code"] = "prose"
    lined: bool = False
    """Its lines are those of the file, so their numbers help a reader."""
    unseen: str = ""
    """What is in the file and hidden from a reader."""

    @property
    def source(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file


def if_secret(markup: str) -> str:
    """Scripts and link targets are of no interest, unless they hold a secret."""
    return f" {markup} " if any(secrets_in(markup)) else ""


def table_text(rows: Iterable[Iterable[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells if any(row))
