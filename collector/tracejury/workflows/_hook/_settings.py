"""The settings that have an agent run the hook."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

from tracejury.workflows._hook._deadline import AGENT_SECONDS
from tracejury.workflows._hook._options import HookError, Options
from tracejury.workflows._hook._replies import REFUSED


class _Form(NamedTuple):
    file: str
    before: str
    after: tuple[str, ...]
    fail_closed: dict[str, Any]
    note: str = ""
    timeout: int = AGENT_SECONDS


_FORMS = {
    "claude-code": _Form(
        ".claude/settings.json",
        "PreToolUse",
        ("PostToolUse", "PostToolUseFailure"),
        {"onFailure": "block"},
    ),
    "codex": _Form(
        ".codex/hooks.json",
        "PreToolUse",
        ("PostToolUse",),
        {},
        " Then trust it under /hooks in Codex, which skips it until you do.",
    ),
    "cursor": _Form(
        ".cursor/hooks.json",
        "preToolUse",
        ("postToolUse", "postToolUseFailure"),
        {"failClosed": True},
    ),
    "gemini": _Form(
        ".gemini/settings.json", "BeforeTool", ("AfterTool",), {}, timeout=AGENT_SECONDS * 1000
    ),
}


def settings_for(agent: str, options: Options) -> tuple[dict[str, Any], str]:
    """The JSON, and where it goes. The files are checked now, rather than at the first call."""
    if warnings := options.policy().warnings():
        raise HookError(warnings[0])
    if options.workspace and not Path(options.workspace).is_dir():
        raise HookError(f"{options.workspace}: no such folder")
    form, command = _FORMS[agent], _command(agent, options)
    # A hook that cannot even start must refuse too.
    hooks = {form.before: {"command": f"{command} || exit {REFUSED}", **form.fail_closed}}
    if options.budget and _needs_results(options.budget):
        hooks |= {event: {"command": command} for event in form.after}
    entries = {
        event: [_entry(agent, hook | {"timeout": form.timeout})] for event, hook in hooks.items()
    }
    advice = f"Add this to {form.file} in the project, or to ~/{form.file} for every project."
    return ({"version": 1} if agent == "cursor" else {}) | {"hooks": entries}, advice + form.note


def _needs_results(path: str) -> bool:
    from tracejury.workflows._hook._budgeting import hook_budget

    return hook_budget(path).soft is not None


def _entry(agent: str, hook: dict[str, Any]) -> dict[str, Any]:
    """With no matcher, it is run for every tool."""
    return hook if agent == "cursor" else {"hooks": [{"type": "command"} | hook]}


def _command(agent: str, options: Options) -> str:
    script = Path(sys.executable).with_name("tracejury")
    # Without -P, a module that the agent writes in its folder would be imported in place of ours.
    module = [sys.executable, "-P", "-m", "tracejury.cli"]
    # Cursor runs the hooks in Claude Code's settings too, so those must not name their agent.
    tool = options.tool or (None if agent == "claude-code" else agent)
    words = options._replace(tool=tool).words()
    return shlex.join([*([str(script)] if os.access(script, os.X_OK) else module), "hook", *words])
