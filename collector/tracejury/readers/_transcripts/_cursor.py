"""Cursor's transcripts. They hold no results, ids, times or tokens."""

from tracejury.readers._transcripts._kind import Kind, Row, arguments_of, blocks_of, words_of
from tracejury.semconv._values import label, mapping

_HIDDEN_REASONING = "[REDACTED]"


class Cursor(Kind):
    agent = "cursor"

    @staticmethod
    def matches(row: Row) -> bool:
        return row.get("role") in ("user", "assistant") and isinstance(row.get("message"), dict)

    def read(self, row: Row, source: str) -> None:
        thread, content = self.thread, mapping(row.get("message")).get("content")
        if not (self.matches(row) and thread.begin(row, source, None)):
            return
        words = words_of(content)
        if row["role"] == "user":
            before, tag, query = words.partition("<user_query>")
            query, _, after = query.partition("</user_query>")
            thread.hear("system", before + after if tag else "")
            thread.hear("user", (query if tag else words).strip())
            return
        thread.reply(words.removesuffix(_HIDDEN_REASONING), None, label(row, "model"))
        thread.end_reply()
        for block in blocks_of(content):
            if block.get("type") == "tool_use":
                thread.call(label(block, "name") or "unknown", arguments_of(block.get("input")))
