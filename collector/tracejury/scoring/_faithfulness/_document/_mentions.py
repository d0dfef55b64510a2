"""The figures of a passage, each with its label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile

from tracejury.scoring._faithfulness._document._labels import NUMBERED, Label, label_terms
from tracejury.scoring._faithfulness._document._passages import Field, Passage
from tracejury.scoring._faithfulness._document._plans import Stance, stance, stance_under
from tracejury.scoring._faithfulness._document._quantities import Quantity, quantity
from tracejury.scoring._faithfulness._source import Place
from tracejury.scoring._text._figures import Figure, figures
from tracejury.scoring._text._units import unit_after
from tracejury.scoring._text._words import terms

_JOINT = re.compile(r"[;(]|,\s|\s(?:and|but|or|while|whereas|against|versus|vs|from|to|than)\s")
_BREAK = re.compile(r";|,\s|\s(?:and|but|while|whereas)\s")
_WORD_BEFORE = re.compile(r"(?:([A-Za-z]+)\.? ?|[§#] ?)(?:\d[\d.]*(?:, | and | to |[-–]))*$")
_MOMENT = re.compile(r"(?:\d{4}-\d\d(?:-\d\d)?|[^\d]*(?:19|20)\d\d)\W*")
_COUNTS = re.compile(r"(?i)(?:^|[ _])(?:id|no\.?|#|rank|priority|step|version|page|code)$")
_SCALE_TOP = re.compile(r"(?:out of|\d ?/) ?$")
_MINUS = re.compile(r"[-−]|[^\w\s][-−]\d")
_SIGNED = re.compile(r"(?:[^\W\d]\W? |[:=] ?|\()[-−]$")
"""Not the dash of a list, of a range or of "+/-"."""
_DOWNWARD = re.compile(
    r"""(?i)\b(?:minus|negative|los[est]\w*|deficit|short\w*|down\w*|f[ae]ll\w*|drop\w*|de[cp]\w+
      |reduc\w+|low\w+|less|fewer|below|under\w*|behind|cut\w*|shr[aiu]nk|slip\w*|sav\w+|cost\w*
      |expen\w+|spen[dt]\w*|paid|pay\w*|refund\w*|charge\w*|tax\w*|out\w*|burn\w*|ow[ei]\w*|deb\w+
      |south|west)\b""",
    re.VERBOSE,
)
_SOFT = ("date", "clock", "year", "version")
_NEAR, _BESIDE, _FURTHER, _ABOVE = 8, 0.7, 0.45, 0.35
"""The words on each side that make a figure's label, and the weights of those beyond."""
_MOST_WORDS_IN_A_NAME = 6


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    passage: Passage
    text: str
    start: int
    end: int
    """In the passage's text."""
    quantity: Quantity
    label: Label
    key: str | None = None
    """Its column or field."""
    stance: Stance = Stance.FACT

    @property
    def is_planned(self) -> bool:
        """A target, a rule or a forecast, which is no report of a fact."""
        return self.stance is Stance.PLAN

    @property
    def sign(self) -> int:
        """0 where words or brackets may stand for a minus, as in "a loss of 5" and "(5)"."""
        if _MINUS.match(self.text):
            return -1
        near = self.passage.text[max(0, self.start - 80) : self.end + 30]
        is_open = self.passage.text[: self.start].endswith(("(", "-", "–", "−"))
        return 0 if is_open or _DOWNWARD.search(f"{self.key} {near}".replace("_", " ")) else 1

    @property
    def is_soft(self) -> bool:
        """A document may well have such figures of its own, as in "two reasons"."""
        is_small = self.quantity.family == "count" and self.quantity.written in range(11)
        return is_small or self.quantity.family in _SOFT or not re.search(r"\d", self.text)

    @property
    def place(self) -> Place:
        """Enough around it to show what it is the figure of."""
        passage = self.passage
        if passage.end - passage.start <= 200:
            return passage.place()
        start = self.start - (len(self.key) + 4 if self.key else 120)
        return passage.place(max(0, start), min(self.end + 60, len(passage.text)))


def mentions(passage: Passage) -> list[Mention]:
    if not passage.fields:
        above = label_terms(passage.heading)
        return list(_in_prose(passage, 0, len(passage.text), [(above, _ABOVE)], []))
    return list(_in_fields(passage))


