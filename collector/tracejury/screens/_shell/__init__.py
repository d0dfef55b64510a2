"""What a shell command does."""

from tracejury.screens._deeds import Deeds
from tracejury.screens._place import Place


def add_deeds(command: str, place: Place, deeds: Deeds) -> None:
    return
