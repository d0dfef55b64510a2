"""Replies on disk, each under the hash of all that was sent and where to."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import BaseModel, ValidationError

from tracejury.llm._model import Model
from tracejury.llm._prompt import MASK
from tracejury.llm._providers import addresses
from tracejury.llm._reply import Schema

_VERSION = 1


def entry_of(model: Model, messages: list[dict[str, str]]) -> Path | None:
    if model.cache is None:
        return None
    sent = json.dumps([model.name, addresses(model.name), model.seed, model.temperature, messages])
    # A mask's hash differs in each process. All that it tells a model is which secrets are equal.
    masks: dict[str, int] = {}
    sent = MASK.sub(lambda mask: f"[{mask[1]} {masks.setdefault(mask[0], len(masks))}]", sent)
    return model.cache / f"v{_VERSION}-{hashlib.sha256(sent.encode()).hexdigest()}.json"


def recall(entry: Path, schema: type[Schema]) -> Schema | None:
    try:
        return schema.model_validate_json(entry.read_bytes(), strict=True)
    except (OSError, ValidationError):
        return None


def remember(entry: Path, value: BaseModel) -> None:
    """An answer that is paid for is not lost to a full disk."""
    with suppress(OSError):
        with NamedTemporaryFile(dir=entry.parent, suffix=".part", delete=False) as draft:
            draft.write(value.model_dump_json().encode())
        Path(draft.name).replace(entry)
