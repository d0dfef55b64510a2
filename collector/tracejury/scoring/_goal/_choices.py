"""Answers that choose: a letter, or yes or no."""

import re
import unicodedata

from tracejury.scoring._goal._judgement import Judgement, lacking, right, unsure, wrong
from tracejury.scoring._goal._reading import Reading
from tracejury.scoring._text._antonyms import antonym
from tracejury.scoring._text._tokens import root

_ONLY_A_LETTER = re.compile(r"(?i:(?:answer|option):? )?\(?([A-Ja-j])[.)]?")
# "A cat" and "I think" choose nothing.
_LETTER = re.compile(
    r"(?<![A-Za-z\d'’/-])(?![AI] (?!(?:is|or|and)\b)[a-z]|I['’])[A-J](?![A-Za-z\d-])"
)
_CONCLUDES = re.compile(
    r"(?i:answer|choice|choose|pick|答案|答え|ответ)(?:\W|is|option|是|は){0,9}$"
)
_RULED_OUT = re.compile(r"(?:\bnot|n['’]t|不是)\W{1,3}$")
_IS_WRONG = re.compile(r"\W{1,3}(?:(?:and|or|[A-J])\W{1,3}){0,6}(?:is|are) (?:wrong|incorrect|not)")
_OR_ANOTHER = re.compile(r"\W{0,3}(?:or|/|或)\W{0,3}[A-J]\b")
_YES = "yes|yeah|yep|true|correct|s[ií]|sim|oui|ja|tak|evet|да|так|نعم|是的?|对|はい|네|예|हाँ"
_NO = "no|nope|false|incorrect|não|non|nein|nee|nej|nie|hayır|нет|ні|لا|不是?|否|いいえ|아니요|नहीं"
_POLARITY = re.compile(
    rf"""(?:^|\banswer(?:\ is)?|\b(?:statement|claim|that|this)\ is)\W{{0,6}}
    (?:(?P<yes>{_YES})|{_NO})(?=\s?[^\w\s]|\s*$|\n|\ (?:it|you|i|we|they|there|he|she)\b)(?!-\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_BOTH = re.compile(rf"\b(?:{_YES})\W{{1,3}}(?:(?:and|or|maybe) )+(?:{_NO})\b", re.IGNORECASE)
_IMPLIED = 0.9


def chosen_letter(expected: str, answer: str) -> Judgement | None:
    if not (wanted := _ONLY_A_LETTER.fullmatch(unicodedata.normalize("NFKC", expected))):
        return None
    text = unicodedata.normalize("NFKC", answer).strip()
    alone = _ONLY_A_LETTER.fullmatch(text)
    text = alone[1].upper() if alone else text
    offered, concluded = [], []
    for each in _LETTER.finditer(text):
        before = text[max(0, each.start() - 30) : each.start()]
        if not (_RULED_OUT.search(before) or _IS_WRONG.match(text, each.end())):
            offered.append(each[0])
            is_final = _CONCLUDES.search(before) and not _OR_ANOTHER.match(text, each.end())
            concluded += [each[0]] * bool(is_final)
    chosen = set(concluded[-1:] or offered)
    if chosen == {wanted[1].upper()}:
        return right()
    if len(chosen) == 1:
        return wrong(f"The answer chooses {chosen.pop()}.")
    return lacking("The answer does not settle on one letter.")


def yes_or_no(wanted: Reading, said: Reading, asked: Reading) -> Judgement | None:
    """None where the rest of the expected answer is still to be compared."""
    ours, theirs = _POLARITY.match(wanted.text), _POLARITY.search(said.text)
    if not ours:
        return None
    if both := _BOTH.search(said.text):
        return lacking("The answer says both yes and no.", both.span())
    if theirs and bool(ours["yes"]) != bool(theirs["yes"]):
        return wrong(f"The answer is {said.quote(theirs.span())}.", theirs.span())
    if any(map(str.isalnum, wanted.text[ours.end() :])):
        has_more_facts = wanted.figures or any(word.is_name for word in wanted.words)
        return right(_IMPLIED) if theirs and not has_more_facts else None
    if theirs:
        return right()
    implied = _implies_yes(said, asked)
    if implied is None:
        return unsure("The answer says neither yes nor no.")
    if implied == bool(ours["yes"]):
        return right(_IMPLIED)
    return lacking(f"The answer reads as a {'yes' if implied else 'no'}.")


def _implies_yes(said: Reading, asked: Reading) -> bool | None:
    """By whether its first clause on the matter affirms or denies what was asked."""
    matter = [word for word in asked.words if word.weight]
    keys = {word.key for word in matter}
    clause = next((word.clause for word in said.words if word.key in keys), None)
    words = [word for word in said.words if word.clause == clause]
    if not words or any(word.stance in ("unknown", "supposed") for word in words):
        return None
    own = {root(word.token.word) for word in words if word.key not in keys}
    is_turned = any(antonym(word.token, own) for word in matter)
    denies = any(word.stance == "denied" for word in words)
    if denies or is_turned:
        return denies == is_turned
    return True if matter[-1].key in {word.key for word in words} else None
