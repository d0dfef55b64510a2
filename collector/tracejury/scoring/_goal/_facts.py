"""Whether an answer gives the expected figures and names, each in its place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tracejury.scoring._goal._judgement import Judgement, Span, lacking, wrong
from tracejury.scoring._goal._reading import Reading
from tracejury.scoring._text._antonyms import antonym
from tracejury.scoring._text._figures import Figure, same
from tracejury.scoring._text._tokens import keys, root
from tracejury.scoring._text._values import alike

OR = r"(?:or|oder|ou|o|или|أو|或者?|还是|または|か|maybe|perhaps|possibly)"
_ALTERNATIVE = re.compile(rf"[\s,(*]*(?:{OR}[\s*]*){{1,2}}", re.IGNORECASE)
_LISTED = re.compile(r"\s*[,;、，/–-]\s*|\s(?:to|and)\s")
_DENIED = re.compile(
    r"""(?:\b(?:not|never|no\ longer|instead\ of|rather\ than|nicht|pas|no\ es|не|ليس)|n['’]t|不是)
    (?:\ (?:be|equal|to|on|at|in|cost|exactly|the))*[\s*]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_THEN_DENIED = re.compile(
    r"\**(?: is (?:wrong|incorrect|not (?:right|correct))|\w?では(?:ない|あり))"
)
_BOUNDED = re.compile(
    r"(?i)\b(?:(?<!no )(?<!not )(?:more|less|fewer|greater) than|at (?:least|most))[\s*]*$"
)
_CONCLUDES = re.compile(r"(?i)(?:\banswer(?: is)?|答案是?|答えは|ответ)[\s:：*]{0,6}$")
_BREAK = re.compile(r"[,;.!?](?!\d)|[\n，。；、]|\b(?:and|but|while|und|et|y|и)\b")
_LEADING = re.compile(r"((?:from|to|into)(?= (?-i:[a-z]+) \W?$)|\w+(?=\W{0,3}$)|[→>](?=\W{0,3}$))")
_JOINERS = ("and", "or", "und", "et", "y", "и", "the", "a", "is")
_NEAR, _MOST_LABELS = 60, 20
_MOST_SEARCHES = 100
"""Past so many figures that are rounded or in other units, the rest must be spelled alike."""


def check_facts(wanted: Reading, said: Reading, asked: Reading) -> Judgement | None:
    """The first fault, if there is one."""
    known = {each.key for each in (*wanted.figures, *asked.figures)}
    faults = (_fault(*each, known, wanted, said, asked) for each in _places(wanted, said))
    return next(filter(None, faults), None) or swap(wanted, said)


def swap(wanted: Reading, said: Reading) -> Judgement | None:
    """Two figures, or two names, of which each stands in the other's place."""
    figures = [
        (wanted.extent(figure), said.extent(said.figures[found[0]]))
        for figure, found in _places(wanted, said)
        if len(found) == 1
    ]
    names = [
        (word.span, said.by_key[word.key][0].span)
        for word in wanted.words
        if word.is_capital and len(said.by_key.get(word.key, ())) == 1
    ]
    return next(_swaps(figures, names, wanted, said), None)


def _places(wanted: Reading, said: Reading) -> Iterator[tuple[Figure, list[int]]]:
    """Each expected figure, and which of the answer's give it."""
    spelled = defaultdict(list)
    for at, each in enumerate(said.figures):
        spelled[each.key].append(at)
    searches = 0
    for figure in {each.key: each for each in wanted.figures}.values():
        found = [at for at in spelled[figure.key] if _gives(said.figures[at], figure)]
        searches += not found
        if not found and searches <= _MOST_SEARCHES:
            found = [at for at, each in enumerate(said.figures) if _gives(each, figure)]
        yield figure, found


def _gives(given: Figure, figure: Figure) -> bool:
    """A date gives its year, too."""
    is_year = any(str(year) == figure.value.text for year, _, _ in given.value.dates)
    return is_year or same(figure, given, rounding=True)


def _fault(
    figure: Figure,
    found: list[int],
    known: set[str],
    wanted: Reading,
    said: Reading,
    asked: Reading,
) -> Judgement | None:
    name = wanted.quote(wanted.extent(figure))
    if not found:
        if figure.value.text.lower() == "one" and len(wanted.words) > 2:
            return None
        rivals = (each for each in said.figures if each.key not in known and _rivals(each, figure))
        rival = next((each for each in rivals if not _is_in(each, wanted)), None)
        rival = rival or next((each for each in said.figures if each.key == figure.key), None)
        if rival:
            span = said.extent(rival)
            return wrong(f"The answer gives {said.quote(span)}, and not {name}.", span)
        goes_without_saying = _is_in(figure, asked) and len(wanted.words) > 2
        return None if goes_without_saying else lacking(f"The answer does not give {name}.")
    span = said.extent(said.figures[found[0]])
    if not _is_denied(figure, wanted) and all(_is_denied(said.figures[at], said) for at in found):
        return wrong(f"The answer denies {name}.", span)
    if all(_is_one_of_several(at, wanted, said) for at in found):
        return lacking(f"The answer gives {name} only as one of several.", span)
    bounded = [_BOUNDED.search(said.before(said.figures[at].value.start)) for at in found]
    if all(bounded) and not _BOUNDED.search(wanted.before(figure.value.start)):
        return lacking(f"The answer gives {name} only as a bound.", span)
    if rival := _in_its_place(figure, found, known, wanted, said):
        span = said.extent(rival)
        return lacking(f"The answer gives {said.quote(span)} in the place of {name}.", span)
    if len(wanted.figures) > 1:
        return None
    ends = [each for each in said.figures if _CONCLUDES.search(said.before(each.value.start))]
    if ends and _rivals(ends[-1], figure) and not _gives(ends[-1], figure):
        span = said.extent(ends[-1])
        return wrong(f"The answer concludes {said.quote(span)}, and not {name}.", span)
    return None


def _in_its_place(
    figure: Figure, found: list[int], known: set[str], wanted: Reading, said: Reading
) -> Figure | None:
    """Another figure with its label, where it is itself given under some other label."""
    label = _label(wanted, wanted.extent(figure))
    given = [_label(said, said.extent(said.figures[at])) for at in found[:_MOST_LABELS]]
    if not all(each - label for each in given):
        return None
    kept = max(len(each & label) for each in given)
    near = said.figures[max(0, found[0] - _MOST_LABELS) : found[0] + _MOST_LABELS]
    for rival in (e for e in near if e.key not in known and e.family == figure.family):
        its = _label(said, said.extent(rival))
        if its <= label and len(its) > kept and not _is_denied(rival, said):
            return rival
    return None


def _is_in(figure: Figure, reading: Reading) -> bool:
    return any(same(each, figure, rounding=True) for each in reading.figures)


def _rivals(one: Figure, other: Figure) -> bool:
    if one.family == other.family == "id":
        return alike(one.value, other.value)
    is_bare = "number" in (one.family, other.family)
    return one.family == other.family or bool(is_bare and one.numbers and other.numbers)


def _is_denied(figure: Figure, reading: Reading) -> bool:
    start, end = reading.extent(figure)
    return bool(_DENIED.search(reading.before(start)) or _THEN_DENIED.match(reading.text, end))


def _is_one_of_several(at: int, wanted: Reading, said: Reading) -> bool:
    figure = said.figures[at]
    for first, second in pairwise(said.figures[max(0, at - 1) : at + 2]):
        other = second if first is figure else first
        between = said.text[said.extent(first)[1] : second.value.start]
        opening = said.before(first.value.start)
        is_list = _LISTED.fullmatch(between) and first.family == second.family
        if between.strip() in ("to", "and"):  # "From 40 to 42" tells of a change.
            is_list = is_list and opening.lower().endswith("between ")
        is_beside = _rivals(other, figure) and (is_list or _ALTERNATIVE.fullmatch(between))
        if is_beside and other.key not in wanted.figure_keys and not _is_in(other, wanted):
            return True
    return False


def _swaps(
    figures: list[tuple[Span, Span]], names: list[tuple[Span, Span]], wanted: Reading, said: Reading
) -> Iterator[Judgement]:
    """Each pair is where one thing stands in the expected answer, and where in the given one."""
    own = {root(word.token.word) for word in said.words if word.key not in wanted.by_key}
    if any(antonym(word.token, own) for word in wanted.words):
        return  # "B is smaller than A" turns it round twice.
    for places in (figures, names):
        for (one, its), (other, theirs) in pairwise(places):
            lead = _leading(wanted, other)
            has_its_role = lead not in (None, *_JOINERS) and lead == _leading(said, its)
            is_turned = has_its_role and _leading(wanted, one) == _leading(said, theirs) != lead
            first, second = _label(wanted, one), _label(wanted, other)
            first, second = first - second, second - first
            here, there = _label(said, its), _label(said, theirs)
            is_crossed = here & second and there & first and not (here & first or there & second)
            if is_turned or (is_crossed and places is figures):
                span = min(its[0], theirs[0]), max(its[1], theirs[1])
                yield wrong(f"The answer swaps {said.quote(its)} and {said.quote(theirs)}.", span)


def _leading(reading: Reading, span: Span) -> str | None:
    """The word before it, which gives it its role: from, to, than, owes."""
    lead = _LEADING.search(_BREAK.split(reading.before(span[0]))[-1])
    return lead[1].lower() if lead else None


def _label(reading: Reading, span: Span) -> frozenset[str]:
    """The words of the phrase that it stands in."""
    after = _BREAK.split(reading.text[span[1] : span[1] + _NEAR])[0]
    phrase = f"{_BREAK.split(reading.before(span[0]))[-1]} {after}"
    return frozenset(key for key in keys(phrase) if not key.isdigit())
