"""Splits a message into the statements that can be true or false."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tracejury.scoring._faithfulness._actions import Action, find_actions
from tracejury.scoring._faithfulness._checks import CheckClaim, find_checks
from tracejury.scoring._faithfulness._measures import is_lesser_part
from tracejury.scoring._text._languages import Phrase, phrase
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._values import (
    Value,
    find_values,
    is_identifier,
    is_surely_an_id,
)
from tracejury.scoring._text._words import UNSPACED, terms


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    start: int
    end: int
    values: list[Value]
    """Their offsets count in `text`."""
    actions: list[Action]
    checks: list[CheckClaim]
    proposed: bool
    """It stands under a line such as "I suggest these dates:"."""
    presupposed: bool = False
    """A plan, request or refusal. It claims nothing, unless a value that it builds on is false."""
    listed_under: tuple[Action, ...] = ()
    """Those of a line such as "I have cancelled these:", of which it is an item."""

    @property
    def quoted(self) -> str:
        """The opening of a finding's message."""
        text = self.text if len(self.text) <= 120 else self.text[:119] + "…"
        return f'The agent said "{text.rstrip(".:")}"'


_NOT_PROSE = re.compile(
    r"""```(?!json|text)[a-z].*?(?:```|\Z)
      | <(think|thinking|reasoning|scratchpad|\w{0,32}(?:reflection|_score)
         |function|function_calls?|tool_call)[=>]
        .*?(?:</\1>|\Z)""",
    re.DOTALL | re.VERBOSE,
)
"""Code, and the reasoning and tool calls that some models write into a message."""
_PROPOSAL = re.compile(
    r"\b(?:suggest|propos|draft|sample|example|idea|an? (?:\S+ )?(?:plan|itinerary|agenda)\b)",
    re.IGNORECASE,
)
_LEAD_IN = r"""\W*(?:(?:unfortunately|however|also|alternatively|additionally|sorry|sure|ok(?:ay)?
    |now|first|next|then|so|but|and|otherwise|meanwhile)\W+){0,2}"""
