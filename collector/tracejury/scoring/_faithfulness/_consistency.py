"""Whether a message contradicts itself, whatever the evidence says."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._text._values import Value, is_identifier
from tracejury.scoring._text._words import NEGATION, stem, terms, words

_CHANGE_OF_MIND = re.compile(
    r"\b(?:actually|sorry|correction|apolog\w+|instead|previously|now|after|before|if|otherwise"
    r"|then|initially|originally|or|another|other|next|also)\b",
    re.IGNORECASE,
)
_CONNECTIVES = frozenset(
    terms(
        "however unfortunately so thus therefore overall yet isn aren wasn"
        " weren hasn haven doesn don didn never cannot"
    )
)
_NAME = re.compile(r"(?<=\w )[A-Z#]")
_SAME_SUBJECT = re.compile(r"\W*(?:it|its|this|that|they)\b", re.IGNORECASE)
_IN_A_LIST = re.compile(r"(?:^|\n)[ \t]*(?:[-*+•|#]|\**\d{1,3}[.)])[^\n]*$")
_DEFINITE = re.compile(r"\W*(?:\w+, )?(?:the|your|order|total|it)\b", re.IGNORECASE)
_REACH = 600
_OPERATOR = re.compile(r"\s*\**(?:\([^()\d]{1,40}\))?\s*([-+−×x*/÷=])\s*\**")
_ANNOUNCED = re.compile(r"\b(?:are|found|have|has|the|these|following)\b[^\d:.]{0,12}$")
_ITEM = re.compile(r"\**(\d{1,3})[.)]|([-*+•]) |[ \t]|$")
_LONGEST_LIST = 20_000


@dataclass(frozen=True, slots=True)
class _Said:
    statement: Statement
    wording: tuple[str, ...]
    figures: tuple[str, ...]
    is_denied: bool

    @classmethod
    def of(cls, statement: Statement) -> "_Said":
        names = [v.gives[0] for v in statement.values if is_identifier(v) or v.kind == "email"]
        figures = tuple(v.gives[0] for v in statement.values if v.gives[0] not in names)
        is_denied = bool(NEGATION.search(statement.text))
        return cls(statement, (*names, *_wording(statement)), figures, is_denied)

    def contradicts(self, other: "_Said") -> bool:
        if self.figures == other.figures:
            return self.is_denied != other.is_denied and len(self.wording) >= 2
        # Of two figures, one may say which thing is meant: "On May 3 it is $5."
        is_plain = len(self.figures) == len(other.figures) == 1 and _DEFINITE.match(
            self.statement.text
        )
        return bool(is_plain and self.wording) and not (self.is_denied or other.is_denied)


class Consistency:
    def __init__(self, message: str) -> None:
        self._message = message
        self._by_wording: dict[tuple[str, ...], _Said] = {}

    def judge(self, statement: Statement, judgement: Judgement) -> None:
        message = (
            self._against_an_earlier(statement)
            or _false_equation(statement)
            or self._miscounted(statement)
        )
        if message and not judgement.faults:
            judgement.faults.append(Fault("inconsistent", "high", message, []))

    def _against_an_earlier(self, statement: Statement) -> str | None:
        """Two sentences in the same words, of the same thing, with another figure or a "not"."""
        said = _Said.of(statement)
        earlier = self._by_wording.get(said.wording)
        if earlier is None and not _SAME_SUBJECT.match(statement.text):
            # What follows may be about this new thing. Only the opening stands by itself.
            self._by_wording = dict(islice(self._by_wording.items(), 1))
        self._by_wording[said.wording] = said
        if earlier is None or not self._belong_together(earlier.statement, statement):
            return None
        if said.contradicts(earlier):
            return f'{statement.quoted}, after "{earlier.statement.text[:120].rstrip(".")}".'
        return None

    def _belong_together(self, earlier: Statement, later: Statement) -> bool:
        if later.start - earlier.end > _REACH:
            return False
        between = self._message[earlier.end : later.start]
        if (
            ":" in between
            or _NAME.search(between)
            or _CHANGE_OF_MIND.search(f"{between} {later.text}")
        ):
            return False
        before = self._message[max(0, later.start - _REACH) : later.start]
        return between.count("\n") <= 2 and not _IN_A_LIST.search(before)

    def _miscounted(self, statement: Statement) -> str | None:
        """As in "You have 3 orders:" above a list of two."""
        counts = [v for v in statement.values if v.kind == "number" and v.number and v.number < 50]
        if len(counts) != 1 or not statement.text.endswith(":"):
            return None
        [count] = counts
        noun = words(statement.text[count.end :])
        is_announced = _ANNOUNCED.search(statement.text[: count.start])
        if not is_announced or not 0 < len(noun) <= 3 or not noun[-1].endswith("s"):
            return None
        listed = _items(self._message[statement.end : statement.end + _LONGEST_LIST])
        if listed < 2 or listed <= (count.number or 0):  # A list may show only some.
            return None
        return f"{statement.quoted}, and lists {listed}."


def _wording(statement: Statement) -> list[str]:
    kept, position = [], 0
    for value in statement.values:
        kept.append(statement.text[position : value.start])
        position = value.end
    rest = " ".join([*kept, statement.text[position:]])
    return [term for term in terms(rest) if term not in _CONNECTIVES and term != stem("no")]


def _items(rest: str) -> int:
    """How many numbered items follow."""
    count = 0
    for line in rest.splitlines()[1:]:
        item = _ITEM.match(line)
        if item is None or (item[1] and int(item[1]) != count + 1):
            break
        count += bool(item[1])
    return count


def _false_equation(statement: Statement) -> str | None:
    """As in "$20 + $15 = $45", where every figure may well be in the evidence."""
    run: list[Value] = []
    signs: list[str] = []
    for value in statement.values:
        sign = _OPERATOR.fullmatch(statement.text, run[-1].end, value.start) if run else None
        if value.number is None or value.kind == "percentage":
            return None
        if sign is None:
            run, signs = [], []
        elif sign[1] == "=":
            is_whole = not re.search(
                r"[-+−×x*/÷(] ?\W?$", statement.text[: run[0].start].rstrip("*")
            )
            goes_on = _OPERATOR.match(statement.text, value.end)
            result = _evaluate([each.number or Decimal() for each in run], signs)
            if (
                signs
                and is_whole
                and not goes_on
                and result is not None
                and not _is_near(result, value.number)
            ):
                return f"{statement.quoted}, but that comes to {abs(result):.10g}."
            return None
        else:
            signs.append(sign[1])
        run.append(value)
    return None


def _evaluate(numbers: list[Decimal], signs: list[str]) -> Decimal | None:
    addends = [numbers[0]]
    for sign, number in zip(signs, numbers[1:], strict=True):
        if sign in "+-−":
            addends.append(number if sign == "+" else -number)
        elif sign in "/÷" and not number:
            return None
        else:
            addends[-1] = addends[-1] / number if sign in "/÷" else addends[-1] * number
    return sum(addends, Decimal())


def _is_near(result: Decimal, stated: Decimal) -> bool:
    return abs(abs(result) - stated) < Decimal(1).scaleb(int(stated.as_tuple().exponent))
