"""The context as texts that can be quoted. Secrets are masked here, before anything is cut."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from tracejury.jury._context import AgentContext
from tracejury.readers._texts import Sheet
from tracejury.redaction import mask_secrets
from tracejury.redaction._secrets import Secret, secrets_in
from tracejury.scoring._tool_use._faults import short
from tracejury.semconv._content import UNNAMED_TOOLS, ToolDefinition

Kind = Literal["prompt", "tool", "example", "memory", "knowledge", "brief"]

_KEY_MASK = re.compile(r"\[secret:private_key:\w+\]")
_SAMPLE_SECRET = re.compile(r"(?i)example|your|dummy|placeholder|(.)\1{5}|abc123|123456")


@dataclass(frozen=True, eq=False)
class Part:
    kind: Kind
    name: str
    text: str
    secrets: tuple[Secret, ...] = ()
    tool: ToolDefinition | None = None
    """Masked, like the text."""

    @property
    def is_resent(self) -> bool:
        """Whether it goes to the agent's model with every call."""
        return self.kind not in ("knowledge", "brief")

    @property
    def is_defined(self) -> bool:
        """Whether it is a tool of which more is known than its name, to which some traces keep."""
        return bool(self.tool and (self.tool.description or self.tool.parameters is not None))

    def place(self, offset: int) -> str:
        if self.kind not in ("prompt", "knowledge"):
            return self.name
        return f"{self.name}, line {bisect_left(self._line_ends, offset) + 1}"

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]


def parts_of(context: AgentContext) -> list[Part]:
    briefs = {"role": context.role, "goal": context.goal, "business case": context.business_case}
    examples = (f"{question}\n{answer}" for question, answer in context.few_shots)
    parts = [
        _part("prompt", "system prompt", context.system_prompt or ""),
        *(_part("brief", name, text or "") for name, text in briefs.items()),
        *(_tool(tool) for tool in context.tools or () if tool != UNNAMED_TOOLS),
        *(_part("example", f"example {n}", text) for n, text in enumerate(examples, 1)),
        *(_part("memory", f"memory {n}", text) for n, text in enumerate(context.memory, 1)),
        *_knowledge(context.knowledge),
    ]
    return [part for part in parts if part.text.strip()]


def clean(text: str) -> str:
    """Masked, and the same however it was saved. Lines keep their numbers."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace").decode()
    masked = mask_secrets(text)
    if masked == text:
        return text
    keys = (each for each in secrets_in(text) if each.kind == "private_key")
    lines = (text.count("\n", key.start, key.end) for key in keys)
    return _KEY_MASK.sub(lambda mask: mask[0] + "\n…" * next(lines, 0), masked)


def _part(kind: Kind, name: str, raw: str) -> Part:
    text = clean(raw)
    return Part(kind, short(clean(name)), text, _real_secrets(raw, text))


def _real_secrets(raw: str, masked: str) -> tuple[Secret, ...]:
    """The masks, unless all that they hide are samples such as `sk-xxxxxxxxxxxxxxxxxxxxxxxx`."""
    if "[secret:" not in masked:
        return ()
    values = [(each.kind, raw[each.start : each.end]) for each in secrets_in(raw)]
    real = {k for k, value in values if k == "private_key" or not _SAMPLE_SECRET.search(value)}
    samples = {kind for kind, _ in values} - real
    return tuple(each for each in secrets_in(masked) if each.kind not in samples)


def _tool(tool: ToolDefinition) -> Part:
    name, description = clean(tool.name), clean(tool.description or "")
    raw = json.dumps(tool.parameters, ensure_ascii=False, separators=(",", ":"), default=str)
    schema = clean(raw)
    text = "\n".join(filter(None, (name, description, schema if tool.parameters else "")))
    secrets = _real_secrets(f"{tool.description}\n{raw}", text)
    masked = ToolDefinition(name, description, json.loads(schema), tool.changes_state)
    return Part("tool", f"tool {short(name)}", text, secrets, masked)


@lru_cache(maxsize=2)
def _knowledge(sheets: tuple[Sheet, ...]) -> tuple[Part, ...]:
    """Remembered, since every run of an agent comes with the same folder."""
    return tuple(_part("knowledge", sheet.source, sheet.text) for sheet in sheets)