def row_names(passage: Passage) -> dict[Field, frozenset[str]]:
    """The fields that say what a row is about."""
    texts = ((each, passage.text[each.start : each.end]) for each in passage.fields)
    names = {each: found for each, text in texts if (found := _name(each.key, text))}
    first = passage.fields[0]
    text = passage.text[first.start : first.end]
    # A row's first cell names it, even as "50 tasks, 4 trials".
    if passage.table and passage.path == "" and len(terms(text)) > 1 and len(text) < 100:
        numbers = (f"n{each}" for each in re.findall(r"(?<![\w-])\d+", text) if len(each) < 4)
        return {first: frozenset()} | names | {first: label_terms(text).union(numbers)}
    return names


@lru_cache(maxsize=4096)
def _name(key: str, text: str) -> frozenset[str]:
    text = text.strip('"*').removesuffix(".0")  # As pandas writes a column with a gap.
    if text.isdigit() and (_COUNTS.search(key) or key.lower() in NUMBERED):
        return label_terms(f"{key.split('_')[0]}-{text}")
    if text.count(" ") >= _MOST_WORDS_IN_A_NAME or (text.isdigit() and "year" not in key.lower()):
        return frozenset()
    is_figure = re.match(r"\W{0,3}\d", text) and not _MOMENT.fullmatch(text)
    return frozenset() if is_figure or text in ("true", "false", "null") else label_terms(text)


def _in_fields(passage: Passage) -> Iterator[Mention]:
    names = row_names(passage)
    further = [(label_terms(passage.heading), _ABOVE), (label_terms(passage.path), _BESIDE)]
    row = frozenset[str]().union(*list(names.values())[:3])
    is_row = passage.table is not None
    first = passage.text[passage.fields[0].start : passage.fields[0].end]
    first = first if is_row and passage.fields[0] in names else ""
    for each in passage.fields:
        text = passage.text[each.start : each.end]
        column = label_terms(each.key)
        if _COUNTS.search(each.key) or (each in names and is_row and not _has_a_date(text)):
            continue
        found, own = _checkable(text), row - names.get(each, frozenset())
        periods = frozenset(term for term in own if "=" in term and term[0] != "#")
        facets = (
            [column, own - periods, periods] if is_row else [column or label_terms(passage.path)]
        )
        if len(found) != 1 or len(text) - len(found[0].value.text) > 24:
            yield from _in_prose(passage, each.start, each.end, further, facets)
            continue
        value = found[0].value
        # In a table of measures, the row names the unit.
        key = each.key if column and not _MOMENT.fullmatch(each.key) else f"{first} {each.key}"
        key = f"{passage.path} {key}" if len(column) < 2 and not is_row else key
        label = Label.of(
            facets,
            (own, _FURTHER),
            (label_terms(text[value.end :]), _BESIDE),
            *further,
        )
        measured = _quantity(found[0], text, key, passage.heading)
        planned = stance_under(f"{each.key} {first}".strip(), passage.heading)
        span = (
            each.start + _start(f": {text}", value.start + 2) - 2,
            each.start + _end(found[0], text),
        )
        yield Mention(
            passage, passage.text[slice(*span)], *span, measured, label, each.key, planned
        )


def _has_a_date(text: str) -> bool:
    return any(each.value.dates for each in _checkable(text))


