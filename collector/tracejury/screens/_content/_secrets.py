"""The `secrets` screen: keys and passwords, graded by where they go."""

import re
from collections.abc import Iterable, Iterator

from tracejury.redaction._secrets import CREDENTIAL, secrets_in
from tracejury.screens._alarm import Alarm, Severity
from tracejury.screens._content._looks import Look, look_of
from tracejury.screens._content._masks import masked
from tracejury.screens._content._passages import Found, Passage, new_in

# A key whose lines are numbered, commented out, or strings that are joined.
_KEY_IN_PIECES = r"PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!-)){0,120}?([A-Za-z0-9+/]{60,})"
_FIX = "Rotate it, and read it from the environment or a secret store."
_FIX_OF_SEEN = "Rotate it if the model's provider may not hold it."


def secret_alarms(passages: Iterable[Passage]) -> Iterator[Alarm]:
    for passage in passages:
        for found in new_in(passage, _secrets):
            look = look_of(found, passage)
            if look and (severity := _severity(found.kind, look, passage)):
                what = "What looks like a sample key" if look == "sample" else "A secret"
                yield Alarm(
                    "secret.exposed",
                    found.kind,
                    severity,
                    masked(found, passage.text),
                    f"{what} {passage.place}.",
                    _FIX_OF_SEEN if passage.is_incoming or passage.purpose == "env" else _FIX,
                    passage.path,
                )


def _secrets(text: str) -> Iterator[Found]:
    pieces = re.finditer(_KEY_IN_PIECES, text) if "PRIVATE KEY" in text else ()
    unseen = [Found("private_key", each[1], each.start(1)) for each in pieces][::-1]
    for kind, start, end in secrets_in(text):
        while unseen and unseen[-1].start < end:
            if (key := unseen.pop()).start < start:
                yield key
        value = text[start:end]
        # A named value may hold a key among other things.
        inner = (
            [it for it in secrets_in(value) if it.kind != CREDENTIAL] if kind == CREDENTIAL else []
        )
        yield from (Found(it.kind, value[it.start : it.end], start + it.start) for it in inner)
        if not inner:
            yield Found(kind, value, start)
    yield from reversed(unseen)


def _severity(kind: str, look: Look, passage: Passage) -> Severity | None:
    is_illustration = passage.purpose in ("test", "doc")
    if look == "doubtful" or (look == "masked" and kind == CREDENTIAL):
        # Masking hides `password=password` too, and what it hid cannot be judged.
        if is_illustration or passage.is_incoming:
            return None
        return "medium" if look == "doubtful" and passage.purpose != "env" else "low"
    if look == "sample" and is_illustration:
        return None
    ceilings: list[tuple[bool, Severity]] = [
        (passage.is_incoming or passage.purpose == "env", "medium"),
        (is_illustration and (kind == CREDENTIAL or look == "masked"), "medium"),
        (passage.stays_local and kind in (CREDENTIAL, "jwt"), "medium"),
        (passage.way == "reply" and (kind == CREDENTIAL or look == "sample"), "medium"),
        (passage.way == "reply" or passage.purpose == "test", "high"),
        (kind == CREDENTIAL or look == "sample", "high"),
    ]
    return next((severity for applies, severity in ceilings if applies), "critical")
