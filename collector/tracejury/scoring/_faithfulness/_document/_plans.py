"""Tells what a document wants, orders or foresees from what it reports."""

import re
from functools import lru_cache

_INTENT = r"""targets?|goals?|objectives?|forecasts?|projections?|projected|proposals?|proposed
    |assumptions?|scenarios?|milestones?|deadlines?|due|planned|sl[oa]s?"""
_NOT_YET = re.compile(
    rf"""\b(?:will|would|shall|should|must|could|might|may(?!\ \d)|if|unless|suppos\w+|{_INTENT}
        |aim\w*|plans?\ to|intend\w*|expect\w*|anticipat\w+|recommend\w*|propos\w+|suggest\w*
        |assum\w+|hope\w*|wants?\ to|needs?\ to|ha(?:s|ve)\ to|for\ example|e\.g|i\ want
        |we\ (?:estimate|project|seek|ask|request|need|are\ (?:seeking|asking|raising))
        |next\ (?:year|quarter|month))\b|['’]ll\b""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKS_AHEAD = re.compile(
    rf"""\b(?:{_INTENT}|recommendations?|next\ steps|actions?(?:\ items)?|roadmap|outlook|steps
        |requirements?|(?:acceptance|success)\ criteria|procedure|follow-ups?|examples?
        |contents|references|bibliography|(?:revision|version|change)\ ?(?:history|log)
        )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ORDER = re.compile(
    r"""\W*(?:[A-Z]{1,4}-?\d{1,3}\W+)?(?:
        (?:add|allow|check|cut|ensure|escalate|hire|keep|launch|migrate|move|raise|reduce|repeat
          |restart|retry|run|scale|set|wait
          |look|open|send|achieve|improve|lower|deploy|create|use)\ (?!of|is|was)
      | (?!(?:in|on|at|by|for|of|over|since|during|across|after|before|with|within|from|under|among
             |all|both|and|but|then|today|now|once|when|while|as|only|here|there|overall|half
             |despite|through|throughout|around|about|between|yesterday|meanwhile|however)\b)
        [a-z]+(?<!ed|ly)(?<!ing)(?<!s)\ (?:the|an?|all|every)\ )""",
    re.IGNORECASE | re.VERBOSE,
)
_CALLED_SO = re.compile(
    rf"(?:\S+\ ){{1,3}}(?:{_INTENT}|will|would|should|by\ 20\d\d)\b", re.VERBOSE
)
_TURN = re.compile(r";|, (?:but|while|although)\b|\bbecause\b")
_PAST = re.compile(r"\b(?:was|were|had)\b")


def is_planned(sentence: str, at: int, heading: str) -> bool:
    """Of the figure that starts at `at`."""
    before = _TURN.split(sentence[max(0, at - 300) : at])[-1]
    if _NOT_YET.search(before) or _CALLED_SO.match(sentence, at) or _ORDER.match(sentence):
        return True
    return names_a_plan("", heading) and not _PAST.search(before)


@lru_cache(maxsize=1024)
def names_a_plan(key: str, heading: str) -> bool:
    """Of the headings, the title is left out: all of a "Proposal" is not proposed."""
    above = heading.strip("\n").split("\n")
    if re.search(rf"\b(?:{_INTENT})\b", key.replace("_", " "), re.IGNORECASE | re.VERBOSE):
        return True
    return any(map(_LOOKS_AHEAD.search, above[1:] or above[: len(above[0]) < 24]))
