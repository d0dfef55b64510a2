"""Whether the words of an answer affirm what the expected ones do."""

import re
from collections.abc import Iterator
from itertools import groupby

from tracejury.scoring._goal._facts import OR
from tracejury.scoring._goal._judgement import UNSURE, Judgement, lacking, right, unsure, wrong
from tracejury.scoring._goal._reading import Reading, Word
from tracejury.scoring._goal._shortfalls import shortfalls
from tracejury.scoring._text._antonyms import antonym, rival_states, synonyms
from tracejury.scoring._text._stance import ABSENCES
from tracejury.scoring._text._tokens import root

_ENOUGH = 0.6
"""The share of the expected words that shows that an answer says the same."""
_ASKED, _NAME, _REPLACED = 0.2, 2, 3
"""What a word's weight is multiplied by. To repeat the question shows little."""
_LEAST_RIGHT, _ONLY_FACTS = 0.85, 0.6
_SHORT, _OPENING = 4, 6
_OR_BEFORE = re.compile(rf"\w,? {OR} (?:\w+ )?$", re.IGNORECASE)
_OR_AFTER = re.compile(rf"(?:, \w+){{0,8}},? {OR} \w", re.IGNORECASE)


def check_wording(
    wanted: Reading, said: Reading, asked: Reading, least: float = _ENOUGH
) -> Judgement:
    words = [word for word in wanted.words if word.weight]
    if not (words or wanted.figures):
        words = wanted.words
    words = _without_straddlers(words, asked)
    given: dict[str, list[Word]] = {}
    for word in said.words:
        given.setdefault(root(word.token.word), []).append(word)
    found = {word: _occurrences(word, said, given) for word in words}
    own = {key: each for key, each in given.items() if each[0].key not in wanted.by_key}
    if fault := next(_faults(found, own, wanted, said, asked), None):
        return fault

    if not (words or wanted.figures):
        return unsure("The expected answer has no words.")

    replacements = [*_replacements(found, wanted, said)]
    replaced = {word for run, _ in replacements for word in run}
    weights = {
        word: (word.token.concreteness or 1)
        * (_ASKED if word.key in asked.by_key else _REPLACED if word in replaced else 1)
        * (_NAME if word.is_name else 1)
        for word in words
    }
    # A statement is not made by asking it, or by saying that it is not known.
    stances = {word.key: {each.stance for each in found[word]} for word in _distinct(words)}
    held = {w for w in words if stances[w.key] - {"unknown"} or w.stance in stances[w.key]}
    news = [word for word in words if word.key not in asked.by_key]
    is_terse = not any(
        each[0].weight >= 1 and each[0].key not in asked.by_key for each in own.values()
    )
    share = sum(weights[word] for word in words if word in held) / (sum(weights.values()) or 1)
    share = share if words else 1
    if share >= least and (not news or not held.isdisjoint(news)):
        return right(_LEAST_RIGHT + (1 - _LEAST_RIGHT) * share)
    if news and is_terse and held.issuperset(news) and least < 1:
        return right(_LEAST_RIGHT)

    names = [word for word in news if word.is_name or (word.is_capital and word in held)]
    known = {each.key for each in asked.figures}
    has_facts = names or any(each.key not in known for each in wanted.figures)
    # A surname stands for the whole name.
    surnames = {word.span[0] - gap for word in held if word.is_name for gap in (1, 2)}
    if least < 1 and has_facts and all(w in held or w.span[1] in surnames for w in names):
        if is_terse or not any(_is_one_for_another(*each) for each in replacements):
            return right(_LEAST_RIGHT)
        return unsure("The answer has the expected figures and names, in other words.", _ONLY_FACTS)
    return unsure("The answer lacks much of the expected wording.", UNSURE + share / 4)


def _distinct(words: list[Word]) -> list[Word]:
    return [*{word.key: word for word in words}.values()]


def _is_one_for_another(lost: list[Word], others: list[Word]) -> bool:
    """As "sunny" for "raining". A sentence that opens otherwise is only put otherwise."""
    is_single = len(lost) == len(others) == 1 and lost[0].token.concreteness >= 1
    return is_single and others[0].token.concreteness >= 1 and lost[0].span[0] > _OPENING


def _without_straddlers(words: list[Word], asked: Reading) -> list[Word]:
    """In a script without spaces, a pair of characters that is half the question's is no word."""
    old = {at for word in words if word.key in asked.by_key for at in range(*word.span)}
    kept = [w for w in words if w.key in asked.by_key or old.isdisjoint(range(*w.span))]
    return kept if any(word.key not in asked.by_key for word in kept) else words


def _occurrences(word: Word, said: Reading, given: dict[str, list[Word]]) -> list[Word]:
    found = said.by_key.get(word.key)
    if not found and len(word.token.word) == 1 and not word.token.word.isascii():
        found = [each for each in said.words if word.token.word in each.token.word]
    return found or [each for other in synonyms(word.token) for each in given.get(other, ())]


