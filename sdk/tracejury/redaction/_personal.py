"""Finding card and identity numbers. A pattern proposes, and the number's own check confirms."""

import heapq
import re
from collections.abc import Iterator
from importlib import import_module

from tracejury.redaction._patterns import lazily
from tracejury.redaction._secrets import Secret

ID_WORDS = (
    r"(?i:ssn|social security|passport|national (?:id|insurance)|driver'?s? licen[cs]e"
    r"|tax(?:payer)? id|aadhaa?r)"
)
AFTER_LABEL = r"(?i: number| no\.?| #)?(?: is)?[ :#*\"'=]{1,6}"
# Each kind is the name of its module in stdnum.
NATIONAL_NUMBERS = {
    "us_ssn": r"\d{3}-\d\d-\d{4}",
    "br_cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "cn_ric": r"[1-8]\d{16}[\dX]",
    "it_codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
}
_CANDIDATES = lazily(
    rf"""(?<![A-Za-z0-9.-])(?:
        (?P<card>[2-6]\d{{3}}(?:(?P<gap>[ -])\d{{4,6}}(?:(?P=gap)\d{{4,5}}){{1,2}}|\d{{11,12}}))
      | {"|".join(f"(?P<{kind}>{shape})" for kind, shape in NATIONAL_NUMBERS.items())}
      | (?-x:{ID_WORDS}{AFTER_LABEL})
        (?P<identity_number>[A-Z]{{0,2}}\ ?\d(?:[ -]?\d){{5,11}}(?:\ ?[A-D]\b)?)
    )(?![A-Za-z0-9]|[.-]\d)""",
    re.VERBOSE,
)
_LETTERS, _HASH_LENGTH = "ABCDEF", 18
_KINDS = "|".join(["card", "identity_number", *NATIONAL_NUMBERS]).upper()
_MASKED = lazily(rf"\[secret:({_KINDS}):[{_LETTERS}]+\]")
_SOME_DIGITS = lazily(r"\d\d")
_CARD_WORD = lazily(
    r"(?i)card|\bcc|\bpan\b|visa|amex|cart[aeã]|karte|kaart|tarjeta|карт|卡|カード|카드"
)
_NEARBY = 60


def find_personal(text: str) -> Iterator[Secret]:
    """In order, with offsets in characters. A mask counts as the number that it stands for."""
    masks = (Secret(mask[1].lower(), *mask.span()) for mask in _MASKED.finditer(text))
    return heapq.merge(_numbers(text), masks, key=lambda each: each.start)


def personal_mask(kind: str, digest: bytes) -> str:
    """In capitals and with no digit: verifiers read that as a value, but not as a secret."""
    number, base = int.from_bytes(digest), len(_LETTERS)
    letters = "".join(_LETTERS[number // base**place % base] for place in range(_HASH_LENGTH))
    return f"[secret:{kind.upper()}:{letters}]"


def passes_check(kind: str, number: str, **options: bool) -> bool:
    checks = import_module(f"stdnum.{kind.replace('_', '.')}")
    try:
        return bool(checks.is_valid(number, **options))
    except LookupError:  # As stdnum raises for a Chinese number of a county that it does not know.
        return False


def _numbers(text: str) -> Iterator[Secret]:
    for match in _CANDIDATES.finditer(text) if _SOME_DIGITS.search(text) else ():
        kind = match.lastgroup or ""
        if _is_real(kind, match):
            yield Secret(kind, *match.span(kind))


def _is_real(kind: str, match: re.Match[str]) -> bool:
    if kind == "identity_number":
        return True
    if kind != "card":
        return passes_check(kind, match[kind])
    digits = re.sub(r"\D", "", match[kind])
    # One long id in ten has a card's check digit, so it must also be written or named as one.
    start = match.start()
    looks_so = match["gap"] or _CARD_WORD.search(match.string, max(0, start - _NEARBY), start)
    return bool(looks_so and len(digits) >= 14 and passes_check("luhn", digits))
