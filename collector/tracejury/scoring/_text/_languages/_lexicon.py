"""Looks up the name that stands next to a number, in any language."""

import json
import re
from functools import cache, cached_property
from importlib.resources import files

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which a word runs on into the next, or into its particles."""
# `\w` leaves out the vowel signs of many scripts.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0de3])"
_PIECE = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}]){_LETTER})+|\S")
_LONGEST = 32
_MOST_PIECES = 8


class Lexicon:
    """A table of the CLDR, and `own` names, written as "meaning: name other_name; ..."."""

    def __init__(self, table: str = "", own: str = "") -> None:
        self._table, self._own = table, own

    def __contains__(self, name: str) -> bool:
        return name in self._meanings

    def after(self, text: str, position: int) -> tuple[str, int] | None:
        """What the longest name that follows the position means, and where it ends."""
        position += text[position : position + 1].isspace()
        found, end = None, position
        for _ in range(_MOST_PIECES):
            piece = _PIECE.match(text, end, position + _LONGEST)
            if piece is None:
                break
            name = text[position : piece.end()].lower()
            if name in self._meanings:
                found = self._meanings[name], piece.end()
            if name not in self._openings:
                break
            end = piece.end() + text.startswith(" ", piece.end())
        return found

    @cached_property
    def _meanings(self) -> dict[str, str]:
        common = _cldr()[self._table].items() if self._table else ()
        rows = (row.split(":") for row in self._own.split(";") if row.strip())
        return {name: meaning for meaning, names in common for name in names.split("|")} | {
            name.replace("_", " "): meaning.strip()
            for meaning, names in rows
            for name in names.split()
        }

    @cached_property
    def _openings(self) -> set[str]:
        pieces = ((name, [*_PIECE.finditer(name)][:-1]) for name in self._meanings)
        return {name[: piece.end()] for name, leading in pieces for piece in leading}


@cache
def _cldr() -> dict[str, dict[str, str]]:
    return dict(json.loads(files(__package__).joinpath("cldr.json").read_text(encoding="utf-8")))
