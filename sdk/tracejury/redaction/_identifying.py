"""All the personal data that is masked: more than is a fault for an agent to say."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import re2

from tracejury.redaction._patterns import lazily
from tracejury.redaction._personal import (
    AFTER_LABEL,
    ID_WORDS,
    NATIONAL_NUMBERS,
    find_personal,
    passes_check,
)
from tracejury.redaction._secrets import Secret

LONGEST_NAME = 32

_PHONE_WORDS = r"(?i:(?:tele|cell)?phone|mobile|tel|fax|whatsapp|msisdn)"
# These are read by both re and re2.
_SHAPES = {
    "iban": r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)",
    # A number in an issuer's range needs no word beside it, so it is masked alike everywhere.
    "card": r"(?:4\d|5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}",
    "ch_ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "fi_hetu": r"[0-3]\d[01]\d{3}[A+-]\d{3}[\dA-Y]",
    "mx_curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "phone": (
        r"\+[1-9](?:[ .()-]{0,2}\d){9,14}"
        r"|(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}"
        r"|0[1-9](?:\d \d{4} \d{4}|\d\d \d{3} \d{4}|\d{3} \d{3} ?\d{3}|(?:[ .]\d\d){4})"
    ),
}
_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏ"
_EMAIL = lazily(
    rf"(?<![{_LETTER}_])(?P<email>[{_LETTER}_][{_LETTER}_.+-]{{0,63}}+(?:@|%40)"
    rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}})"
)
_AT = lazily(rf"(?:@|%40)(?=[{_LETTER}-]{{1,63}}+\.(?:[A-Za-z]{{2}}|[{_LETTER}-]{{1,63}}+\.))")
_ADDRESS_HINT = r"[^\s\"](?:@|%40)[^\s.\"]+\.|\\u00(?:40|2[27bB])"
_LONGEST_LOCAL_PART, _LONGEST_DOMAIN = 64, 255
# A login to a host, and a picture for dense screens.
_NO_ADDRESS = lazily(r"git@|.*@\dx\.\w+\Z")
_IN_AUTHORITY = lazily(r"://[^\s/@\"',;]*\Z")
_NO_PHONE = lazily(r"\+\d+\.\d+\Z|\+?\d{4}-\d\d-\d\d(?!\d)")
_SUBSCRIBER = 9
"""The last digits of a phone number, which stay the same with and without its country's code."""
_LABEL = lazily(rf"(?:\b{_PHONE_WORDS}s?|{ID_WORDS}|card|\bcc|\bpan)(?: numbers?| no| num)?\Z")
_WORD_BREAK = lazily(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# The letter of `\n` is no part of the next word, and the kind in a mask is no label.
_NOT_TEXT = lazily(r"\\[nrt]|%(?:20|2[2C]|3[ACD])|\[secret:\w{1,64}:\w{1,64}\]")


def may_identify(data: bytes) -> bool:
    return _hints(_ADDRESS_HINT).search(data) is not None


@lru_cache(maxsize=1024)
def any_personal_name(names: tuple[str, ...]) -> bool:
    return any(map(_label, names))


def find_identifying(text: str, name: str = "") -> Iterator[Secret]:
    """In order and without overlap. `name` is what the text is the value of."""
    label = _label(name)
    seen = label + _NOT_TEXT.sub(lambda match: "\n" * len(match[0]), text)
    found = list(_addresses(seen))
    if _hints().search(seen.encode(errors="replace")):
        found += [*find_personal(seen), *_numbers(seen)]
    position = len(label)
    for kind, start, end in sorted(found, key=lambda each: (each.start, -each.end)):
        start += seen[start] == " "
        if start >= position:
            yield Secret(kind, start - len(label), end - len(label))
            position = end


def one_spelling(kind: str, value: str) -> str:
    if kind == "email":
        return value.replace("%40", "@").lower()
    compact = re.sub(r"\W", "", value)
    return compact[-_SUBSCRIBER:] if kind == "phone" else compact


def _label(name: str) -> str:
    """The name as prose would put it before a number, if it is that of a personal one."""
    label = _LABEL.search(_WORD_BREAK.sub(" ", name[-LONGEST_NAME:]).lower())
    return f"{re.sub(r'(?:s| numbers?| num)$', '', label[0])}: " if label else ""


def _addresses(text: str) -> Iterator[Secret]:
    """Looks only around each at sign, since nearly any word could start an address."""
    position = 0
    while at := _AT.search(text, position):
        first = max(position, at.start() - _LONGEST_LOCAL_PART)
        match = _EMAIL.search(text, first, at.end() + _LONGEST_DOMAIN)
        position = match.end() if match else at.end()
        if match and not _NO_ADDRESS.match(match[0]):
            start = match.start()
            if not _IN_AUTHORITY.search(text, max(0, start - _LONGEST_LOCAL_PART), start):
                yield Secret("email", start, position)


def _numbers(text: str) -> Iterator[Secret]:
    for match in _number_pattern().finditer(text):
        group = match.lastgroup or ""
        kind = group.removeprefix("labelled_")
        if length := _real_length(kind, match[group]):
            yield Secret(kind, match.start(group), match.start(group) + length)


def _real_length(kind: str, number: str) -> int:
    """How much of the candidate passes its check."""
    if kind == "phone":
        return 0 if _NO_PHONE.match(number) else len(number)
    if kind == "iban":
        # A short word in capitals after it looks like its last group.
        tries = (number, number.rpartition(" ")[0])
        return next(
            (len(each) for each in tries if passes_check(kind, each, check_country=False)), 0
        )
    return len(number) if passes_check("luhn" if kind == "card" else kind, number) else 0


@cache
def _number_pattern() -> re.Pattern[str]:
    shapes = "|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items())
    labelled = (
        rf"{_PHONE_WORDS}{AFTER_LABEL}(?P<labelled_phone>[+(]?\d(?:[ .()-]{{0,2}}\d){{6,14}})"
    )
    return re.compile(
        rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9][.-])(?:{shapes}|{labelled})(?![A-Za-z0-9]|[.-]\d)",
        re.ASCII,
    )


@cache
def _hints(*others: str) -> Any:
    """Matches wherever a personal number could, however deep in JSON, and seldom elsewhere."""
    labels = f"{ID_WORDS}|{_PHONE_WORDS}".replace(" ", "[ _.-]?")
    hints = (
        *_SHAPES.values(),
        *NATIONAL_NUMBERS.values(),
        r"[2-6]\d{3}(?:[ -]\d{4,6}[ -]\d{4}|\d{11})",
        rf"(?:{labels})\D{{0,48}}\d(?:[ .()-]{{0,2}}\d){{5}}",
        *others,
    )
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return re2.compile("|".join(hints).encode(), options)
