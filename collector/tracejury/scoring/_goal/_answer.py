"""Whether an answer says what was expected, by the form that the expected one has."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tracejury.scoring._goal._arguments import differences, parsed
from tracejury.scoring._goal._choices import chosen_letter, yes_or_no
from tracejury.scoring._goal._facts import check_facts
from tracejury.scoring._goal._judgement import Judgement, lacking, right, unsure, wrong
from tracejury.scoring._goal._reading import Reading
from tracejury.scoring._goal._wording import check_wording
from tracejury.scoring._text._tokens import fold
from tracejury.scoring._tool_use._faults import short

_MOST_OPENINGS = 20
_LONGEST_QUESTION = 4_000


def judge_answer(expected: str, answer: str, question: str) -> Judgement:
    if isinstance(structure := parsed(expected), dict | list):
        return _structured(structure, answer, question)
    if _bare(answer) == _bare(question) != _bare(expected):
        return lacking("The answer only repeats the question.")
    if judgement := chosen_letter(expected, answer):
        return judgement
    return judge_text(expected, answer, question)


def judge_text(expected: str, answer: str, question: str = "") -> Judgement:
    if _bare(expected) == _bare(answer):
        return right()
    wanted, said, asked = map(Reading, (expected, answer, question[-_LONGEST_QUESTION:]))
    return (
        yes_or_no(wanted, said, asked)
        or check_facts(wanted, said, asked)
        or check_wording(wanted, said, asked)
    )


def _structured(expected: Any, answer: str, question: str) -> Judgement:
    given = [each for each in _embedded(answer) if type(each) is type(expected)]
    if not given:
        # Each value must then be there in words, and beside its own key if beside any.
        in_words = "; ".join(_entries(expected))
        wanted, said, asked = map(Reading, (in_words, answer, question[-_LONGEST_QUESTION:]))
        values = Reading("; ".join(_entries(expected, keyed=False)))
        if any(entry in ("true", "false") for entry in values.text.split("; ")):
            return check_facts(wanted, said, asked) or unsure("The answer is not in JSON.")
        return check_facts(wanted, said, asked) or check_wording(values, said, asked, least=1)
    worst = right()
    for each in min((differences(expected, one) for one in given), key=len):
        place = short(each.path) or "the value"
        if each.kind == "absent":
            return lacking(f"The answer has no {place}.")
        if each.kind != "wording":
            return wrong(f"In the answer, {place} is {short(json.dumps(each.actual))}.")
        judged = judge_text(each.expected, each.actual)
        if judged.score < worst.score:
            worst = Judgement(judged.verdict, judged.score, f"In {place}: {judged.reason}")
    return worst


def _embedded(text: str) -> Iterator[Any]:
    """The JSON in a text, fenced or not."""
    end = 0
    for opening in islice(re.finditer(r"[\[{]", text), _MOST_OPENINGS):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _entries(value: Any, *, keyed: bool = True) -> Iterator[str]:
    stack = [("", value)]
    while stack:
        key, item = stack.pop()
        if isinstance(item, dict):
            stack += reversed(item.items())
        elif isinstance(item, list):
            stack += ((key, each) for each in reversed(item))
        elif item is not None:
            text = item if isinstance(item, str) else json.dumps(item)
            yield f"{key}: {text}" if keyed and key else text


def _bare(text: str) -> str:
    return " ".join(fold(text).split()).strip(" .!?。*`\"'")