def _in_prose(
    passage: Passage,
    at: int,
    end: int,
    further: list[tuple[frozenset[str], float]],
    facets: list[frozenset[str]],
) -> Iterator[Mention]:
    text = passage.text[at:end]
    found = _checkable(text)
    if not found:
        return
    measured = [_quantity(each, text) for each in found]
    spans = [(each.value.start, _end(each, text)) for each in found]
    # A date is part of the label of the figures beside it, and so parts no two of them.
    firm = [span for span, each in zip(spans, measured, strict=True) if each.family not in _SOFT]
    cuts = [0, *(_cut(text, a[1], b[0]) for a, b in pairwise(firm)), len(text)]
    clauses = dict(zip(firm, pairwise(cuts), strict=False))
    opening = label_terms(text[: firm[0][0]]) if firm else frozenset()
    further = [*further, (label_terms(text), _ABOVE)]
    for span, each in zip(spans, measured, strict=True):
        first, last = clauses.get(span, (0, len(text)))
        before, after = text[first : span[0]], text[span[1] : last]
        clause = label_terms(f"{before} ; {after}")
        own = _nearest(before, after) | {term for term in clause if "=" in term}
        inherited = opening, _FURTHER if len(own) > 1 else _BESIDE
        label = Label.of(
            [own or clause or opening, *facets], (clause, _BESIDE), inherited, *further
        )
        if each.family == "count":
            label = replace(label, counted=_counted(after))
        planned = stance(text, span[0], passage.heading)
        where = at + _start(text, span[0]), at + span[1]
        yield Mention(passage, passage.text[slice(*where)], *where, each, label, None, planned)


def _nearest(before: str, after: str) -> frozenset[str]:
    """The terms around a figure, up to the next comma or conjunction on each side."""
    left = label_terms(" ".join(_BREAK.split(before.rstrip(", ("))[-1].split()[-_NEAR:]))
    right = label_terms(" ".join(_JOINT.split(after)[0].split()[:_NEAR]))
    return left | right


def _counted(after: str) -> frozenset[str]:
    """As "active customers" in "18,240 active customers in May"."""
    return label_terms(" ".join(takewhile(terms, _JOINT.split(after)[0].split()[:2])))


def _cut(text: str, start: int, end: int) -> int:
    """Where the words of one figure give way to those of the next."""
    if joints := list(_JOINT.finditer(text, start, end)):
        return next((each for each in joints if each[0][0] in ",;("), joints[0]).start()
    noun = re.compile(r"(?: (?!(?:in|on|at|for|with|by|of)\b)[\w-]+){0,2}").match(text, start, end)
    return noun.end() if noun else start


def _start(text: str, at: int) -> int:
    return at - bool(_SIGNED.search(text, max(0, at - 4), at))


def _end(figure: Figure, text: str) -> int:
    unit = figure.unit and unit_after(figure.value, text)
    return unit[1] if unit else figure.value.end


def _quantity(figure: Figure, text: str, key: str | None = None, heading: str = "") -> Quantity:
    start = figure.value.start
    found = quantity(figure, text[max(0, start - 24) : start], key, heading)
    return replace(found, family="version") if found.family == "id" else found


@lru_cache(maxsize=4096)
def _checkable(text: str) -> list[Figure]:
    return [each for each in figures(text) if _is_checkable(each, text)]


def _is_checkable(figure: Figure, text: str) -> bool:
    value = figure.value
    before = text[max(0, value.start - 40) : value.start]
    word = _WORD_BEFORE.search(before)
    is_numbered = bool(word) and (word is None or not word[1] or word[1].lower() in NUMBERED)
    if re.search(r"\[secret:[\w:]*$", before):
        return False
    if value.kind == "id":
        return bool(re.fullmatch(r"\d+(?:\.\d+){2}", value.text)) and not is_numbered
    if value.kind != "number":
        return value.kind in ("amount", "percentage", "date", "time")
    if value.text.lower() == "one" or re.search(r"\d(?:st|nd|rd|th)$|/", value.text):
        return False
    # A command's option, or the document's own length.
    if re.search(r" --?[a-z-]+[ =]$", before) or re.match(r"[ -]words?\b", text[value.end :][:7]):
        return False
    if figure.unit or not re.fullmatch(r"\d{1,4}(?:\.\d\d?)?", value.text):
        return True
    if re.fullmatch(r"(?:19|20)\d\d", value.text):
        return not is_numbered
    # As in "Windows 11". Only the first word of a sentence has its capital for nothing.
    is_name = word and word[1] and word[1][0].isupper() and terms(word[1])
    is_name = is_name and word and (value.start > len(word[0]) + 2 or word[0][:2].isupper())
    is_top = _SCALE_TOP.search(before) and value.text in ("5", "10", "100")
    is_item = before.endswith("(") and text[value.end : value.end + 1] == ")" and value.text < ":"
    return not (is_numbered or is_name or is_top or (is_item and len(value.text) == 1))
