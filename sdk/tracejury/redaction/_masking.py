"""Replacing secrets and personal data with `[secret:KIND:keyed-hash]`."""

import hmac
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tracejury.redaction._identifying import (
    LONGEST_NAME,
    any_personal_name,
    find_identifying,
    may_identify,
    one_spelling,
)
from tracejury.redaction._patterns import lazily
from tracejury.redaction._personal import personal_mask
from tracejury.redaction._secrets import (
    any_secret_name,
    find_secrets,
    kind_of,
    may_hold_secret,
    secret_start,
)

KEY_VARIABLE = "TRACEJURY_MASK_KEY"

# Without a key, a short password could be guessed from its hash.
_PROCESS_KEY = os.urandom(32)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_ONE_SCALAR = rf"{_STRING}|-?\d[\d.eE+-]*"
_SCALAR = lazily(_ONE_SCALAR)
# Parsed headers and forms hold a list of values under each name.
_SCALARS = rf"\[(?:\s*+(?:{_STRING}|\d{{7,}}+)\s*+,?)++\]"
_JSON_ITEM = lazily(rf"({_ONE_SCALAR})(?:(\s*:\s*)({_ONE_SCALAR}|{_SCALARS}))?")
_SMALLEST_CODE, _SMALLEST_CARD = 1000, 10**13
_MOST_PASSES = 4
_MOST_CACHED = 4096
"""Characters of names that are looked up as one, so that a sender cannot swell the caches."""


@dataclass(frozen=True)
class Masking:
    """What to mask, and under which key: by default TRACEJURY_MASK_KEY, or the process's own."""

    key: bytes | None = field(default=None, repr=False)
    secrets: bool = True
    personal: bool = False

    def text(self, text: str, name: str = "") -> str:
        """`name` is what the text is the value of, such as `db.password`, and may give it away."""
        # A mask changes what stands beside its neighbours, which can give one of them away.
        for _ in range(_MOST_PASSES):
            if not self._suspects(text, name):
                break
            if _is_json(text):
                return _JSON_ITEM.sub(self._json_item, text)
            masked = self._without_secrets(text, name) if self.secrets else text
            masked = self._without_personal(masked, name) if self.personal else masked
            if masked == text:
                break
            text = masked
        return text

    def value(self, value: Any, name: str = "") -> Any:
        """A masked copy of any value that an attribute can have."""
        if isinstance(value, str):
            # Protobuf refuses a lone surrogate, and the whole batch would be lost with it.
            whole = value if value.isascii() else value.encode(errors="replace").decode()
            return self.text(whole, name)
        if isinstance(value, bytes):
            return self.text(value.decode("latin-1"), name).encode("latin-1", errors="replace")
        if isinstance(value, list | tuple):
            items = [self.value(item, name) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if isinstance(value, Mapping):
            return self.attributes(value)
        if isinstance(value, int) and _SMALLEST_CODE <= value < 2**64:
            masked = self.text(str(value), name)
            return value if masked == str(value) else masked
        return value

    def attributes(self, attributes: Mapping[str, Any] | None) -> dict[str, Any]:
        pairs = (attributes or {}).items()
        return {self.value(name): self.value(value, str(name)) for name, value in pairs}

    def is_plainly_clean(self, texts: Iterable[str], *values: Mapping[str, Any]) -> bool:
        """Most spans hold nothing to mask, and a search of all their text at once shows it."""
        gathered, names = list(texts), list[str]()
        for each in values:
            names += each
            _gather(each.values(), gathered, names)
        try:
            all_names = "\n".join(names)
            data = "\n".join([*gathered, all_names]).encode()
        except (TypeError, UnicodeEncodeError):
            return False
        return not (self._may_hold(data) or self._any_telling(names, len(all_names)))

    def mask(self, kind: str, value: str, *, personal: bool = False) -> str:
        key = self.key or _encode(os.environ.get(KEY_VARIABLE, "")) or _PROCESS_KEY
        same = one_spelling(kind, value) if personal else value
        digest = hmac.digest(key, _encode(same), "sha256")[:6]
        return personal_mask(kind, digest) if personal else f"[secret:{kind}:{digest.hex()}]"

    def _may_hold(self, data: bytes) -> bool:
        return (self.secrets and may_hold_secret(data)) or (self.personal and may_identify(data))

    def _any_telling(self, names: list[str], size: int) -> bool:
        if size > _MOST_CACHED:
            return any(self._any_telling([name[-LONGEST_NAME:]], 0) for name in names)
        key = tuple(names)
        return (self.secrets and any_secret_name(key)) or (self.personal and any_personal_name(key))

    def _suspects(self, text: str, name: str) -> bool:
        return (
            self._may_hold(_encode(text))
            or (self.secrets and secret_start(name, text) is not None)
            or (self.personal and any_personal_name((name[-LONGEST_NAME:],)))
        )

    def _without_secrets(self, text: str, name: str) -> str:
        if (start := secret_start(name, text)) is not None:
            secret = text[start:].strip()
            return text[:start] + self.mask(kind_of(_encode(secret)), secret)
        data, pieces, position = _encode(text), [], 0
        for kind, start, end in find_secrets(data):
            pieces += [_decode(data[position:start]), self.mask(kind, _decode(data[start:end]))]
            position = end
        return "".join([*pieces, _decode(data[position:])])

    def _without_personal(self, text: str, name: str) -> str:
        pieces, position = [], 0
        for kind, start, end in find_identifying(text, name):
            pieces += [text[position:start], self.mask(kind, text[start:end], personal=True)]
            position = end
        return "".join([*pieces, text[position:]])

    def _json_item(self, item: re.Match[str]) -> str:
        """Strings are masked decoded, so that escapes neither hide a secret nor change its mask."""
        first, colon, value = item.groups()
        masked = self._literal(first, "")
        if not colon:
            return masked
        name = json.loads(first)
        return masked + colon + _SCALAR.sub(lambda each: self._literal(each[0], name), value)

    def _literal(self, literal: str, name: str) -> str:
        is_string = literal.startswith('"')
        if not (is_string or name or len(literal) >= len(str(_SMALLEST_CARD))):
            return literal
        value = json.loads(literal) if is_string else literal
        masked = self.text(value, name)
        return literal if masked == value else json.dumps(masked, ensure_ascii=literal.isascii())


SECRETS = Masking()
SECRETS_AND_PERSONAL = Masking(personal=True)


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `[secret:KIND:keyed-hash]`. JSON stays valid JSON.

    A secret gets the same mask throughout a process, and in all that share TRACEJURY_MASK_KEY.
    """
    return SECRETS.text(text)


def mask_named(name: str, value: str) -> str:
    """Like `mask_secrets`, for a value whose name, such as `db.password`, may give it away."""
    return SECRETS.text(value, name)


def _gather(values: Iterable[Any], texts: list[str], names: list[str]) -> None:
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, int):
            if _SMALLEST_CARD <= value < 2**64:
                texts.append(str(value))
        elif isinstance(value, list | tuple):
            _gather(value, texts, names)
        elif isinstance(value, bytes):
            texts.append(value.decode("latin-1"))
        elif isinstance(value, Mapping):
            names += value
            _gather(value.values(), texts, names)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    try:
        return data.decode(errors="surrogatepass")
    except UnicodeDecodeError:  # A very long value is cut by bytes, perhaps within a character.
        return data.decode(errors="replace")


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
