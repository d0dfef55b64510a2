"""English words of which only one can hold."""

import re
from collections import defaultdict
from collections.abc import Container

from tracejury.scoring._text._memo import per_word
from tracejury.scoring._text._tokens import Token, root

COLOURS = "black white red green blue yellow grey,gray pink purple brown orange"
_WAITING = "pending,processing,queued,waiting,onhold,unshipped,preparing,backordered"
_STOPPED = "cancelled,canceled,void,voided"
STATES = (
    f"{_WAITING} shipped,dispatched,intransit,outfordelivery delivered {_STOPPED}",
    f"{_WAITING},underreview,inreview approved,accepted,granted rejected,denied,declined",
    f"waitlisted,tentative confirmed {_STOPPED}",
    f"{_WAITING},running,inprogress completed,finished,succeeded,successful,success,passed"
    f" failed,failure {_STOPPED}",
    "open,unresolved,inprogress closed,resolved,merged,done",
    "active,enabled inactive,disabled,suspended,expired,deactivated,terminated,locked,frozen",
    "paid,settled unpaid,overdue,outstanding",
    f"ontime delayed {_STOPPED}",
    "running,healthy,online,operational stopped,offline,crashed,unhealthy,down,degraded",
    "instock outofstock,soldout,backordered",
    "draft published",
    "positive negative",
)
"""Each is a scale of rival states, with synonyms joined by commas."""
_PAIRS = """increase,rise,grow,raise,gain,climb/decrease,fall,drop,decline,reduce,shrink
    higher/lower highest/lowest high/low more/less,fewer most/least maximum/minimum above/below
    before/after earlier/later early/late larger,bigger/smaller large,big/small longer/shorter
    faster/slower fast/slow better/worse best/worst improve/worsen stronger/weaker strong/weak
    older/younger,newer cheaper,cheap/expensive positive/negative win/lose profit/loss buy/sell
    accept,approve/reject,deny,decline allow,permit/forbid,forbidden,prohibit,ban include/exclude
    enable/disable open/close pass,succeed/fail support/oppose guilty/innocent convict/acquit
    mandatory,require,compulsory/optional,voluntary safe/dangerous public/private true/false
    present/absent alive/dead hot,warm/cold north/south east/west import/export add/remove
    indoor/outdoor inside/outside internal/external temporary/permanent common/rare
    benign/malignant always/rarely hourly/daily/weekly/monthly/quarterly/yearly,annually"""
_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis")


def _antonyms() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for rivals in (*(pair.split("/") for pair in _PAIRS.split()), COLOURS.split()):
        sides = [set(map(root, side.split(","))) for side in rivals]
        for side in sides:
            for word in side:
                found[word].update(*(other for other in sides if other is not side))
    return found


_ANTONYMS = _antonyms()
_SIDES = [
    [set(map(root, side.split(","))) for side in re.split("[ /]", rivals)]
    for rivals in (*STATES, *_PAIRS.split())
]


def antonym(token: Token, among: Container[str]) -> str | None:
    """The root, among those given, that means the opposite."""
    return next((each for each in opposites(token.word) if each in among), None)


@per_word
def opposites(written: str) -> tuple[str, ...]:
    """The roots that may mean the opposite of a word."""
    word = root(written)
    candidates = sorted(_ANTONYMS.get(word, ()))
    if len(word) > 3:
        candidates += [
            form for each in _PREFIXES for form in (each + word, word.removeprefix(each))
        ]
    return tuple(candidates)


def synonyms(token: Token) -> list[str]:
    """The roots that stand on its side of some pair or scale."""
    word = root(token.word)
    return sorted({other for sides in _SIDES for side in sides if word in side for other in side})


def rival_states(token: Token) -> set[str]:
    word = root(token.word)
    scales = [sides for sides in _SIDES[: len(STATES)] if any(word in side for side in sides)]
    return {other for sides in scales for side in sides for other in side} - {*synonyms(token)}
