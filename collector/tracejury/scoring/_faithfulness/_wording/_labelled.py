"""A name or a word that stands under a label for which the evidence gives another."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from tracejury.scoring._faithfulness._wording._fields import Field, Records, spelling
from tracejury.scoring._faithfulness._wording._names import Name
from tracejury.scoring._faithfulness._wording._scales import agrees, is_status
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._tokens import key_of, keys, tokens

_LAST_WORD = re.compile(r"(?:\b(?:is|was) |:[*_ ]{1,4})([a-z]{3,20})(?<!ed)[*_. ]*$")
_WORDS = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .,&'’-]){1,60}")
_LINK_BEFORE = re.compile(r"(?:[*_]*:|\b(?:is|was|be|by|to))?[\s*_\"'“]*(?:(?:Dr|Mr|Ms|Mrs)\.? )?$")
_LINK_AFTER = re.compile(r"[*_]* (?:is|was) (?:the|your|their|its) ([\w -]{1,30})")
_SAYS_NOTHING = keys("name full display")
_KEPT = 8


class Labelled:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._keys: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)

    def add(self, field: Field) -> None:
        if _WORDS.fullmatch(field.text) and field.text.count(" ") < 5:
            label = _label(field.key, field.holders[0].key)
            for word in label:
                if len(kept := self._keys[word]) < _KEPT:
                    kept[field.key] = label

    def under_last_word(self, claim: str, named: Sequence[Node]) -> tuple[str, Field] | None:
        """As in "the material is cotton", where the record has another."""
        if found := _LAST_WORD.search(claim[-40:]):
            start = max(0, len(claim) - 40) + found.start(1)
            word = Name(found[1], start, start + len(found[1]), (found[1],), certain=False)
            field = self.under(word, claim, named)
            is_plain = field and field.text.islower() and not is_status(field.key)
            if (
                field
                and is_plain
                and not agrees(word.text, field)
                and word.text[:4] not in field.text
            ):
                return word.text, field
        return None

    def under(self, name: Name, claim: str, named: Sequence[Node]) -> Field | None:
        """The one field that the words beside the name point to, if it holds another name."""
        before = claim[max(0, name.start - 60) : name.start]
        link = _LINK_BEFORE.search(before)
        lead = [each.key for each in tokens(before[: link.start()] if link else "")]
        after = _LINK_AFTER.match(claim, name.end)
        if after:
            lead = [each.key for each in tokens(after[1])][:2]
        elif not link or not link[0].strip():
            return None
        fields = [
            field
            for word in (lead if after else _heads(lead))
            for key, label in self._keys.get(word, {}).items()
            if label <= set(lead)
            for field in self._records.fields(key, named)
            if _label(field.key, field.holders[0].key) == label
        ]
        if len({spelling(each.text) for each in fields}) != 1:
            return None
        field = fields[-1]
        is_said = spelling(field.text) in spelling(claim)
        is_part = all(key_of(word) in keys(field.text) for word in name.words)
        return None if is_said or is_part or self._records.is_stale(field) else field


def _heads(lead: list[str]) -> list[str]:
    """The last word, and that before a phrase such as "for ticket T-1"."""
    lead = [key for key in lead if key not in _SAYS_NOTHING]
    joints = [at for at, key in enumerate(lead) if at and key in ("for", "of", "on")]
    return lead[-1:] + [lead[at - 1] for at in joints[-1:] if len(lead) - at <= 5]


@lru_cache(maxsize=4096)
def _label(key: str, holder: str) -> frozenset[str]:
    """`assignee` for both `assignee_name` and `assignee.name`."""
    return keys(key) - _SAYS_NOTHING or keys(holder) - _SAYS_NOTHING
