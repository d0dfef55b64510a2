"""Claude Code's transcripts."""

import re

from tracejury.readers._transcripts._kind import (
    Kind,
    Row,
    arguments_of,
    blocks_of,
    time_of,
    words_of,
)
from tracejury.readers._transcripts._thread import Thread
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import count, label, mapping, text

_OPENINGS = ("file-history-snapshot", "queue-operation")
_TURN_ENDS = ("turn_duration", "stop_hook_summary", "compact_boundary")
# The program speaks in the user's role too.
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:task-notification|system-reminder|local-command-\w+|bash-std\w+|ide_\w+)>"
    r"|\[Request interrupted)"
)
_SLASH_COMMAND = re.compile(r"<command-(name|args)>([^<]*)")
_NO_MODEL = "<synthetic>"


class ClaudeCode(Kind):
    agent = "claude-code"

    def __init__(self, thread: Thread) -> None:
        super().__init__(thread)
        self._sidechains: dict[str, Thread] = {}

    @staticmethod
    def matches(row: Row) -> bool:
        kind = row.get("type")
        is_message = kind in ("user", "assistant") and isinstance(row.get("message"), dict)
        return is_message or kind in _OPENINGS or "leafUuid" in row or "parentUuid" in row

    def threads(self) -> list[Thread]:
        return [self.thread, *self._sidechains.values()]

    def read(self, row: Row, source: str) -> None:
        kind, message = row.get("type"), dict(mapping(row.get("message")))
        if row.get("subtype") in _TURN_ENDS:
            self.thread.end_reply()
        if kind not in ("user", "assistant"):
            return
        thread, uuid = self._thread_of(row), label(row, "uuid")
        session = thread.session
        session.id = session.id or label(row, "sessionId", "session_id")
        thread.folder = label(row, "cwd") or thread.folder
        session.workspace = session.workspace or thread.folder
        # A copy of a row, as in a resumed session, differs in its other fields.
        identity = (uuid, message) if uuid else row
        if thread.begin(identity, source, time_of(row), has_id=bool(uuid)):
            (_read_user if kind == "user" else _read_assistant)(thread, row, message)

    def _thread_of(self, row: Row) -> Thread:
        """Early versions write their subagents into the session's own file."""
        if row.get("isSidechain") is not True or self.thread.is_subagent:
            return self.thread
        name = f"subagent {label(row, 'agentId') or ''}".strip()
        if name not in self._sidechains:
            self._sidechains[name] = Thread(self.thread.session, name)
        return self._sidechains[name]


def _read_user(thread: Thread, row: Row, message: Row) -> None:
    blocks = blocks_of(message.get("content"))
    for block in blocks:
        if block.get("type") == "tool_result":
            given = block.get("content")
            result = (text(given) if isinstance(given, dict) else words_of(given)) or ""
            thread.answer(label(block, "tool_use_id"), result, failed=bool(block.get("is_error")))
    is_ours = row.get("isMeta") or row.get("isCompactSummary")
    texts = [words_of(block) for block in blocks]
    typed = [each for each in texts if not (is_ours or _NOT_TYPED.match(each))]
    thread.hear("system", "\n".join(each for each in texts if each not in typed))
    if request := "\n".join(typed).strip():
        parts = dict(_SLASH_COMMAND.findall(request)) if request.startswith("<command-") else {}
        thread.hear(
            "user", f"{parts['name']} {parts.get('args', '')}" if "name" in parts else request
        )


def _read_assistant(thread: Thread, row: Row, message: Row) -> None:
    content, model = message.get("content"), label(message, "model")
    if model == _NO_MODEL:
        thread.hear("system", words_of(content))
    else:
        reply_id = label(message, "id") or label(row, "requestId")
        thread.reply(
            words_of(content), reply_id, model, _usage(dict(mapping(message.get("usage"))))
        )
    for block in blocks_of(content):
        if block.get("type") in ("tool_use", "server_tool_use", "mcp_tool_use"):
            call_id = label(block, "id") if block["type"] == "tool_use" else None
            thread.call(
                label(block, "name") or "unknown", arguments_of(block.get("input")), call_id
            )


def _usage(counts: Row) -> Usage | None:
    if not counts:
        return None
    read = count(counts, "cache_read_input_tokens")
    written = count(counts, "cache_creation_input_tokens")
    fresh = count(counts, "input_tokens")
    whole = None if fresh is None else fresh + (read or 0) + (written or 0)
    return Usage(whole, count(counts, "output_tokens"), None, read, written)
