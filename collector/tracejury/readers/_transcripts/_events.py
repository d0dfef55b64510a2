"""The normalised events, which any tool can write."""

from tracejury.readers._transcripts._kind import Kind, Row, time_of
from tracejury.readers._transcripts._thread import set_result
from tracejury.screens._tools import action_of, texts_in
from tracejury.semconv._messages import Role
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import count, first, label, mapping, text

_TOOLS_OF_KINDS = {"tool": "unknown", "diff": "edit", "network": "fetch"}
_KINDS = (*_TOOLS_OF_KINDS, "message", "session_start", "session_end")
_TARGETS = ("target", "path", "file", "command", "cmd", "url")
_ARGUMENT_OF_TARGET = {"exec": "command", "read": "path", "write": "path", "network": "url"}
_FITTING = {"command": ("command", "cmd"), "path": ("path", "file"), "url": ("url",)}
_SPEAKERS: tuple[Role, ...] = ("user", "assistant", "system")


class Events(Kind):
    agent = "events"
    skips_bad_lines = True

    @staticmethod
    def matches(row: Row) -> bool:
        row = _lowered(row)
        is_known = action_of(label(row, "name", "type") or "") != "other"
        # A tool's definition has such a name too.
        is_known &= any(
            key in row for key in (*_TARGETS, "host", "content", "text", "diff", "args")
        )
        return is_known or isinstance(row.get("tool"), str) or _word(row, "kind") in _KINDS

    def read(self, row: Row, source: str) -> None:
        thread, row = self.thread, _lowered(row)
        kind, tool = _word(row, "kind"), (label(row, "tool", "name", "type") or "").strip()
        kind = kind or (tool.lower() if tool.lower() in _KINDS[3:] else "")
        thread.folder = label(row, "cwd") or thread.folder
        thread.session.workspace = thread.session.workspace or thread.folder
        if not thread.begin(row, source, time_of(row)):
            return
        if kind == "message":
            roles = [it for it in _SPEAKERS if it in (_word(row, "role"), tool.lower())]
            thread.hear(roles[0] if roles else "user", text(first(row, "content", "text")) or "")
        elif not kind.startswith("session_") and (name := tool or _TOOLS_OF_KINDS.get(kind)):
            self._call(name, row)
        if tokens := count(row, "tokens"):
            thread.reply("", None, label(row, "model"), Usage(tokens, 0))
            thread.end_reply()

    def _call(self, name: str, row: Row) -> None:
        action, given = action_of(name), row.get("args")
        arguments = dict(mapping(given)) or ({"args": given} if given else {})
        content, result = text(first(row, "content", "text")), text(first(row, "result", "output"))
        own = _ARGUMENT_OF_TARGET.get(action)
        arguments |= {key: row[key] for key in _TARGETS if row.get(key)}
        # Any name will do for the target, where the one that fits the tool is not given.
        if own and not first(arguments, *_FITTING[own]) and (target := first(row, *_TARGETS)):
            arguments.pop("target", None)
            arguments[own] = target
        if action == "exec" and not first(arguments, *_FITTING["command"]):
            arguments["command"], content = (
                content or " ".join(texts_in(arguments.pop("args", arguments))),
                None,
            )
        if action == "read":
            content, result = None, result or content
        more = {"content": content, "diff": row.get("diff"), "host": row.get("host")}
        span = self.thread.call(name, arguments | {key: it for key, it in more.items() if it})
        code = row.get("exit_code")
        if result is not None or code is not None:
            failed = str(code).strip() not in ("None", "0")
            set_result(span, result or f"Exit code {code}" * failed, failed=failed)


def _lowered(row: Row) -> Row:
    return {key.strip().lower(): value for key, value in row.items()}


def _word(row: Row, key: str) -> str:
    return (label(row, key) or "").strip().lower()
