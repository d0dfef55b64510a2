"""The words that say what a figure is the figure of."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tracejury.scoring._text._units import unit_named
from tracejury.scoring._text._vocabulary import IRREGULAR
from tracejury.scoring._text._words import UNSPACED, stem, terms, word_set, words

_LENGTH = 6
_IDLE = word_set(
    """approximately around roughly nearly almost some over under more less least most about per
    each every out off during within across between after before since while when where how what
    stand stood came come made make got get took take reach percent pct usd eur gbp dollar euro
    thousand million billion k bn num count value amount one two three four five six seven eight
    nine ten said say says report reported according including include like very date th st nd rd"""
)
_ALIKE = """average avg mean typical; maximum max; minimum min; revenue sales turnover sold;
    cost expense expenditure spend spent spending price; employee employ staff headcount workforce;
    annual annually yearly; customer client; total overall sum; previous prior former; rate ratio;
    retention retain kept keep; increase growth grew rise rose; decrease decline fell drop;
    rating rated star"""
_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = ("first", "second", "third", "fourth")
_QUALIFIER = re.compile(
    rf"""(?<![a-z\d])(?:(?P<part>[qh][1-4])(?!\d)
      | (?P<ordinal>{"|".join(_ORDINALS)})[ -](?P<of>quarter|half)
      | (?<![$€£.,])(?:fy\ ?)?(?P<year>(?:19|20)\d\d)
            (?:-(?P<mm>0[1-9]|1[0-2])(?:-(?P<dd>[0-3]\d))?)?(?![\d%]|(?!\.0$)[.,]\d)
      | (?P<month>(?-i:May)|{"|".join(f"{m[:3]}(?:{m[3:]})?" for m in _MONTHS.split() if m[3:])})\b
      | (?P<name>(?-i:[A-Z][A-Za-z]{{0,15}})[ #-]\d{{1,8}}|[a-z]{{1,12}}[_-]?\d{{1,8}})
            (?![\w%]|[.,:]\d))""",
    re.IGNORECASE | re.VERBOSE,
)
_PAIR = re.compile(f"(?=([{UNSPACED}]{{2}}))")


def _key(word: str) -> str:
    return stem(re.sub("ations?$", "ate", IRREGULAR.get(word, word)))[:_LENGTH]


_SAME = {
    _key(word): _key(group.split()[0]) for group in _ALIKE.split(";") for word in group.split()
}


@dataclass(frozen=True, slots=True)
class Label:
    facets: tuple[frozenset[str], ...]
    """What must all be meant for another figure to be this one, such as a row and a column."""
    weights: dict[str, float]
    """The terms of the facets, and with less weight those that stand further off."""
    counted: frozenset[str] = frozenset()
    """Of a number in a sentence: the words that follow it."""

    @classmethod
    def of(cls, facets: list[frozenset[str]], *further: tuple[frozenset[str], float]) -> "Label":
        weights = {t: w for each, w in sorted(further, key=lambda pair: pair[1]) for t in each}
        return cls(tuple(filter(None, facets)), weights | {t: 1 for each in facets for t in each})

    def subject_shared_with(self, other: "Label") -> list[str]:
        """A period alone is none."""
        shared = self.weights.keys() & other.weights.keys()
        close = (term for term in shared if min(self.weights[term], other.weights[term]) > 0.5)
        return [term for term in close if "=" not in term or term[0] == "#"]

    def counts_as(self, other: "Label") -> bool:
        named = other.counted or (other.facets[0] if other.facets else ())
        return not self.counted.isdisjoint(named)

    def is_of_another(self, other: "Label") -> bool:
        """Whether the two name different years, quarters, months or numbered things."""
        ours, theirs = _qualifiers(self.facets), _qualifiers(other.facets)
        return any(ours[kind].isdisjoint(theirs[kind]) for kind in ours.keys() & theirs.keys())


@lru_cache(maxsize=4096)
def _qualifiers(facets: tuple[frozenset[str], ...]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for term in (term for facet in facets for term in facet if "=" in term):
        found.setdefault(term.partition("=")[0], set()).add(term)
    return found


@lru_cache(maxsize=65_536)
def label_terms(text: str) -> frozenset[str]:
    """Those of a period or a numbered thing have the form `year=2025`."""
    found = set() if text.isascii() else set(_PAIR.findall(text))

    def take(match: re.Match[str]) -> str:
        qualifiers = _qualifier(match)
        found.update(qualifiers)
        return " " if qualifiers else match[0]

    rest = _QUALIFIER.sub(take, text)
    return frozenset(found.union(filter(None, map(_term, words(rest)))))


@lru_cache(maxsize=65_536)
def _term(word: str) -> str | None:
    if word in _IDLE or len(word) < 2 or not terms(word) or (unit_named(word) and word != "min"):
        return None
    return _SAME.get(_key(word), _key(word))


def _qualifier(match: re.Match[str]) -> list[str]:
    if part := (match["part"] or "").lower():
        return [f"{part[0]}={part[1]}"]
    if match["ordinal"]:
        return [f"{match['of'][0].lower()}={_ORDINALS.index(match['ordinal'].lower()) + 1}"]
    if match["year"]:
        parts = zip(("year", "month", "day"), match.group("year", "mm", "dd"), strict=True)
        return [f"{kind}={int(number)}" for kind, number in parts if number]
    if month := (match["month"] or "").lower():
        return [f"month={n}" for n, each in enumerate(_MONTHS.split(), 1) if each[:3] == month[:3]]
    name, number = re.split(r"[ #_-]?(?=\d)", match["name"].lower(), maxsplit=1)
    if re.fullmatch(r"(?:19|20)\d\d", number):
        return [f"year={number}", *label_terms(name)]
    # A sentence opens with a capital too, as in "Sold 40 units".
    is_named = " " not in match[0] or name in NUMBERED or match.start() > 0
    return [f"#{name}={number}"] if is_named and terms(name) else []


NUMBERED = word_set(
    """section chapter page pages p pp table figure fig appendix annex step steps phase stage item
    version v rev revision draft release tier level option part clause article paragraph line note
    no number sprint week day year q priority sev severity rfc iso adr http exhibit slide rule
    question scenario wave milestone ticket issue room grade group type class cell zone"""
)
"""Words after which a number is a name."""
