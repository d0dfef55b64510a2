"""Whether a value that has the form or the name of a secret looks like a real one."""

import re
from itertools import pairwise
from typing import Literal

from tracejury.redaction._secrets import CREDENTIAL
from tracejury.screens._content._files import language_of
from tracejury.screens._content._masks import is_mask
from tracejury.screens._content._passages import Found, Passage
from tracejury.screens._hosts import hosts_in, is_loopback

Look = Literal["real", "sample", "doubtful", "masked"]
"""A sample is made up, as in a manual. A password that a person thought of is doubtful."""

_FILLER = r"(?i)([x0])\1{7,}"
_BLANK = (
    r"(?i)your.{0,24}(?:key|token|secret|pass)|placeholder|redacted|change.?(?:me|this)|replace"
)
_SAMPLE = r"EXAMPLE|[Ee]xample|FAKE|[Ff]ake|DUMMY|[Dd]ummy|TEST|abc123|(.)\1{9}"
_JWT_SAMPLE = "eyJzdWIiOiIxMjM0NTY3ODkw"  # {"sub":"1234567890"
_NO_LITERAL = (
    r"[\s{}<>`\\|]|[^ -~]|\$\(|%\(|%s|://|\.\.\.|\*\*\*|(?i:xxxx)|^[$%@:&*/~.^-]|\[.*\]|\(.*\)"
    r"|^pk[_.]|^0x[0-9a-fA-F]{40}$|^(?:pbkdf2|sha\d+|arn)[_:$-]|\.[a-z]{2,4}$|^\w+=[^=]{0,7}$"
    r"|[A-Z]_[A-Z]{3,}$|%20|abc123|987654"
)
_DEFAULT = r"(?i)test|dev|demo|local|mock|sample|^(?:my|new|old)?[_-]?(?:pass(?:word)?|secret)\d*$"
_UUID = r"\w{8}(?:-\w{4}){3}-\w{12}"
_WORD = r"(?<![A-Z])[A-Z]{4,14}(?![A-Za-z])|[A-Z]?[a-z]{3,14}(?![a-z])"
_UNSPOKEN = r"[^aeiouy]{5}|^[^aeiouy]+$|^[a-f]+$|q[^u]|[jqxz].*[jqxz]"
_LONGEST_JUDGED, _LONGEST_HOST = 400, 300


def look_of(found: Found, passage: Passage) -> Look | None:
    """None for what is no secret at all: a placeholder, code, or a default for development."""
    value = found.value[:_LONGEST_JUDGED]
    if found.kind == CREDENTIAL and _is_variable(found, passage):
        return None
    if is_mask(value):
        digest = value[:-1].rpartition(":")[2]
        is_made = len(digest) == 12 and len(set(digest)) > 3 and not is_sequence(digest)
        return "masked" if is_made and found.kind.islower() else None
    if found.kind == "private_key":
        return _of_private_key(value)
    if re.search(_BLANK, value):
        return None
    return _of_named(found, passage) if found.kind == CREDENTIAL else _of_key(value)


def is_sequence(value: str, steps: int = 6) -> bool:
    """Whether it counts up or runs through the alphabet, also as in a1b2c3."""
    codes = value.lower().encode(errors="replace")
    return any(
        b"\1" * steps in bytes(after - before == 1 for before, after in pairwise(each))
        for each in (codes, codes[::2], codes[1::2])
    )


def _is_variable(found: Found, passage: Passage) -> bool:
    """As in `token=token`. That is most of what is found in code, so it is settled first."""
    is_bare = passage.text[max(0, found.start - 1) : found.start] == "="
    return (
        is_bare
        and found.value.islower()
        and found.value.replace("_", "").replace(".", "").isalpha()
    )


def _of_key(value: str) -> Look | None:
    filler = sum(len(run[0]) for run in re.finditer(_FILLER, value))
    if filler * 3 > len(value) or value.endswith("."):
        return None
    if re.search(_SAMPLE, value) or is_sequence(value) or _JWT_SAMPLE in value:
        return "sample"
    is_phrase = re.fullmatch(r"(?:(?:[a-z]{1,12}\d{0,3}|[A-Z]{1,12}|\d{1,5})(?:[_-]|$))+", value)
    return None if is_phrase and not value.isalnum() else "real"


def _of_private_key(value: str) -> Look | None:
    body = re.sub(r"-----[A-Z ]+-----", " ", value)
    longest = max(re.findall(r"[A-Za-z0-9+/]+", body), key=len, default="")
    if len(longest) >= 40 and len(set(longest)) > 12 and "..." not in body:
        return "real"
    is_begun = re.search(r"MI[GIH]|MHc|b3Bl", body) or _is_random(longest)
    return "sample" if is_begun else None


def _of_named(found: Found, passage: Passage) -> Look | None:
    text, value, end = passage.text, found.value[:_LONGEST_JUDGED], found.start + len(found.value)
    before = text[max(0, found.start - 40) : found.start]
    if len(value) < 8 or re.search(_NO_LITERAL, value):
        return None
    if before.endswith(":") and text.startswith("@", end):
        host = next(hosts_in(re.findall(r"^[\w.-]+", text[end + 1 : end + _LONGEST_HOST])), "")
        if "." not in host or is_loopback(host):
            return "doubtful" if _is_random(value) else None
        return "real" if _is_random(value) else "doubtful" if _is_chosen(value) else None
    is_quoted = re.search(r"""(?i)(?:["']|bearer |basic |token |[?&][\w-]+=)\Z""", before)
    is_code = language_of(passage.path or "") and not re.search(r"[A-Z]=\Z", before)
    if not is_quoted and (is_code or re.fullmatch(r"\w+(?:[?!]?\.[A-Za-z_]\w{0,23})+!?", value)):
        return None
    # Most tokens that are UUIDs only tell requests apart.
    if re.search(r"(?i)example[^\n]*\Z", before) or (
        re.fullmatch(_UUID, value) and "token" in before.lower()
    ):
        return "doubtful" if _is_random(value) else None
    if _is_random(value):
        return None if is_sequence(value) else "sample" if re.search(_SAMPLE, value) else "real"
    return "doubtful" if re.search(r"(?i)passw|secret", before) and _is_chosen(value) else None


def _is_random(value: str) -> bool:
    letters = sum(map(str.isalpha, value))
    if len(value) < 10 or len(set(value)) < 8 or letters < 3:
        return False
    if re.fullmatch(
        r"(?:(?:[A-Za-z][a-z]*\d{0,2}|[A-Z]+\d{0,2}|\d{1,6})(?:[_.:/-]+|$)){2,}", value
    ):
        return False
    words = (word for word in re.findall(_WORD, value) if not re.search(_UNSPOKEN, word.lower()))
    share = sum(map(len, words)) / letters
    if any(map(str.isdigit, value)):
        return share < 0.6 or len(re.findall(r"\d[A-Za-z]", value)) > 3
    return share < 0.35 and not (value.islower() or value.isupper())


def _is_chosen(value: str) -> bool:
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    is_made_up = re.search(_DEFAULT, value) or re.search(_SAMPLE, value) or is_sequence(value)
    return has_both and "/" not in value and not is_made_up
