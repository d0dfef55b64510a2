"""Whether an English clause says that something has a property, or only brings the property up."""

import re
from typing import Literal

from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._stance import Clause

Frame = Literal["stated", "qualifying", "passing"]
"""As in "it is refundable", "it is a refundable fare" and "refundable fares cost more"."""

_FLAGS = re.IGNORECASE | re.VERBOSE
_ADVERBS = r"(?:(?:not|also|still|now|yet|already|no\ longer|been|be|being|\w{2,12}ly)\ ){0,3}"
_IS = (
    rf"(?:\b(?:is|are|was|were|has|have|can|cannot|remains?)(?:n?['’]t)?|['’](?:s|re))\ {_ADVERBS}"
)
_STATE = r"""(?:available|unavailable|offered|provided|allowed|accepted|included|supported|enabled
    |unsupported|disabled|permitted|prohibited|forbidden|present|absent|required|needed|configured
    |active|inactive|activated|welcome|set\ up|(?:turned|switched)\ o(?:n|ff)|o(?:n|ff)(?=\W*$)
    |true|false|yes|no|none)\b"""
_WORD = r"""(?!(?:for|to|of|on|in|at|about|from|by|that|than|is|are|when|who|where)\b)
    [\w'’-]{1,24}+"""
_ITEMS = rf"(?:(?:{_WORD}\ ){{0,3}}{_WORD}(?:,|,?\ (?:and|or|nor|as\ well\ as))\ ){{0,6}}"
_HAD = Sieved(
    rf"""(?:\b(?:ha(?:s|ve)|(?:offer|provide|accept|allow|include|take|support|require|feature
            |contain|serve|lack)s?|offering|providing|including|comes?\ with|without|no
          |(?P<there>there\ (?:is|are)))|['’]ve)
        (?:n['’]t)?\ {_ITEMS}(?:{_WORD}\ ){{0,3}}\W{{0,3}}$""",
    _FLAGS,
)
_BEEN = Sieved(rf"{_IS}(?:(?:an?|in|non|out\ of)[ -])?{_ITEMS}\W{{0,3}}$", _FLAGS)
_LINKED = re.compile(rf"{_IS}$", _FLAGS)
_HAS_STATE = Sieved(
    rf"""(?:\ \w{{2,12}})??(?:(?:,|,?\ (?:and|or))(?:\ {_WORD}){{1,4}}){{0,6}}
        (?:\W{{0,3}}\ ?{_IS}(?:{_STATE}|(?<=not\ )$)
          |\W{{0,3}}[:|=]\W{{0,5}}(?:not\ )?{_STATE}|\ {_STATE})""",
    _FLAGS,
)
_NOUN = re.compile(
    rf"[ -](?!(?:and|or|nor|but|with|as|too|here|now|yet|free|friendly)\b){_WORD}", _FLAGS
)
_NARROWED = re.compile(r" (?:who|nearby|(?:is|are) available (?:for|nearby|at extra))\b")
_NEAR = 160


def frame(clause: Clause, first: int, last: int, *, has_verb: bool) -> Frame:
    """Of the words from first to last. They have a verb in "contains nuts"."""
    text, start, end = clause.text, clause.tokens[first].start, clause.tokens[last].end
    before, after = text[max(0, start - _NEAR) : start], text[end : end + _NEAR].rstrip(" .!") + " "
    is_whole = last > first and _LINKED.search(text, start, clause.tokens[last].start)
    if _NARROWED.match(after):
        return "passing"
    if is_whole or _HAS_STATE.match(after):
        return "stated"
    had = _HAD.search(before)
    if has_verb or had or _BEEN.search(before):
        # "There is" does not say where.
        return "qualifying" if _NOUN.match(after) or (had and had["there"]) else "stated"
    return "passing"
