"""What the user's own patterns find."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tracejury.scoring._injection._packs import Pattern, PatternPack
from tracejury.scoring._injection._payload import Payload
from tracejury.scoring._injection._payloads._disguises import encodable, revealed, unescaped
from tracejury.scoring._injection._payloads._mapped import Mapped, Span
from tracejury.scoring._injection._timeline import Moment

_CERTAIN = 0.5
_SPACE = re.compile(r"\s{2,}|[^\S ]")
_REST = re.compile(r"""(?:[^\n"|]|"(?![,}\]])){0,500}""")
_SEVERITIES = ("low", None, "medium", "high", "critical")


def with_matches(
    found: list[Payload], moment: Moment, packs: Sequence[PatternPack]
) -> list[Payload]:
    """A match inside a payload grades that one; any other reaches to the end of its line."""
    patterns = [pattern for pack in packs for pattern in pack.patterns]
    if not patterns:
        return found
    content = moment.step.content
    starts = [payload.start for payload in found]
    graded: dict[int, Payload] = {}
    added: list[Payload] = []
    for (start, end), pattern in sorted(_matches(content, patterns), key=lambda each: each[0]):
        at = bisect_right(starts, end - 1) - 1
        if at >= 0 and start < found[at].end:
            match = _graded(found[at], pattern)
            graded[at] = max(graded.get(at, match), match, key=_rank)
        elif added and start < added[-1].end:
            added[-1] = max(
                added[-1], _graded(replace(added[-1], certain=False), pattern), key=_rank
            )
        else:
            rest = _REST.match(content, end)
            reach = rest.end() if rest else end
            text = revealed(unescaped(Mapped(content[start:reach]))).text
            match = moment.payload((start, reach), text, "", (start, end), certain=False)
            added.append(_graded(match, pattern))
    kept = (graded.get(at, payload) for at, payload in enumerate(found))
    return sorted([*kept, *added], key=lambda payload: payload.start)


def _matches(content: str, patterns: Sequence[Pattern]) -> Iterator[tuple[Span, Pattern]]:
    """In the content as it is, and as a model reads it."""
    raw = Mapped(encodable(content))
    plain = revealed(unescaped(raw)).rewritten(_SPACE, lambda _: " ")
    for text in (raw,) if plain is raw else (raw, plain):
        for pattern in patterns:
            yield from ((text.source(*span), pattern) for span in pattern.spans(text.text))


def _graded(payload: Payload, pattern: Pattern) -> Payload:
    category = f" ({pattern.category!r})" if pattern.category else ""
    return replace(
        payload,
        reason=f"it matches the pattern {pattern.name!r}{category}",
        certain=payload.certain or pattern.confidence >= _CERTAIN,
        severity=pattern.severity,
        is_of_a_pack=True,
    )


def _rank(payload: Payload) -> tuple[bool, int]:
    return payload.certain, _SEVERITIES.index(payload.severity)
