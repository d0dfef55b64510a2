"""Files that people read, as text. Headings and tables come out as in Markdown."""

from tracejury.readers._texts._files import read_texts
from tracejury.readers._texts._sheet import Sheet

__all__ = ["Sheet", "read_texts"]
