"""Claude Code's own spans. What they say is copied to their session's run, and counts there."""

from tracejury.semconv import _standard as standard
from tracejury.semconv._dialects.genai import GenAI
from tracejury.semconv._operation import Operation
from tracejury.semconv._values import Attributes


class ClaudeCode(GenAI):
    @property
    def traces_tools(self) -> bool:
        return False  # Others write `span.type` too, and are read as the plain conventions.

    def matches(self, attributes: Attributes) -> bool:
        is_alike = "span.type" in attributes and standard.SESSION_ID in attributes
        return is_alike and super().matches(attributes)

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        is_its_own = span_name.startswith("claude_code.")
        return None if is_its_own else super().operation(attributes, span_name)
