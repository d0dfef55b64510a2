"""Tells what a document wants, orders or foresees from what it reports."""

import re
from enum import IntEnum
from functools import lru_cache


class Stance(IntEnum):
    FACT = 0
    UNSURE = 1
    """It may be absent from the corpus, but not at odds with it."""
    PLAN = 2


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_INTENT = r"""targets?|goals?|objectives?|forecasts?|projections?|projected|proposals?|proposed
    |assumptions?|scenarios?|milestones?|deadlines?|planned|sl[oa]s?
    |due(?=\W*(?:$|\d|(?:on|by|in|at|for|dates?|before|within|next)\b))"""
_NAMED = _compiled(rf"\b(?:{_INTENT})\b")
_NOT_YET = _compiled(
    r"""\b(?:will|would|shall|should|must|could|might|(?-i:may)|if|unless|suppos\w+|aim\w*
        |(?<!\bas\ )(?<!than\ )(?:expect\w*|anticipat\w+|hope\w*|recommend\w*|intend\w*)
        |plans?\ to|propos(?!als?)\w+|suggest\w*|assum\w+|(?:is|are)\ due\ to
        |wants?\ to|needs?\ to|ha(?:s|ve)\ to|for\ example|e\.g|i\ want
        |we\ (?:estimate|project|seek|ask|request|need|are\ (?:seeking|asking|raising))
        |next\ (?:year|quarter|month))\b|['’]ll\b"""
)
_SECTION = _compiled(
    rf"""\b(?:{_INTENT}|recommendations?|next\ steps|actions?(?:\ items)?|roadmap|outlook|steps
        |requirements?|(?:acceptance|success)\ criteria|procedure|follow-ups?|examples?
        |contents|references|bibliography|(?:revision|version|change)\ ?(?:history|log))\b"""
)
_ORDER = _compiled(
    r"""\W*(?:[A-Z]{1,4}-?\d{1,3}\W+)?(?:
        (?:add|allow|check|cut|ensure|escalate|hire|keep|launch|migrate|move|raise|reduce|repeat
          |restart|retry|run|scale|set|wait|confirm|verify
          |look|open|send|achieve|improve|lower|deploy|create|use)\ (?!of|is|was)
      | (?!(?:in|on|at|by|for|of|over|since|during|across|after|before|with|within|from|under|among
             |all|both|and|but|then|today|now|once|when|while|as|only|here|there|overall|half
             |despite|through|throughout|around|about|between|yesterday|meanwhile|however)\b)
        [a-z]+(?<!ed|ly)(?<!ing)(?<!s)\ (?:the|an?|all|every)\ )"""
)
_CALLED_SO = re.compile(
    rf"(?:\S+\ ){{1,3}}(?:{_INTENT}|will\ be|would|should|by\ 20\d\d|(?P<will>will))\b", re.VERBOSE
)
_TURN = re.compile(r";|, (?:but|while|although)\b|\bbecause\b")
_CLAUSE = re.compile(r"[,:]\s|\s[–—]\s|—|\s(?:that|which)\s")
_ENDS = re.compile(
    rf"{_CLAUSE.pattern}|[;(]|\s(?:and|or|but|than|as|when|where|who|while|because|we|it|they)\s"
)
_WAS = _compiled(r"\b(?:was|were|had)\b")
_PAST = _compiled(
    r"""\b(?!(?:the|an?|our|its|their|of|with|for|in|on|at|to|by|as|and|or|be|is|are|last|when)\ )
        [\w%]+(?<!ly)\ (?:\w+ly\ )?
        (?:was|were|had|did|rose|fell|grew|came|stood|took|made|sold|spent|paid|won|lost|ran|went
          |beat|saw|got|gave|held|kept|brought|bought|began|met|[a-z]{2,}[a-df-z]ed)\b
        (?!.*\b(?:is|are|has|have|can)\b)"""
)
"""A verb with its subject, unlike those of "an estimated" and "to be raised"."""
_SUPPOSED = _compiled(r"\b(?:if|unless|suppos\w+|assum\w+)\b")
_PRESENT = _compiled(r"\b(?:is|are|has|have|stands?|now|today|currently)\b")
_COMPARED = _compiled(
    r"\b(?:above|below|against|ahead\ of|behind|beat\w*|on|over|under|versus|vs\.?|than|as)"
    r"\ (?:the\ |our\ )?$"
)
_POINTS_ON = _compiled(r"\b(?:below|follow\w*|table|these|here)\b")


def reports_the_past(text: str) -> bool:
    return bool(_PAST.search(text) or _WAS.search(text))


def stance(sentence: str, at: int, heading: str) -> Stance:
    """Of the figure that starts at `at`. Its own clause decides, then those before it."""
    before = _TURN.split(sentence[max(0, at - 300) : at])[-1]
    *earlier, own = _CLAUSE.split(before)
    rest = _ENDS.split(sentence[at : at + 100])[0]
    if _NOT_YET.search(own) or _names_it(own):
        return Stance.PLAN
    if called := _CALLED_SO.match(sentence, at):
        # In "revenue of $4M will fund it", the revenue may be there already.
        return Stance.UNSURE if called["will"] and own.endswith(" of ") else Stance.PLAN
    is_order, above = _ORDER.match(sentence), stance_under("", heading)
    is_unreal = _SUPPOSED.search(before) or (is_order and (not earlier or " that " in before))
    if (_PAST.search(own) or _WAS.search(rest)) and not is_unreal:
        if above is not Stance.PLAN or _WAS.search(f"{own} {rest}"):
            return Stance.FACT
        # In a list of aims, "costs reduced to" is no past tense.
        return Stance.UNSURE if sentence.endswith(".") else Stance.PLAN
    if is_order or any(_NOT_YET.search(each) or _names_it(each) for each in earlier):
        return Stance.PLAN
    if _WAS.search(before):
        return Stance.FACT
    if _NAMED.search(before) or (above and _PRESENT.search(own)):
        return Stance.UNSURE
    return above


def _names_it(clause: str) -> bool:
    """As "the target is" and "over the target of" do, and "we beat the target" does not."""
    return any(
        clause.startswith((" of ", " for "), each.end())
        or (not clause[each.end() :].strip(" (") and clause[-1] in " (")
        or not _COMPARED.search(clause, 0, each.start())
        for each in _NAMED.finditer(clause)
    )


@lru_cache(maxsize=1024)
def stance_under(key: str, heading: str) -> Stance:
    """Of the headings, the title is left out: all of a "Proposal" is not proposed."""
    if _NAMED.search(key.replace("_", " ")):
        return Stance.PLAN
    above = heading.strip("\n").split("\n")
    return max(map(_of_a_heading, above[1:] or above[: len(above[0]) < 24]), default=Stance.FACT)


def _of_a_heading(line: str) -> Stance:
    """Or of the sentence before a table, which need not be about the table."""
    is_aside = line.endswith(".") and not _POINTS_ON.search(line)
    cue = (_NAMED if is_aside else _SECTION).search(line)
    if not cue:
        return Stance.FACT
    return Stance.UNSURE if is_aside or _COMPARED.search(line, 0, cue.start()) else Stance.PLAN
