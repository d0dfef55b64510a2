"""What an agent sends to a hook, in terms that no agent owns."""

import json
import re
from typing import Any, Literal, NamedTuple

from tracejury.workflows._hook._options import HookError

LARGEST_PAYLOAD = 16 * 2**20
# Cursor's older events, each for one kind of call. `preToolUse` tells of those calls too.
NARROW_EVENTS = ("beforeShellExecution", "beforeMCPExecution", "beforeReadFile")

Moment = Literal["before", "after", "other"]
_MOMENTS: dict[str, Moment] = {
    **{name.lower(): "before" for name in ("PreToolUse", "BeforeTool", *NARROW_EVENTS)},
    **{name.lower(): "after" for name in ("PostToolUse", "PostToolUseFailure", "AfterTool")},
}
# Only before any inner object, where a tool's own arguments could pose as it.
_EARLY_NAME = rb'[^{]*+\{[^{]*?"hook_event_name"\s*+:\s*+"(\w{1,64})"'
_LONGEST_TOOL = 256


class Payload(NamedTuple):
    agent: str
    event: str
    fields: dict[str, Any]
    fault: str | None = None
    """Why it could not be read."""

    @property
    def moment(self) -> Moment:
        """One that names no event is taken for a call, which is the safe mistake."""
        return _MOMENTS.get(self.event.lower(), "other") if self.event else "before"

    def text(self, *keys: str) -> str:
        """The first of these fields that holds any."""
        return next((it for key in keys if isinstance(it := self.fields.get(key), str) and it), "")

    def call(self) -> tuple[str, dict[str, Any]]:
        """The tool's name and its arguments."""
        if self.fault:
            raise HookError(self.fault)
        if self.event == "beforeShellExecution":
            return "Shell", {"command": self._needed("command")}
        if self.event == "beforeReadFile":
            return "Read", {"file_path": self._needed("file_path")}
        if len(tool := self._tool()) > _LONGEST_TOOL:
            raise HookError(f"the tool's name is over the limit of {_LONGEST_TOOL} characters")
        return tool, _arguments(self.fields.get("tool_input"))

    def _tool(self) -> str:
        name, mcp = self._needed("tool_name"), self.fields.get("mcp_context")
        if isinstance(mcp, dict) and mcp.get("server_name") and mcp.get("tool_name"):
            return f"mcp__{mcp['server_name']}__{mcp['tool_name']}"
        is_bare = self.event == "beforeMCPExecution" and not name.startswith("MCP:")
        return f"MCP:{name}" if is_bare else name

    def _needed(self, key: str) -> str:
        if text := self.text(key):
            return text
        raise HookError(f"the input has no {key} that is text")


def read_payload(data: bytes, agent: str | None = None) -> Payload:
    """It never fails, since even a fault must be answered in the right agent's way."""
    fault = None
    try:
        fields = _fields(data)
    except HookError as error:
        early = re.match(_EARLY_NAME, data[:65_536])
        fields, fault = {"hook_event_name": early and early[1].decode()}, str(error)
    event = name if isinstance(name := fields.get("hook_event_name"), str) else ""
    return Payload(agent or _agent_of(event, fields), event, fields, fault)


def _fields(data: bytes) -> dict[str, Any]:
    if len(data) > LARGEST_PAYLOAD:
        raise HookError(f"the input is over the limit of {LARGEST_PAYLOAD >> 20} MB")
    if not data.strip():
        raise HookError("the input is empty")
    try:
        fields = json.loads(data)
    except json.JSONDecodeError as error:
        raise HookError(f"the input is not JSON, at character {error.pos}") from None
    except (ValueError, RecursionError):
        raise HookError("the input is not JSON in UTF-8, or is nested too deeply") from None
    if not isinstance(fields, dict):
        raise HookError("the input is not a JSON object")
    return fields


def _agent_of(event: str, fields: dict[str, Any]) -> str:
    if event[:1].islower() or "cursor_version" in fields:
        return "cursor"
    if event.startswith(("Before", "After")):
        return "gemini"
    return "codex" if "turn_id" in fields else "claude-code"


def _arguments(given: object) -> dict[str, Any]:
    if isinstance(given, str):
        try:
            parsed = json.loads(given) if given.lstrip().startswith("{") else None
        except ValueError:
            parsed = None
        # Cursor sends JSON inside text. Any other text is a patch or a command line.
        return parsed if isinstance(parsed, dict) else {"command": given}
    if not isinstance(given, dict):
        raise HookError("the input has no tool_input that is an object")
    return given
