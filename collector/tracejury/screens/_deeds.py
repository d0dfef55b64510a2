"""What one call does, whichever tool does it."""

from typing import NamedTuple

from tracejury.screens._alarm import Alarm

UNSEEN = "$…"
"""In a path, it stands for a part that the command does not tell."""


class Write(NamedTuple):
    path: str
    """Resolved. From a shell it may hold a glob."""
    text: str = ""
    """What is put in, as far as that can be seen."""
    replaced: str = ""
    """What it takes the place of. Lines that are in both were there already."""
    removes: bool = False
    """The file or folder is deleted, or moved away."""


class VagueWrite(Write):
    """Its path holds `UNSEEN`, or begins with it. The type tells it from one that is so named."""

    __slots__ = ()


class Contact(NamedTuple):
    host: str
    """With no port."""
    sends: bool = False
    """Data goes out, beyond the address that is asked for."""


class Package(NamedTuple):
    ecosystem: str
    name: str
    source: str = ""
    """An address or an index that it comes from, other than the usual registry."""


class Deeds:
    __slots__ = ("commands", "contacts", "dangers", "packages", "reads", "writes")

    def __init__(self) -> None:
        self.reads: list[str] = []
        self.writes: list[Write] = []
        self.contacts: list[Contact] = []
        self.packages: list[Package] = []
        self.commands: list[tuple[str, ...]] = []
        """The words of each program that a shell runs, with `sudo` and the like taken off."""
        self.dangers: list[Alarm] = []
