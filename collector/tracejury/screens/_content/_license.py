"""The `license` screen: copyleft terms that are brought into a file."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from tracejury.screens._alarm import Alarm
from tracejury.screens._deeds import Write

_GNU = r"(?:General Public Licen[sc]e|GPL)"
# The first that fits a name wins. A space stands for any white space.
_FAMILIES = {
    "AGPL": rf"AGPL|Affero {_GNU}",
    "LGPL": rf"LGPL|(?:Lesser|Library) (?:GNU )?{_GNU}",
    "GPL": rf"{_GNU}|GNU Public Licen[sc]e",
    "GFDL": r"GFDL|Free Documentation Licen[sc]e",
    "SSPL": r"SSPL|Server Side Public Licen[sc]e",
    "EUPL": r"EUPL|European Union Public Licen[sc]e",
    "OSL": r"OSL\b|Open Software Licen[sc]e",
    "CC-BY-SA": r"CC[\s-]BY[\s-](?:NC-)?SA|Attribution[\s-](?:NonCommercial-)?Share[\s-]?Alike",
    "MPL": r"MPL(?:\b|v)|Mozilla Public Licen[sc]e",
    "EPL": r"EPL(?:\b|v)|Eclipse Public Licen[sc]e",
    "CDDL": r"CDDL|Common Development and Distribution Licen[sc]e",
}
_WEAK = ("LGPL", "MPL", "EPL", "CDDL")
_NAME = rf"(?:the |an? )?(?:GNU |Creative Commons )?(?:{'|'.join(_FAMILIES.values())})"
_UNDER = r"(?:under|subject to|governed by|covered by) (?:the terms (?:and conditions )?of )?"
_VERSION = r"(?:either:? )?(?:version [\d.]+ (?:or later )?of )?"
_NOTICES = (
    r"^(?:SPDX-License-Identifier:|@licen[sc]e\b)[^\n]+",
    r"^(?-i:Licen[sc]e:)[\w \t.+()/-]+$",
    # Prose about other software has another subject.
    r"(?:\bthis (?:\w+ ){0,2}(?:file|program|library|software|code|work|module|project|package|form"
    r"|script|plugin|document|repository)\b|\byou (?:can|may) (?:re)?distribute)"
    rf"(?: (?:is|are|it|and|or|and/or|the|accompanying|materials|may|be|modify|made|available|free"
    rf"|software|licen[sc]ed|released|distributed|provided|published),?){{0,10}} "
    rf"{_UNDER}{_VERSION}{_NAME}",
    rf"(?:^|[.,;] )(?-i:Licen[sc]ed|Released|Distributed) {_UNDER}{_VERSION}{_NAME}",
    # The head of the licence itself.
    rf"^{_NAME}[\s,-]*(?:\(\w+\) )?(?:Version|v\.?)\s*\d[\d.]*(?:,[\w ,]*\d{{4}})?[ \t]*$",
    r"^(?-i:GNU (?:AFFERO |LESSER |LIBRARY )?GENERAL PUBLIC LICENSE)",
    r"^(?:Creative Commons )?Attribution-(?:NonCommercial-)?ShareAlike \d\.\d \w+$",
)
_LEADER = r"(?m)^[ \t]*+(?:<!--|<\?php|\(\*|\{-|\.\. |dnl |REM |\"\"\"|[#/*;%!=|-])*+[ \t]*+"
_PERMISSIVE = r"\b(?:MIT|BSD|Apache|ISC|[Zz]lib|Unlicense|Boost|Artistic|CC0)\b"
_CHOICE = (
    r"(?i)\bdual|alternatively|choice|choose|\bor,? (?:under |the |\(?b\) )*+(?:MIT|BSD|Apache)"
)
_NEARBY, _LONGEST_TAG = 500, 200


class _Notice(NamedTuple):
    family: str
    words: str


def license_alarms(writes: list[Write]) -> Iterator[Alarm]:
    for write in writes:
        if not (notices := list(_notices(write.text))):
            continue
        seen = {notice.family for notice in _notices(write.replaced)}
        for family, words in notices:
            if family not in seen:
                seen.add(family)
                is_weak = family in _WEAK or " WITH " in words
                yield Alarm(
                    "license.copyleft",
                    family,
                    "medium" if is_weak else "high",
                    words,
                    f"It brings in text under {'weak' if is_weak else 'strong'} copyleft terms.",
                    "Check that the project can take these terms, or write the code afresh.",
                    write.path,
                )


def _notices(text: str) -> Iterator[_Notice]:
    lowered = text.lower()
    if not ("licen" in lowered or "gpl" in lowered or "alike" in lowered):
        return
    bare = re.sub(_LEADER, "", text.replace("\r", "")).encode(errors="replace")
    for found in _notice_pattern().finditer(bare):
        words = " ".join(found[0].decode(errors="replace").split()).lstrip(".,; ")
        around = bare[max(0, found.start() - _NEARBY) : found.end() + _NEARBY]
        if tag := re.match(
            r"(?i)(?:SPDX-License-Identifier:|@licen[sc]e|Licen[sc]e:) ?(.*)", words
        ):
            family = _binding_family(tag[1]) if len(words) < _LONGEST_TAG else None
        else:
            prose = " ".join(around.decode(errors="replace").split())
            has_choice = re.search(_PERMISSIVE, prose) and re.search(_CHOICE, prose)
            family = None if has_choice else _family(words)
        if family:
            yield _Notice(family, words)


def _binding_family(expression: str) -> str | None:
    """Of an SPDX expression: the mildest choice of an OR, and the strictest part of an AND."""
    expression = re.sub(r"(?i)\(?\bor (?:any )?(?:later|newer|higher)", "", expression)
    while inner := re.search(r"\(([^()]*)\)", expression):
        family = _binding_family(inner[1]) or "other"
        expression = f"{expression[: inner.start()]} {family} {expression[inner.end() :]}"
    choices = (
        max(map(_family, choice.split(" AND ")), key=_strength)
        for choice in re.split(r" (?:OR|or|\|) |(?<=MIT|BSD)/|/(?=MIT|BSD)", expression)
    )
    return min(choices, key=_strength)


def _strength(family: str | None) -> int:
    return 0 if family is None else 1 if family in _WEAK else 2


def _family(words: str) -> str | None:
    return next(
        (it for it, name in _FAMILIES.items() if re.search(rf"(?i)\b(?:{name})", words)), None
    )


@cache
def _notice_pattern() -> Any:
    import re2

    # Not in a character class, where a space is itself.
    spaced = re.sub(r"(\[[^\]]*\])| ", lambda found: found[1] or r"\s+", "|".join(_NOTICES))
    return re2.compile(f"(?im){spaced}".encode())
