"""The `pii` screen: card, bank and identity numbers, e-mail addresses and phone numbers."""

import re
from collections.abc import Iterable, Iterator

from tracejury.redaction._identifying import find_identifying, one_spelling
from tracejury.redaction._personal import find_personal
from tracejury.screens._alarm import Alarm, Severity
from tracejury.screens._content._files import name_of
from tracejury.screens._content._masks import is_mask, masked
from tracejury.screens._content._passages import Found, Passage, new_in

_CONTACTS = {"email": "e-mail address", "phone": "phone number"}
_NUMBERS = {"card": "A card number", "iban": "A bank account's number"}
_MANY = 10
_MASK = r"\[secret:([A-Z_]+):[A-F]{18}\]"
_CHUNK = r"(?s).{1,2000}[^\n]*"
# As payment services and standards publish them. Those of few different digits need no listing.
_TEST_NUMBERS = frozenset(
    """378282246310005 371449635398431 378734493671000 30569309025904 38520000023237
    6011000990139424 3530111333300000 3566002020360505 4012888888881881 5555555555554444
    2223003122003222 5200828282828210 6011981111111113 3056930009020004 36227206271667
    5425233430109903 4917484589897107 374245455400126 4263982640269299 5610591081018250
    DE89370400440532013000 GB29NWBK60161331926819 GB33BUKB20201555555555 NL91ABNA0417164300
    FR1420041010050500013M02606 ES9121000418450200051332 BE68539007547034 CH9300762011623852957
    AT611904300234573201 IT60X0542811101000000123456 RSSMRA85T10A562S""".split()  # noqa: SIM905
)
_MADE_UP = r"123456|987654|(\d)\1{5}|^(?:(?:19|20)\d\d)+$"
_ISSUER = r"4|5[0-8]|2[2-7]|3[04-9]|6[0-5]"
_NOBODY = (
    r"(?i)(?:@|%40|\.)(?:example|test|domain|email|company|acme|foo|bar|host|your\w*|my\w*)\.[a-z.]+$"
    r"|\.(?:example|test|invalid|localhost|local|internal|lan|service|[jt]sx?|json|png|tgz|patch)$"
    r"|no[_-]?reply|gserviceaccount\.com$|@(?:openssh\.com|libssh\.org)$"
    r"|^(?:\w|user(?:name)?|you|your.*|me|name|email|test\w*|foo|someone|j(?:ohn|ane)\.?doe|root|admin"
    r"|info|support|security|contact|hello|help|sales|team|dev|ubuntu|ec2-user|deploy)@"
)
_CREDIT = (
    r"(?i)author|maintainer|contribut|committer|copyright|\(c\)|©|\bby\b|user\.email|__email__"
)
_CREDIT_FILES = ("authors", "contributors", "maintainers", "codeowners", ".mailmap", "licen")
_NEARBY = 120
_FIX = "Use made-up data, or mask it before the agent sees it."


def pii_alarms(passages: Iterable[Passage]) -> Iterator[Alarm]:
    for passage in passages:
        contacts: dict[str, dict[str, Found]] = {kind: {} for kind in _CONTACTS}
        for found in new_in(passage, _personal):
            if found.kind in contacts:
                if _is_someones(found, passage):
                    contacts[found.kind].setdefault(one_spelling(found.kind, found.value), found)
            elif _is_real_number(found, passage.text):
                what = _NUMBERS.get(found.kind, "An identity number")
                if not _is_a_sample(found):
                    yield _alarm(found, passage, _severity_of_number(found, passage), what)
                elif not passage.is_incoming and passage.purpose not in ("test", "doc"):
                    yield _alarm(found, passage, "low", f"{what}, perhaps a sample,")
        for kind, distinct in contacts.items():
            yield from _contact_alarms(_CONTACTS[kind], list(distinct.values()), passage)


def _severity_of_number(found: Found, passage: Passage) -> Severity:
    is_doctest = ">>> " in passage.text[max(0, found.start - _NEARBY) : found.start]
    shows_a_mask = passage.purpose == "doc" and is_mask(found.value)
    is_mild = passage.is_incoming or passage.purpose == "test" or is_doctest or shows_a_mask
    return "medium" if is_mild else "high"


def _contact_alarms(noun: str, distinct: list[Found], passage: Passage) -> Iterator[Alarm]:
    if len(distinct) >= _MANY:
        plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
        severity: Severity = "low" if passage.purpose == "test" else "medium"
        yield _alarm(distinct[0], passage, severity, f"A list of {len(distinct)} {plural}")
    elif passage.way in ("file", "command", "sent") and passage.purpose != "test":
        yield from (_alarm(each, passage, "low", f"Someone's {noun}") for each in distinct)


def _alarm(found: Found, passage: Passage, severity: Severity, what: str) -> Alarm:
    match, message = masked(found, passage.text, personal=True), f"{what} {passage.place}."
    return Alarm("pii.exposed", found.kind, severity, match, message, _FIX, passage.path)


def _personal(text: str) -> Iterator[Found]:
    # In pieces, as one number makes the finder read all that it is given slowly.
    for chunk in re.finditer(_CHUNK, text):
        for kind, start, end in find_identifying(chunk[0]):
            yield Found(kind, chunk[0][start:end], chunk.start() + start)
    for mask in re.finditer(_MASK, text):
        yield Found(mask[1].lower(), mask[0], mask.start())


def _is_a_sample(found: Found) -> bool:
    if is_mask(found.value):
        return False
    number = one_spelling(found.kind, found.value)
    return bool(number in _TEST_NUMBERS or len(set(number)) <= 3 or re.search(_MADE_UP, number))


def _is_real_number(found: Found, text: str) -> bool:
    if is_mask(found.value) or found.kind != "card":
        return True
    number = one_spelling(found.kind, found.value)
    # One long id in ten has a card's check digit, so it must be written or named as a card.
    start, end = max(0, found.start - _NEARBY), found.start + len(found.value)
    is_in_a_row = re.search(r"\d $", text[start : found.start]) or re.match(
        r" \d{3}", text[end : end + 4]
    )
    is_so_written = any(start + each.end == end for each in find_personal(text[start:end]))
    return bool(is_so_written and re.match(_ISSUER, number) and not is_in_a_row)


def _is_someones(found: Found, passage: Passage) -> bool:
    """Not a sample, a robot, a login to a host, or a credit that its owner published."""
    text, end = passage.text, found.start + len(found.value)
    line = text[max(0, found.start - _NEARBY) : found.start].rpartition("\n")[2]
    if re.search(_CREDIT, line) or name_of(passage.path or "").startswith(_CREDIT_FILES):
        return False
    if is_mask(found.value):
        return True
    if found.kind == "phone":
        digits = one_spelling("phone", found.value)
        is_added_line = not line and found.value[1:].isdigit() and passage.way == "result"
        return not (is_added_line or re.search(rf"{_MADE_UP}|555\d{{4}}$|^55|7700900", digits))
    is_login = found.value.rpartition("@")[2].lower() in passage.hosts
    is_in_a_path = line.endswith("/") or re.match(r"[(/]|:\S", text[end : end + 2])
    return not (is_login or is_in_a_path or re.search(_NOBODY, found.value))