def _faults(
    found: dict[Word, list[Word]],
    own: dict[str, list[Word]],
    wanted: Reading,
    said: Reading,
    asked: Reading,
) -> Iterator[Judgement]:
    turned = set()
    for word in (word for word, places in found.items() if not places):
        other = antonym(word.token, own) or next(iter(rival_states(word.token) & own.keys()), None)
        for rival in own.get(other or "", ())[:1]:
            turned.add(word.clause)
            is_asserted = rival.stance not in ("unknown", "supposed")
            if is_asserted and _is_denied(word) == _is_denied(rival):
                ours, theirs = wanted.quote(word.span), said.quote(rival.span)
                yield wrong(f"The answer says {theirs}, and not {ours}.", rival.span)
            found[word] = [rival] * (_is_denied(word) != _is_denied(rival))

    for clause, group in groupby(found, lambda word: word.clause):
        if clause not in turned and (denial := _denial([*group], found, said)):
            yield denial

    for run, others in _replacements(found, wanted, said):
        is_name = all(word.is_capital for word in (*run, *others))
        if is_name and any(word.is_name for word in (*run, *others)):
            span = others[0].span[0], others[-1].span[1]
            yield wrong(f"The answer names {said.quote(span)} instead.", span)

    yield from shortfalls(found, own, wanted, said)
    if len(wanted.words) <= _SHORT and found and not wanted.figures:
        yield from _of_short_answer(found, wanted, said, asked)


def _is_denied(word: Word) -> bool:
    return word.stance == "denied" and word.token.word not in ABSENCES


def _denial(words: list[Word], found: dict[Word, list[Word]], said: Reading) -> Judgement | None:
    """Whether one side denies, wherever it has them, words of a clause that the other affirms."""
    firm = [word for word in words if word.stance not in ("unknown", "supposed")]
    places = {
        word: stated
        for word in firm
        if (stated := [each for each in found[word] if each.stance not in ("unknown", "supposed")])
    }
    if any(word.stance == "denied" for word in firm):
        denied = [word for word in firm if word.stance == "denied" and word.weight >= 1] or firm
        shared = [each for word in denied for each in places.get(word, ())]
        is_whole = 2 * sum(word in places for word in denied) > len(denied)
        if is_whole and all(each.stance == "affirmed" for each in shared):
            return wrong("The answer affirms what the case denies.", _clause(shared[0], said))
        return None
    for word, stated in places.items():
        is_telling = word.weight >= 1 or not word.token.word.isascii() or len(firm) == 1
        if is_telling and all(each.stance == "denied" for each in stated):
            return wrong("The answer denies it.", _clause(stated[0], said))
    return None


def _clause(word: Word, said: Reading) -> tuple[int, int]:
    spans = [each.span for each in said.words if each.clause == word.clause]
    return spans[0][0], spans[-1][1]


def _replacements(
    found: dict[Word, list[Word]], wanted: Reading, said: Reading
) -> Iterator[tuple[list[Word], list[Word]]]:
    """Expected words that the answer lacks, with those that it has between the same neighbours."""
    slots = {slot: run for slot, run in _gaps(said, wanted) if len(run) <= _SHORT}
    for slot, run in _gaps(wanted, said):
        lost = [word for word in run if word in found and not found[word]]
        others = [word for word in slots.get(slot, ()) if word.weight]
        if lost and others and slot != ("", ""):
            yield lost, others


def _gaps(reading: Reading, other: Reading) -> Iterator[tuple[tuple[str, str], list[Word]]]:
    """Each run of words that the other text lacks, after the keys on its two sides."""
    for _, clause in groupby(reading.words, lambda word: word.clause):
        runs = [[*run] for _, run in groupby(clause, lambda word: word.key in other.by_key)]
        for at, run in enumerate(runs):
            if run[0].key not in other.by_key:
                after = runs[at + 1][0].key if runs[at + 1 : at + 2] else ""
                yield (runs[at - 1][-1].key if at else "", after), run


def _of_short_answer(
    found: dict[Word, list[Word]], wanted: Reading, said: Reading, asked: Reading
) -> Iterator[Judgement]:
    places = [each for word in found for each in found[word]]
    if places and not re.search(rf"\b{OR}\b", wanted.text):
        hedged = [each for each in places if _is_alternative(each, said)]
        if len(hedged) > max(0, len(places) - len(found)):
            yield lacking("The answer gives it only as one of several.", _clause(hedged[0], said))
    is_name = (
        all(word.is_capital for word in found) and wanted.text.isascii() == said.text.isascii()
    )
    if is_name and not places:
        others = (w for w in said.words if w.is_capital and w.key not in asked.by_key)
        if other := next((w for w in others if w.is_name or len(said.words) <= 2), None):
            yield lacking(f"The answer names {said.quote(other.span)} instead.", other.span)


def _is_alternative(word: Word, said: Reading) -> bool:
    before = said.before(word.span[0])
    return bool(_OR_BEFORE.search(before) or _OR_AFTER.match(said.text, word.span[1]))
