"""Transcripts as the coding agents write them."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

_START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(rows), encoding="utf-8")
    return path


def append(path, rows):
    with path.open("a", encoding="utf-8") as file:
        file.write(lines(rows))


class Claude:
    """Each method gives a list of rows. All the agents of a session share its clock."""

    def __init__(self, session="s-1", cwd="/home/ada/shop", agent=None, clock=None):
        self.session, self.cwd, self.agent = session, str(cwd), agent
        self._clock, self._last = clock or count(), None

    def subagent(self, agent):
        return Claude(self.session, self.cwd, agent, self._clock)

    def row(self, kind, message=None, **more):
        number = next(self._clock)
        row = {
            "type": kind,
            "uuid": f"u-{number}",
            "parentUuid": self._last,
            "sessionId": self.session,
            "cwd": self.cwd,
            "isSidechain": bool(self.agent),
            "timestamp": (_START + timedelta(seconds=number)).isoformat().replace("+00:00", "Z"),
        }
        self._last = row["uuid"]
        return [row | ({"message": {"role": kind, **message}} if message else {}) | more]

    def user(self, text, **more):
        return self.row("user", {"content": text}, **more)

    def blocks(self, *content, message_id=None, output_tokens=20, **more):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": output_tokens}
        message = {"model": "claude-sonnet-4-5", "content": list(content), "usage": usage}
        return self.row("assistant", {"id": message_id or f"m-{self._last}", **message}, **more)

    def says(self, text):
        return self.blocks({"type": "text", "text": text})

    def asks(self, tool, **arguments):
        self.call_id = f"t-{self.agent}-{self._last}"
        return self.blocks(use(tool, self.call_id, **arguments))

    def gets(self, result, failed=False, call_id=None):
        block = {"type": "tool_result", "tool_use_id": call_id or self.call_id, "content": result}
        return self.row("user", {"content": [block | {"is_error": failed}]})

    def calls(self, tool, result="ok", failed=False, **arguments):
        return self.asks(tool, **arguments) + self.gets(result, failed)

    def runs(self, command, result="ok", failed=False):
        return self.calls("Bash", result, failed, command=command)


def use(tool, call_id=None, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments} | (
        {"id": call_id} if call_id else {}
    )


def codex(*items, cwd="/home/ada/shop", session="c-1"):
    rows = [("session_meta", {"id": session, "cwd": str(cwd)})]
    rows += [("turn_context", {"cwd": str(cwd), "model": "gpt-5"})]
    rows += [("event_msg" if it["type"] == "token_count" else "response_item", it) for it in items]
    return [
        {"timestamp": (_START + timedelta(seconds=n)).isoformat(), "type": kind, "payload": item}
        for n, (kind, item) in enumerate(rows)
    ]


def cursor(role, *content):
    blocks = [{"type": "text", "text": it} if isinstance(it, str) else it for it in content]
    return [{"role": role, "message": {"content": blocks}}]
