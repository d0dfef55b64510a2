"""Codex's rollouts."""

import re

from tracejury.readers._transcripts._kind import Kind, Row, arguments_of, time_of, words_of
from tracejury.readers._transcripts._thread import Thread
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import count, label, mapping, structure, text

_ROWS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|subagent_notification|skill)>"
    r"|# AGENTS\.md instructions)"
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "reasoning_output_tokens")


class Codex(Kind):
    agent = "codex"

    def __init__(self, thread: Thread) -> None:
        super().__init__(thread)
        self._model: str | None = None
        self._totals = [0] * len(_COUNTS)

    @staticmethod
    def matches(row: Row) -> bool:
        is_early = "record_type" in row or row.keys() >= {"id", "timestamp", "instructions"}
        return is_early or (row.get("type") in _ROWS and "payload" in row)

    def read(self, row: Row, source: str) -> None:
        """Early versions write an item with no row around it."""
        thread, kind = self.thread, row.get("type")
        item = dict(mapping(row.get("payload"))) if kind in _ROWS else row
        if kind in ("session_meta", "turn_context") or "instructions" in row:
            session = thread.session
            session.id = session.id or (None if kind == "turn_context" else label(item, "id"))
            thread.folder = label(item, "cwd") or thread.folder
            session.workspace = session.workspace or thread.folder
            self._model = label(item, "model") or self._model
        elif kind == "event_msg":
            if item.get("type") == "token_count" and thread.begin(row, source, time_of(row)):
                self._count(dict(mapping(mapping(item.get("info")).get("total_token_usage"))))
        elif kind != "compacted" and thread.begin(row, source, time_of(row)):
            self._read_item(item)

    def _read_item(self, item: Row) -> None:
        thread, kind, call_id = self.thread, label(item, "type") or "", label(item, "call_id")
        if kind == "message":
            words, role = words_of(item.get("content")), item.get("role")
            if role == "user" and _NOT_TYPED.match(words):
                role = "system"
            thread.hear(role if role in ("user", "assistant") else "system", words)
        elif kind.endswith("_output"):
            result, failed = read_output(item.get("output"))
            thread.answer(call_id, result, failed=failed)
        elif kind == "custom_tool_call":
            thread.call(label(item, "name") or kind, arguments_of(item.get("input")), call_id)
        elif kind.endswith("_call"):
            given = structure(item.get("arguments", item.get("action")))
            name = label(item, "name") or kind.removesuffix("_call")
            server = label(item, "namespace")
            name = f"{server.rstrip('_')}__{name}" if server else name
            thread.call(name, arguments_of(given), call_id)

    def _count(self, totals: Row) -> None:
        """The running total is told again and again, so only its growth is a call."""
        now = [count(totals, name) or 0 for name in _COUNTS]
        if not totals or now == self._totals:
            return
        began_anew = now[0] < self._totals[0]
        before = [0] * len(now) if began_anew else self._totals
        read, written, cached, reasoned = (max(0, a - b) for a, b in zip(now, before, strict=True))
        self._totals = now
        self.thread.reply("", None, self._model, Usage(read, written, None, cached, None, reasoned))
        self.thread.end_reply()


def read_output(output: object) -> tuple[str, bool]:
    fields = mapping(output)
    if "output" in fields and "metadata" in fields:
        return text(fields["output"]) or "", bool(mapping(fields["metadata"]).get("exit_code"))
    result = (words_of(output) if isinstance(output, list) else text(output)) or ""
    code = _EXIT_CODE.search(result.partition("\nOutput:")[0])
    return result, bool(code and code[1] != "0") or fields.get("success") is False
