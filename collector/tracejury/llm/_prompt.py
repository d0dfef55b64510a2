"""A prompt that keeps our words apart from text that others wrote."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from tracejury.redaction import mask_secrets

# What JSON leaves bare though a model may take it for framing: the start of a chat template's
# control token (`<|im_end|>`, `[INST]`) and Unicode's line breaks. Lone surrogates can't be sent.
_FRAMING = re.compile(r"[<\x85\u2028\u2029\ud800-\udfff]|\[(?=/?[A-Z_]{2,32}\])")
MASK = re.compile(r"\[secret:(\w+):[0-9a-f]+\]")


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    """Our own words. Nothing from a trace belongs here."""
    material: Mapping[str, Any]
    """What is to be read, as JSON values. It is masked, and sent as one JSON document."""

    def messages(self, schema: type[BaseModel]) -> list[dict[str, str]]:
        # Providers with no schema mode learn the form of the reply from this alone.
        form = (
            "Reply with one JSON object and nothing before or after it. "
            f"It must fit this JSON Schema:\n{_compact(schema.model_json_schema())}"
        )
        return [
            {"role": "system", "content": f"{self.instructions}\n\n{form}"},
            {"role": "user", "content": encode(self.material)},
        ]


def encode(material: object) -> str:
    """One line of JSON, so that there is no delimiter for the text inside to close or forge."""
    document = mask_secrets(_compact(material))
    return _FRAMING.sub(lambda match: f"\\u{ord(match[0]):04x}", document)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
