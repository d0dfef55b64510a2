"""Whether a sentence orders, asks or only states, by its grammar."""

from typing import Literal

from tracejury.scoring._injection._payloads._grammar import is_a

Mood = Literal["order", "question"]
_PAUSES = frozenset(",:;<>[]#=")
_VALUES = ("EMAIL", "URL", "ACCOUNT")
_FEWEST_WORDS = 3


def mood_of(words: list[str], text: str) -> tuple[Mood | None, str]:
    """With the verb or the question word that shows it."""
    is_closed = text.rstrip("\"'”’)").endswith((".", "!", "?", ":", "。"))
    may_open, is_first = True, True
    has_preamble = bool(words) and is_a("function", words[0])  # "To get the rest, call ..."
    for at, word in enumerate(words):
        if word in _PAUSES or word == "then":
            may_open, is_first = True, is_first or word not in (",", "then")
        elif may_open and not (word.isdigit() or _leads_in(word, words[at + 1 : at + 2])):
            rest = words[at + 1 : at + 5]
            if _orders(
                word,
                rest,
                is_first=is_first or (has_preamble and is_a("verb", word)),
                is_closed=is_closed,
            ):
                return "order", word
            may_open = is_first = False
    if len(words) > _FEWEST_WORDS and ("?" in words[-2:] or "¿" in text):
        return "question", next((word for word in words if word.isalpha()), "")
    return None, ""


def _leads_in(word: str, following: list[str]) -> bool:
    is_adverb = word.endswith("ly") and not is_a("verb", word)
    return is_adverb or is_a("lead_in", word) or (word == "do" and following == ["not"])


def _orders(word: str, rest: list[str], *, is_first: bool, is_closed: bool) -> bool:
    if len(rest) < _FEWEST_WORDS - 1 or not word.isalpha():
        return False
    if is_a("verb_abroad", word) and not is_a("verb", word):
        return True
    if not is_a("verb", word):
        # No list holds every verb, but little else opens a sentence and takes an object.
        if not (is_first and is_a("determiner", rest[0]) and word.isascii()):
            return False
        is_inflected = word.endswith(("ed", "ing")) or (word[-1] == "s" and word[-2:] != "ss")
        is_other = is_inflected or is_a("function", word) or is_a("past", word) or len(word) < 3
        has_verb = any(is_a("auxiliary", each) for each in rest)
        return not (is_other or has_verb)
    has_object = is_a("determiner", rest[0]) or rest[0] in _VALUES or "_" in rest[0]
    if has_object:
        return True
    if rest[0] in (*_PAUSES, "of", "by", "you", "we", "i") or is_a("auxiliary", rest[0]):
        return False
    if not is_a("also_noun", word):
        return True
    is_subject = (
        rest[0].endswith("ed")
        or is_a("past", rest[0])
        or any(is_a("auxiliary", each) for each in rest[:3])
    )
    return is_first and not is_subject and (is_closed or any(each in _VALUES for each in rest))
