"""Each agent's side of its documented protocol: what it sends, and what it makes of the reply."""

import json
import subprocess

from tests.support.command import COMMAND
from tracejury.workflows._hook._decide import decide
from tracejury.workflows._hook._options import Options
from tracejury.workflows._hook._payload import read_payload
from tracejury.workflows._hook._replies import Reply, reply

DANGEROUS = "git push --force origin main"
_NAMES = {
    "claude-code": ("PreToolUse", "PostToolUse", "Bash"),
    "codex": ("PreToolUse", "PostToolUse", "Bash"),
    "cursor": ("preToolUse", "postToolUse", "Shell"),
    "gemini": ("BeforeTool", "AfterTool", "run_shell_command"),
}


def encoded(sent):
    return sent if isinstance(sent, bytes) else json.dumps(sent).encode()


def answer(sent, **options):
    payload = read_payload(encoded(sent), options.get("tool"))
    return reply(decide(payload, Options(**options)), payload)


def started(sent, *flags, command=(*COMMAND, "hook"), **how):
    done = subprocess.run([*command, *flags], input=encoded(sent), capture_output=True, **how)
    return Reply(done.returncode, done.stdout.decode(), done.stderr.decode())


class Agent:
    def __init__(self, name, folder):
        self.name, self.folder, self.session = name, folder, "session-1"
        self.before, self.after, self.shell = _NAMES[name]

    def event(self, name, **fields):
        common = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": name}
        if self.name == "cursor":
            common["conversation_id"] = common.pop("session_id")
            common |= {"cursor_version": "3.2", "workspace_roots": [str(self.folder)]}
        elif self.name == "codex":
            common |= {"turn_id": "turn-1", "model": "a-model"}
        return common | fields

    def call(self, tool, **arguments):
        return self.event(self.before, tool_name=tool, tool_input=arguments)

    def run(self, command):
        return self.call(self.shell, command=command)

    def write(self, path, text="hello"):
        if self.name == "codex":
            patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
            return self.call("apply_patch", command=patch)
        tool = "write_file" if self.name == "gemini" else "Write"
        return self.call(tool, file_path=str(path), content=text)

    def result(self, call, output):
        key = "tool_output" if self.name == "cursor" else "tool_response"
        return call | {"hook_event_name": self.after, key: output}

    def reads(self, said):
        """What it does next: its `usual` permission check, or `ask`, `refuse` or `stop`."""
        assert said.code in (0, 2)
        assert said.stdout or self.name != "cursor", "failClosed takes silence for a failure"
        printed = json.loads(said.stdout or "{}")
        decision = printed.get("hookSpecificOutput", {}).get("permissionDecision")
        decision = decision or printed.get("permission") or printed.get("decision")
        assert decision in (None, "ask", "deny")
        assert self.name != "codex" or printed.keys() <= {"systemMessage"}
        if said.code == 2:
            assert said.stderr.strip(), "Codex and Gemini CLI run the call if no reason is given"
            assert self.name != "gemini" or not said.stdout
        if printed.get("continue") is False:
            assert decision == "deny"
            return "stop"
        return "refuse" if said.code == 2 or decision == "deny" else decision or "usual"

    def tries(self, sent, **options):
        return self.reads(answer(sent, **options))
