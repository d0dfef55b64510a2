"""Files that people read, as text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sheet:
    """A file's text, or that of one of its pages or cells."""

    file: str
    """Relative to the folder that was named."""
    text: str
    place: str | None = None
    """Such as `page 3`."""

    @property
    def source(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file
