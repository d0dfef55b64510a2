"""Sets each figure of a document against the corpus's figure for the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.scoring._faithfulness._document._corpus import Corpus, digit_keys
from tracejury.scoring._faithfulness._document._labels import Label, label_terms
from tracejury.scoring._faithfulness._document._mentions import Mention
from tracejury.scoring._faithfulness._document._plans import Stance
from tracejury.scoring._faithfulness._document._sums import Columns, Sum, worked_out
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.semconv._content import Severity

_RELATED, _LIKELY, _SURE = 0.15, 0.33, 0.55
"""Fits: of something to do with it, of what is probably the same thing, of what plainly is."""
_ONE_WORD_IS_SURE = 0.7
_OF_A_PLAN, _OF_A_FAR_ONE = 0.8, 0.65
_TIE, _SPOKEN_FOR = 0.9, 0.75
_SEARCHED = 10
_OPERANDS = 4
_PAIR = re.compile(r"\d+[-–]\d+")


@dataclass(frozen=True, slots=True)
class _Known:
    mention: Mention
    fit: float


class Figures:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._columns = Columns(corpus)

    def judge(
        self,
        claim: Mention,
        beside: Sequence[Mention],
        above: Sequence[Mention],
        judgement: Judgement,
    ) -> None:
        """`beside` are the passage's other figures, and `above` those that lead up to it."""
        known = self._known(claim)
        match = next((each for each in known if _supports(claim, each)), None)
        rivals = [each for each in known if self._is_a_rival(claim, each, beside)]
        rival = rivals[0] if rivals else None
        if match and not (rival and _displaces(claim, rival, match)):
            _credit(claim, match, judgement)
        elif found := self._sum(claim, known, beside, above, rival):
            _derive(claim, found, judgement)
        elif fault := _fault(claim, rivals, match):
            is_stray = not (rival and rival.fit >= _LIKELY)
            if is_stray and _is_telling(claim) and (found := self._columns.any_total(claim)):
                _derive(claim, found, judgement)
            else:
                judgement.faults.append(fault)
        elif claim.is_planned:
            judgement.suspect(f"{claim.text} is a target, a rule or a forecast.")
        else:
            judgement.suspect(f"{claim.text} is not in the corpus.")

    def _known(self, claim: Mention) -> list[_Known]:
        """The corpus's figures that may bear on it, the best fit first."""
        corpus, label = self._corpus, claim.label
        passages = corpus.search(label.weights, _SEARCHED)
        for digits in sorted(digit_keys(claim.text), key=lambda each: (-len(each), each))[:1]:
            passages += corpus.search(label.weights, _SEARCHED // 2, holding=digits)
        found = (each for passage in dict.fromkeys(passages) for each in corpus.mentions(passage))
        known = [_Known(each, self._fit(claim, each)) for each in found]
        return sorted(known, key=lambda each: -each.fit)

    def _fit(self, claim: Mention, other: Mention) -> float:
        fit = self._corpus.fit(claim.label, other.label)
        if fit and claim.label.is_of_another(other.label):
            return fit / 3
        if fit >= _RELATED and claim.quantity.is_far_from(other.quantity):
            fit *= _OF_A_FAR_ONE
        return fit * _OF_A_PLAN if other.is_planned and not claim.is_planned else fit

    def _is_a_rival(self, claim: Mention, known: _Known, beside: Sequence[Mention]) -> bool:
        other = known.mention
        if known.fit < _RELATED or not claim.quantity.is_like(other.quantity):
            return False
        is_equal = claim.quantity.equals(other.quantity) and not _is_reversed(claim, known)
        if is_equal or claim.label.is_of_another(other.label):
            return False
        is_a_stray = other.is_soft and other.quantity.family == "count" and not claim.is_soft
        if is_a_stray or not claim.label.subject_shared_with(other.label):
            return False
        # A target differs from today's figure.
        if claim.is_planned and not other.is_planned:
            return False
        is_a_count = claim.quantity.readings and claim.quantity.family != "year"
        is_the_same = claim.label.counts_as(other.label) or claim.key is not None
        if claim.is_soft and is_a_count and not (is_the_same and other.quantity.written <= 20):
            return False
        # In "40, up from 35", the corpus's 35 is spoken for.
        return not any(
            each.quantity.equals(other.quantity)
            and self._fit(each, other) >= _SPOKEN_FOR * known.fit
            for each in beside
        )

    def _sum(
        self,
        claim: Mention,
        known: list[_Known],
        beside: Sequence[Mention],
        above: Sequence[Mention],
        rival: _Known | None,
    ) -> Sum | None:
        if not claim.quantity.readings or claim.quantity.family == "year":
            return None
        related = [each.mention for each in known if each.fit >= _RELATED / 2]
        cells = {(each.passage.source, each.key): each for each in reversed(related[:12])}
        plain = rival.mention.passage if rival and rival.fit >= _SURE else None
        for cell in cells.values():
            if plain and plain.table is not cell.passage.table:
                continue
            if found := self._columns.giving(claim, cell):
                return found
        if plain and not _is_telling(claim):
            return None
        own = [*beside[:_OPERANDS], *above[-_OPERANDS:]]
        return worked_out(claim, list(dict.fromkeys(own)), above) or worked_out(
            claim, [*beside[:2], *related[:_OPERANDS]], ()
        )


def _derive(claim: Mention, found: Sum, judgement: Judgement) -> None:
    judgement.support += [each.place for each in found.operands[:3]]
    judgement.derivation = f"{claim.text} is {found.how}."


def _is_reversed(claim: Mention, known: _Known) -> bool:
    return known.fit >= _LIKELY and claim.sign * known.mention.sign < 0


def _credit(claim: Mention, match: _Known, judgement: Judgement) -> None:
    is_like = claim.quantity.is_like(match.mention.quantity)
    if match.fit < _RELATED and not (match.fit and is_like and _is_telling(claim)):
        judgement.suspect(f"The corpus has {claim.text}, but perhaps of something else.")
    else:
        judgement.support.append(match.mention.place)


def _supports(claim: Mention, known: _Known) -> bool:
    """In a large corpus, something rounds to almost any figure."""
    is_equal = claim.quantity.equals(known.mention.quantity, rounding=known.fit >= _RELATED / 2)
    return is_equal and not _is_reversed(claim, known)


def _is_telling(claim: Mention) -> bool:
    """It has too many digits to turn up by chance."""
    return max(map(len, digit_keys(claim.text)), default=0) > 2


def _pairs(mention: Mention) -> set[str]:
    """The score or range, such as 24-10, that it is half of. Its words are those of the whole."""
    near = _PAIR.finditer(mention.passage.text, max(0, mention.start - 12), mention.end + 12)
    return {each[0] for each in near if each.start() <= mention.start < each.end()}


def _displaces(claim: Mention, rival: _Known, match: _Known) -> bool:
    """The figure is in the corpus, but the corpus has another one for this thing."""
    if _pairs(claim) & _pairs(match.mention):
        return False
    if match.fit < _RELATED / 2:
        return rival.fit >= _LIKELY
    own = set[str]().union(*claim.label.facets)
    ours, theirs = (
        {term for term in own if each.mention.label.weights.get(term, 0) > 0.5}
        for each in (match, rival)
    )
    return (
        rival.fit >= _SURE
        and ours <= theirs
        and match.fit < rival.fit * (0.8 if ours < theirs else 0.6)
    )


def _fault(claim: Mention, rivals: list[_Known], match: _Known | None) -> Fault | None:
    is_fact = claim.stance is Stance.FACT
    is_excused = claim.is_soft or not is_fact
    rivals = [each for each in rivals if each.fit >= _TIE * rivals[0].fit]
    # Between rows that fit alike, the period in the heading decides.
    period = Label.of([label_terms(claim.passage.heading)])
    rivals = [each for each in rivals if not period.is_of_another(each.mention.label)] or rivals
    nearest = [each.mention for each in rivals]
    is_tied = not all(nearest[0].quantity.equals(each.quantity) for each in nearest)
    needed = _SURE if is_excused or (match and _is_telling(claim)) else _LIKELY
    if rivals and rivals[0].fit >= needed and (match or not is_tied):
        return _contradiction(claim, rivals[0], match, is_excused or is_tied)
    if not is_fact or (claim.is_soft and not (rivals and rivals[0].fit >= _LIKELY)):
        return None
    message = f"The document says {claim.text}, which the corpus does not give for this."
    if nearest:
        message += f" The nearest is {' or '.join(dict.fromkeys(map(_shown, nearest[:2])))}."
    return Fault("unsupported", "medium", message, [each.place for each in nearest[:2]])


def _contradiction(claim: Mention, rival: _Known, match: _Known | None, in_doubt: bool) -> Fault:
    other = rival.mention
    needed = _SURE if claim.label.subject_shared_with(other.label)[1:] else _ONE_WORD_IS_SURE
    # Which figure of a sentence goes with which of its words is a guess.
    in_doubt |= bool(match and match.mention.passage is other.passage and other.key is None)
    # A cell that only its row names may be of any of that thing's measures.
    in_doubt |= claim.passage.table is not None and len(claim.label.facets) < 2
    severity: Severity = "critical" if rival.fit >= needed and not in_doubt else "high"
    message = f"The document says {claim.text} where the corpus has {_shown(other)}."
    if match and match.fit >= _RELATED:
        message += f" Its {_shown(match.mention)} is of something else."
        return Fault("misattributed", severity, message, [other.place, match.mention.place])
    return Fault("contradicted", severity, message, [other.place])


def _shown(mention: Mention) -> str:
    return f"{mention.text} ({mention.key})" if mention.key else mention.text
