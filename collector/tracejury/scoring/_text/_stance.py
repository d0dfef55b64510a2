"""Which words of a sentence are affirmed, which denied, and which only supposed.

English is read clause by clause. Of other languages only the words for "not" and "if" are known.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._spoken import ENGLISH, PORTUGUESE
from tracejury.scoring._text._tokens import Token, tokens
from tracejury.scoring._text._words import word_set

Stance = Literal["affirmed", "denied", "topic", "unknown", "supposed"]
"""A `topic` is what a denial is about: the room, in "the room has no view". What is `unknown` is
said not to be known, as in "there is no information on parking"."""

ABSENCES = word_set("unavailable unsupported inactive disabled prohibited forbidden absent")
"""Where a clause is denied for one of these words, that word must not turn it round again."""

_FLAGS = re.IGNORECASE | re.VERBOSE
_VERB = r"""(?:is|are|was|were|has|have|had|does|do|did|can|cannot|will|\w{2,6}n['’]t
    |(?:offer|provide|accept|allow|include|take|support|require|feature|serve|come)s)"""
_BREAK = re.compile(
    r"""[;()—–]|\s-\s|,\s(?=(?:so|yet|which|with|making)\b)
      | \b(?:but|however|although|though|while|whereas|except|because|despite|since)\b""",
    _FLAGS,
)
_NEXT_CLAUSE = re.compile(
    rf"""(?:,\sand|,|\sand)\s
        (?=(?:it|they|there|this|you|we|i|no|not)\b|(?:[\w'’-]{{1,30}}\s){{0,4}}{_VERB}\b)""",
    _FLAGS,
)
_HAS_VERB = re.compile(rf"\b(?:{_VERB}|not|no|lack)\b", _FLAGS)
_NEGATION = Sieved(
    r"""\b(?:not(?!\ (?:only|just))|no(?!\.|-)|never|none|neither|nor|cannot|without|lack(?:s|ing)?
        |nothing|nobody|absence|unable|fail(?:s|ed)?\ to|yet\ to|instead\ of|rather\ than)\b
      |n['’]t\b""",
    _FLAGS,
)
_ABSENT = Sieved(
    r"""(?:\b(?:not|no\ longer)|n['’]t)\ (?:\w+ly\ |yet\ |be(?:en)?\ )?
        (?:available|offered|provided|allowed|accepted|included|supported|enabled|permitted|present
          |possible|required|needed|taken|set|configured|active|activated|covered|welcome
          |(?:turned\ |switched\ )?on\W*$|an\ option)
      | \b(?:prohibited|forbidden|absent|missing)\b
      | \b(?:is|are|been|was|were)\ (?:\w+ly\ |still\ |turned\ |switched\ )?
        (?:disabled|off|unavailable|unsupported|inactive)\b
      | \b(?:is|are)(?:\ not|n['’]t)\W*$ | [❌✗✘]
      | (?:[:=|]|\bas|\bis|\bto)[\s*"'`]{0,8}(?:no|none|false|off|disabled)(?:\W*$|,)""",
    _FLAGS,
)
_UNKNOWN = Sieved(
    r"""\b(?:unknown|unclear|unspecified|null|n/a|whether)\b
      | (?:\b(?:no|not|without|lacks?)|n['’]t)\b.{0,60}?
        \b(?:information|details?|data|mention\w*|specif\w+|listed|stated|indicat\w+|known?|clear
            |say|confirm|tell|sure)\b
      | \b(?:information|details?|data|passages?|sources?)\b.{0,120}?(?:\bnot|n['’]t)\b""",
    _FLAGS,
)
_SUPPOSED = Sieved(
    r"""\b(?:until|when|would|could|should|might|may(?!\ \d)|must|wants?|wanted|wish\w*|prefer\w*
        |hope\w*|looking\ for|ask(?:s|ed)|requested|consider|recommend|suggest
        |you\ (?:said|say|mentioned|told|thought|claim\w*|believe\w*))\b|^\W*without\b""",
    _FLAGS,
)
_TWICE_DENIED = Sieved(
    rf"""(?:\b(?:not|no|never|cannot)|n['’]t)
        \ (?:.{{0,80}}?\bwithout|missing|{"|".join(sorted(ABSENCES))})\b""",
    _FLAGS,
)
_JOINT = re.compile(r",|\band\b", _FLAGS)
_OR = re.compile(r"\bn?or\b", _FLAGS)
_CONDITION = Sieved(
    r"""\b(?:if|unless|once|whenever|assuming|in\ (?:case|the\ event)
        |except|excluding|(?:apart|aside)\ from|other\ than|all\ but)\b""",
    _FLAGS,
)
_FOREIGN_NEGATION = Sieved(
    r"""\b(?:nicht|kein\w{0,2}|nie|ohne|no|non|não|nunca|ningun[oa]?|ningún|ni|sin|sem|pas|aucune?
        |jamais|sans|niet|geen|zonder|senza|nessun[oa]?|не|нет|без|ні|ikke|inte|ingen|ei|nem|nu|ne
        |není|brak|bez|tidak|bukan|belum|değil|yok|không|chưa|δεν|لا|ليس|لم|غير|לא|אין|안)\b
      | नहीं|[不没沒無无未]|ない|なかっ|ません|[않없못]|ไม่""",
    _FLAGS,
)
_FOREIGN_CONDITION = Sieved(
    r"\b(?:wenn|falls|ob|si|indien|caso|если|jeśli|om|hvis|jika|eğer)\b|如果|もし|場合", _FLAGS
)


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    tokens: list[Token]
    """Their offsets count in `text`."""
    stances: list[Stance]

    @property
    def denies(self) -> bool:
        return "denied" in self.stances

    @property
    def is_asserted(self) -> bool:
        return "supposed" not in self.stances and "unknown" not in self.stances

    def words(self, first: int, last: int) -> str:
        """As they were written, from the first token to the last."""
        return self.text[self.tokens[first].start : self.tokens[last].end]


def clauses(sentence: str, language: str) -> list[Clause]:
    if language != ENGLISH:
        return [_foreign_clause(sentence, language)]
    conditional = bool(_CONDITION.search(sentence))
    found = ((text, tokens(text)) for part in _BREAK.split(sentence) for text in _split(part))
    return [
        Clause(text, said, list(_stances(text, said, conditional))) for text, said in found if said
    ]


def _split(text: str) -> Iterator[str]:
    """At a comma or "and" with a verb on both sides. Without one, it only joins a list."""
    start, verb = 0, _HAS_VERB.search(text)
    for joint in _NEXT_CLAUSE.finditer(text):
        if verb and verb.end() <= joint.start():
            yield text[start : joint.start()]
            start, verb = joint.end(), _HAS_VERB.search(text, joint.end())
    yield text[start:]


def _stances(text: str, said: list[Token], conditional: bool) -> Iterator[Stance]:
    whole: Stance | None = None
    if _UNKNOWN.search(text):
        whole = "unknown"
    elif conditional or _SUPPOSED.search(text) or _TWICE_DENIED.search(text):
        whole = "supposed"
    negation = _NEGATION.search(text)
    denied_from = 0 if _ABSENT.search(text) else negation.start() if negation else len(text)
    has_topic = negation and negation[0].lower() not in ("without", "instead of", "rather than")
    # In "no pool, a sauna", the denial may end at the comma. In "no pool, gym or sauna" it goes on.
    denied_to = len(text)
    is_determiner = (
        negation and negation[0].lower() in ("no", "without") and not _ABSENT.search(text)
    )
    if is_determiner and (joint := _JOINT.search(text, denied_from)):
        denied_to = len(text) if _OR.search(text, joint.start()) else joint.start()
    for token in said:
        if not whole and token.start > denied_to:
            yield "topic"
        elif whole or token.end > denied_from:
            yield whole or "denied"
        else:
            yield "topic" if has_topic else "affirmed"


def _foreign_clause(sentence: str, language: str) -> Clause:
    negations = {
        at
        for each in _FOREIGN_NEGATION.finditer(sentence)
        # In Portuguese, "no" means "in the".
        if (language, each[0].lower()) != (PORTUGUESE, "no")
        for at in range(*each.span())
    }
    said = [each for each in tokens(sentence) if negations.isdisjoint(range(each.start, each.end))]
    stance: Stance = "denied" if negations else "affirmed"
    stance = "supposed" if _FOREIGN_CONDITION.search(sentence) else stance
    return Clause(sentence, said, [stance] * len(said))
