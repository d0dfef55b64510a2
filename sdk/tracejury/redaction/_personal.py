"""Finding card and identity numbers. A pattern proposes, and the number's own check confirms."""

import re
from collections.abc import Iterator
from importlib import import_module

from tracejury.redaction._secrets import Secret

_LABEL = (
    r"(?i:ssn|social security|passport|national (?:id|insurance)|driver'?s? licen[cs]e"
    r"|tax(?:payer)? id|aadhaa?r)(?i: number| no\.?| #)?(?: is)?[ :#*\"'=]{1,6}"
)
_CANDIDATES = re.compile(
    rf"""(?<![A-Za-z0-9.-])(?:
        (?P<card>[2-6]\d{{3}}(?:(?P<gap>[ -])\d{{4,6}}(?:(?P=gap)\d{{4,5}}){{1,2}}|\d{{11,12}}))
      | (?P<us_ssn>\d{{3}}-\d\d-\d{{4}})
      | (?P<br_cpf>\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d)
      | (?P<cn_ric>[1-8]\d{{16}}[\dX])
      | (?P<it_codicefiscale>[A-Z]{{6}}\d\d[A-Z]\d\d[A-Z]\d{{3}}[A-Z])
      | (?-x:{_LABEL})(?P<identity_number>[A-Z]{{0,2}}\ ?\d(?:[ -]?\d){{5,11}}(?:\ ?[A-D]\b)?)
    )(?![A-Za-z0-9]|[.-]\d)""",
    re.VERBOSE,
)
_SOME_DIGITS = re.compile(r"\d\d")
_CARD_WORD = re.compile(
    r"(?i)card|\bcc|\bpan\b|visa|amex|cart[aeã]|karte|kaart|tarjeta|карт|卡|カード|카드"
)
_NEARBY = 60


def find_personal(text: str) -> Iterator[Secret]:
    """In order, with offsets in characters."""
    for match in _CANDIDATES.finditer(text) if _SOME_DIGITS.search(text) else ():
        kind = match.lastgroup or ""
        if _is_real(kind, match):
            yield Secret(kind, *match.span(kind))


def _is_real(kind: str, match: re.Match[str]) -> bool:
    if kind == "identity_number":
        return True
    if kind != "card":
        return bool(import_module(f"stdnum.{kind.replace('_', '.')}").is_valid(match[kind]))
    digits = re.sub(r"\D", "", match[kind])
    # One long id in ten has a card's check digit, so it must also be written or named as one.
    start = match.start()
    looks_so = match["gap"] or _CARD_WORD.search(match.string, max(0, start - _NEARBY), start)
    return bool(looks_so and len(digits) >= 14 and import_module("stdnum.luhn").is_valid(digits))