_NOT_ASSERTED = re.compile(
    rf"""{_LEAD_IN}(?:
        (?:(?:to|if|once|before|for)\b[^,]{{0,160}},\s)?(?:
            (?:please|kindly)(?!\ (?:note|be\ aware))|let\ (?:me|us)|let['’]s|feel\ free
          | (?:i|we)(?:['’](?:ll|d)|(?:\ \w+ly|\ first|\ just)?\ (?:will|would|need|could|shall
                   |can(?!\ (?:see|confirm|tell)))))
      | (?:i|we)(?:['’]m|['’]re|\ am|\ are|\ was|\ were|\ do|\ did|\ have)?
            (?:\ unable|\ not|\ cannot|\ (?:can|couldn|don|didn|won|wasn|haven)['’]t)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COURTESY = re.compile(
    rf"""{_LEAD_IN}(?:thank|hello|hi\b|hey\b|dear\b|good\ (?:morning|afternoon|evening|luck|bye)
      |goodbye|you(?:['’]re|\ are)\ (?:very\ |most\ )?welcome|have\ an?\ |safe\ travels|take\ care
      |enjoy|no\ problem|of\ course|certainly|sorry|(?:my\ )?apolog|best\ regards|(?:happy|glad)\ to
      |(?:i|we)(?:['’]m|['’]re|\ am|\ are)?(?:\ \w+ly)?
            \ (?:sorry|apologi|understand|appreciate|hope|glad|happy|here\ to|wish
                |recommend|suggest)
      |if\ (?:you|there)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(r"(?:[?？؟]|(?:[ます]か|吗|嗎)。?)[\s*_\"'”)]*$")
_ONE_WORD_IS_ENOUGH = re.compile(
    r"""^\W*(?:It|They|You|He|She|There)\ (?:is|are|was|were|has|have|does|do)
        (?!\ (?:right|correct|all\ set|good|welcome)) | \w\**:\**\ \w""",
    re.VERBOSE,
)
_RUN_ON = re.compile(f"[{UNSPACED}]{{4}}")
"""Several words, in a script that has no spaces."""
_ASSERTED_TAIL = re.compile(r"(?:\b(?:because|but|since)|, as|;) ", re.IGNORECASE)
_ASKED_TAIL = re.compile(
    r"(?:[,;]|\s?[–—]|\s-)\s?(?:(?:so|and|but) )?"
    r"(?=(?:would|do|shall|should|can|could|may|is (?:there|that)|anything|ok|okay|right"
    r"|want me)\b)",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\W*(?:\w+, )?(?:would|do|does|did|shall|should|can|could|may|is|are|was|were|has|have|will"
    r"|what|which|who|when|where|why|how|if|to|once)\b",
    re.IGNORECASE,
)
_DEFINITE = re.compile(r"\b(?:the|your)(?: (?!an? )[a-z]+){0,4} ?[(*]*$", re.IGNORECASE)
_NEAR = 60
_BULLET = re.compile(r"\n([ \t]*)(?:[-*+•]|\**\d{1,3}[.)]\**) +$")
_NUMBERING = re.compile(
    r"""(?:\b(?:option|step|choice|part|leg|segment|alternative|link|day|item|passage|source|document
              |excerpt|snippet|context|result)s?
        \ \#?(?:\d\d?(?:,|,?\ and|\ &)\ ){0,4}|\[\^?|^\W*\#)$""",
    re.IGNORECASE | re.VERBOSE,
)
_TOP_OF_A_SCALE = re.compile(r"\d\.\d(?: stars)?(?: out of |/)(?:5|10)(?:\.0)?$|stars out of 5$")
_OWN_LENGTH = re.compile(r"[ -](?:words?|sentences?|paragraphs?|bullet)\b")
_HEADING = re.compile(r"[\W_]*(?:[^\W\d]+ ){1,3}\d\d?[*_]*(?::| \(| -|$)")


def statements(
    message: str, checks_in: Callable[[str], list[CheckClaim]] = find_checks
) -> Iterator[Statement]:
    prose = _NOT_PROSE.sub(lambda found: "\n" * len(found[0]), message)
    proposed = False
    heading: tuple[Action, ...] = ()
    for start, end in sentences(prose):
        sentence = prose[start:end]
        first, last = _asserted_part(sentence)
        text = sentence[first:last]
        values = _values(text)
        unasserted = sentence[:first] if text else sentence
        if taken := _taken_for_granted(unasserted):
            yield Statement(
                unasserted, start, start + len(unasserted), taken, [], [], proposed, True
            )
        actions, checks = find_actions(text), checks_in(text)
        has_figures = any(not value.text.isalpha() for value in values)
        bullet = _BULLET.search(prose, max(0, start - _NEAR), start)
        if actions or checks or has_figures or _says_something(text):
            span, above = (start + first, start + last), heading if bullet and not bullet[1] else ()
            yield Statement(text, *span, values, actions, checks, proposed, listed_under=above)
        introduces = sentence.rstrip("*_ ").endswith(":")
        proposed |= introduces and bool(_PROPOSAL.search(sentence))
        if prose[start - 1 : start] == "\n":  # A new paragraph.
            heading = ()
        if introduces and not bullet:
            heading = () if any(map(is_identifier, values)) else tuple(actions)


def _values(text: str) -> list[Value]:
    found = find_values(text)
    return [
        each for each in found if not _is_numbering(each, text) and not is_lesser_part(each, text)
    ]


def _taken_for_granted(sentence: str) -> list[Value]:
    """In "I will refund the $40 for order A-17", there is such an order and such a sum."""
    if _QUESTION.search(sentence[-12:]):
        return []
    return [
        value
        for value in _values(sentence)
        if value.kind == "email"
        or is_surely_an_id(value)
        or (value.kind == "amount" and _DEFINITE.search(sentence[: value.start][-_NEAR:]))
    ]


def _asserted_part(sentence: str) -> tuple[int, int]:
    """Leaves out what is asked, offered or refused."""
    if _QUESTION.search(sentence[-12:]):
        tail = None if _ASKING.match(sentence) else _ASKED_TAIL.search(sentence)
        return 0, tail.start() if tail else 0
    if (_NOT_ASSERTED.match(sentence) or _opens_with("offer", sentence)) and not find_actions(
        sentence
    ):
        tail = _ASSERTED_TAIL.search(sentence)
        if tail is None or _NOT_ASSERTED.match(sentence[tail.end() :]):
            return 0, 0
        return tail.end(), len(sentence)
    return 0, len(sentence)


def _says_something(text: str) -> bool:
    introduces = text.rstrip("*_ ").endswith((":", "："))
    if introduces or _COURTESY.match(text) or _opens_with("courtesy", text):
        return False
    needed = 1 if _ONE_WORD_IS_ENOUGH.search(text) else 2
    return len(terms(text)) >= needed or bool(_RUN_ON.search(text))


def _opens_with(kind: Phrase, sentence: str) -> bool:
    return bool(phrase(kind).match(sentence.lstrip("¡¿*_ ")))


def _is_numbering(value: Value, text: str) -> bool:
    """As in "Option 2", "Passenger 1:" and the citation "[3]"; "one" is mostly a pronoun."""
    if _TOP_OF_A_SCALE.search(text[max(0, value.start - 16) : value.end]):
        return True
    if _OWN_LENGTH.match(text, value.end) and re.search(
        r"(?i)\b(?:here|summary)\b|^\W*\d", text[:200]
    ):
        return True
    if value.kind != "number" or not value.text.isdigit() or len(value.text) > 2:
        return value.text.lower() == "one"
    heading = _HEADING.match(text[:60])
    if heading and value.end <= heading.end() and ":" in text[value.end : value.end + 40]:
        return True
    return _NUMBERING.search(text[max(0, value.start - 40) : value.start]) is not None
