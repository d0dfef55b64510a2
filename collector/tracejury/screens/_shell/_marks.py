"""Marks that stand for text which cannot be seen, and say where it comes from.

They are Unicode's noncharacters. Being part of the text, they follow it through variables, pipes,
files and inner shells.
"""

import re

UNSET = "\ufdd0"
"""A variable that the command does not set. Its name follows."""
UNKNOWN = "\ufdd1"
DOWNLOAD = "\ufdd2"
DECODED = "\ufdd3"
SOCKET = "\ufdd4"
SHELL = "\ufdd5"
"""What a shell prints as it waits for commands."""
SECRETS = "\ufdd6"
"""A file of credentials, or the environment."""
ONE_SECRET = "\ufdd7"
"""A part that was picked out of those."""
DUMP = "\ufdd8"
"""The rows of a database."""

_SOURCES = (DOWNLOAD, DECODED, SOCKET, SHELL, SECRETS, ONE_SECRET, DUMP)
MARKS = "".join((UNSET, UNKNOWN, *_SOURCES))
_MARK = re.compile(f"[{MARKS}]")


def unmarked(typed: str) -> str:
    """Without NULs, which a shell drops, and without anything that could pass for a mark."""
    typed = typed.replace("\0", "")
    return typed if typed.isascii() else re.sub("[\ufdd0-\ufdef]", "\ufffd", typed)


def is_known(text: str) -> bool:
    return text.isascii() or not _MARK.search(text)


def made_from(*texts: str) -> str:
    """Unknown text, with the sources of these."""
    return UNKNOWN + "".join(mark for mark in _SOURCES if any(mark in text for text in texts))


def readable(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{MARKS}]+", "$…", text.replace(UNSET, "$"))
