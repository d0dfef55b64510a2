"""A prompt's sentences, each with the headings and conditions that it stands under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tracejury.jury._assessment._fault import Passage
from tracejury.jury._assessment._parts import Part
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._spoken import ENGLISH, OTHER, language
from tracejury.scoring._text._vocabulary import FUNCTION_WORDS
from tracejury.scoring._text._words import term_set, words

_LINE = re.compile(r"(?m)^[^\S\n]*+\S.*")
_FENCE = re.compile(r"```|~~~")
_HEADING = re.compile(r"(#{1,6}) |\*\*[^*]{1,80}\*\*:?$|[A-Z][A-Z &/-]{3,60}:?$")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,60})(?: [^<>]{0,200})?>$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")
_SAMPLES = re.compile(r"(?i)\b(?:examples?|samples?|demonstrations?)(?:\b|_)")
_DATA = re.compile(r"""[|}\]>]|[{\[](?![{\w])|["'][^"']{1,80}["']\s*:""")
_CONDITION = re.compile(r"(?i)\W*(?:if|when|whenever|for|unless|otherwise|in case|during)\b")
_GENERAL = term_set(
    """additional always behavior behaviour constraint core critical final follow general
    guardrail guideline important instruction key must never note other overview policy principle
    prompt remember reminder response role rule safety security style system these tone"""
)
_DEEPEST = 12
_ENGLISH_SHARE, _FOREIGN_SHARE = 0.15, 0.05
# Ranks order what encloses what: a tag, the six levels of heading, a lead-in, then indentation.
_TAG_RANK, _LOOSE_HEADING_RANK, _LEAD_IN_RANK, _ITEM_RANK = 0, 7, 8, 9


@dataclass(frozen=True, slots=True)
class Sentence:
    at: Passage
    text: str
    under: str
    """The nearest heading, lead-in or list item above it."""
    scope: tuple[str, ...]
    """Those above it that narrow its reach. Empty if it holds everywhere."""
    is_prose: bool
    """It is not code, data, a heading or a part of an example."""

    @property
    def wider_scopes(self) -> list[tuple[str, ...]]:
        """Those whose rules hold here too, its own among them."""
        return [self.scope[:depth] for depth in range(len(self.scope) + 1)]


class _Opener(NamedTuple):
    rank: int
    text: str
    narrows: bool
    shows_samples: bool


def outline(prompt: Part) -> list[Sentence]:
    found: list[Sentence] = []
    above: list[_Opener] = []
    fenced, previous_end = False, 0
    for line in _LINE.finditer(prompt.text):
        text = line[0].strip()
        if _FENCE.match(text) and text.count(text[:3]) == 1:
            fenced = not fenced
            continue
        opener = None if fenced else _enter(line[0], above, line.start() - previous_end > 1)
        previous_end = line.end()
        is_heading = opener is not None and opener.rank < _LEAD_IN_RANK
        is_prose = not (fenced or is_heading or _DATA.match(text) or _TAG.match(text))
        is_prose &= not any(each.shows_samples for each in above)
        found += _sentences(Passage(prompt, *line.span()), above, is_prose)
        if opener and len(above) < _DEEPEST:
            above.append(opener)
    return found


def _enter(line: str, above: list[_Opener], after_blank: bool) -> _Opener | None:
    """Closes what the line is not under, and returns what it opens."""
    text = line.strip()
    if tag := _TAG.match(text):
        if not tag[1]:
            return _opener(_TAG_RANK, text)
        while above and above.pop().rank != _TAG_RANK:
            pass
        return None
    indent = len(line) - len(line.lstrip())
    if heading := _HEADING.match(text):
        rank = closes = len(heading[1]) if heading[1] else _LOOSE_HEADING_RANK
    elif text.endswith((":", "：")) and not _BULLET.match(text):
        rank = closes = _LEAD_IN_RANK
    else:
        rank = _ITEM_RANK + indent
        # A new paragraph ends a lead-in, but examples run on until the next heading.
        ends_lead_in = after_blank and not _BULLET.match(text) and above
        closes = _LEAD_IN_RANK if ends_lead_in and above[-1].rank > _LEAD_IN_RANK else rank
    while above and above[-1].rank >= closes:
        if above[-1].shows_samples and above[-1].rank == _LEAD_IN_RANK and not heading:
            break
        above.pop()
    return _opener(rank, text)


def _opener(rank: int, text: str) -> _Opener:
    text = text[-200:]
    shows_samples = rank <= _LEAD_IN_RANK and bool(_SAMPLES.search(text[-60:]))
    return _Opener(rank, text, not term_set(text) <= _GENERAL, shows_samples)


def _sentences(line: Passage, above: list[_Opener], is_prose: bool) -> Iterator[Sentence]:
    scope = tuple(each.text for each in above if each.narrows)
    under = above[-1].text if above else ""
    whole_line, is_conditional = line.text, False
    for start, end in sentences(whole_line):
        text = whole_line[start:end]
        at = Passage(line.part, line.start + start, line.start + end)
        yield Sentence(at, text, under, scope, is_prose)
        if not is_conditional and _CONDITION.match(text):
            scope, is_conditional = (*scope, text), True


def is_english(prompt: Sequence[Sentence]) -> bool:
    """Whether so little is in another language that English words can show a rule to be absent."""
    prose = [each.text for each in prompt if each.is_prose]
    said = [word for text in prose for word in words(text)]
    common = sum(word in FUNCTION_WORDS for word in said)
    foreign = sum(len(text) for text in prose if _is_foreign(text))
    return common > _ENGLISH_SHARE * len(said) and foreign <= _FOREIGN_SHARE * sum(map(len, prose))


def _is_foreign(text: str) -> bool:
    spoken = language(text)
    # Terse English, such as a list of nouns, also passes for "other".
    return spoken not in (ENGLISH, None) and not (spoken == OTHER and text.isascii())
