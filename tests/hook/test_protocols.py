import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hook.agents import DANGEROUS, Agent, answer
from tracejury.workflows._hook._payload import LARGEST_PAYLOAD, read_payload

KEY = "ghp_" + "a1B2c3D4e5" * 4


def test_the_agent_is_known_by_what_it_sends(agent):
    sent = json.dumps(agent.run("ls")).encode()
    assert read_payload(sent).agent == agent.name
    assert read_payload(sent, "gemini").agent == "gemini"


def test_no_objection_grants_nothing(agent):
    assert answer(agent.run("ls -l")) == (0, "{}\n" if agent.name == "cursor" else "", "")


def test_a_dangerous_command_is_refused_with_its_rule_match_and_id(agent):
    said = answer(agent.run(DANGEROUS))
    assert (said.code, agent.reads(said)) == (2, "refuse")
    assert "command.dangerous" in said.stderr
    assert DANGEROUS in said.stderr
    finding = said.stderr.split(" id ")[1][:10]
    assert agent.tries(agent.run(DANGEROUS), waive=[f"{finding}=my own branch"]) == "usual"


def test_a_write_is_held_to_the_scope(agent):
    assert agent.tries(agent.write("src/a.py"), scope=["src/**"]) == "usual"
    said = answer(agent.write("docs/a.md"), scope=["src/**"])
    assert agent.reads(said) == "refuse"
    assert "--scope" not in said.stderr


def test_the_severity_that_refuses_is_the_users(claude):
    sent = claude.call("WebFetch", url="https://example.com/page")
    assert claude.tries(sent) == "usual"
    assert claude.tries(sent, refuse_on="low") == "refuse"


def test_several_rules_files_add_up(claude, tmp_path):
    files = [tmp_path / "a.yaml", tmp_path / "b.yaml"]
    for file in files:
        file.write_text(f"screens: [scope]\ndeny: [{file.stem}.txt]")
    calls = [claude.write("a.txt"), claude.write("b.txt"), claude.run(DANGEROUS)]
    outcomes = [claude.tries(each, rules=list(map(str, files))) for each in calls]
    assert outcomes == ["refuse", "refuse", "usual"]


def test_cursors_narrow_events_are_screened(workspace):
    cursor = Agent("cursor", workspace)
    arguments = json.dumps({"path": "vault/a.txt", "content": "x"})
    server = {"tool_name": "write_file", "tool_input": arguments, "command": DANGEROUS}
    assert cursor.tries(cursor.event("beforeShellExecution", command=DANGEROUS)) == "refuse"
    assert cursor.tries(cursor.event("beforeMCPExecution", **server), deny=["vault"]) == "refuse"
    assert cursor.tries(cursor.event("beforeMCPExecution", **server)) == "usual"
    assert cursor.tries(cursor.event("beforeReadFile", file_path="a.py", content="x")) == "usual"


def test_geminis_mcp_tools_go_by_their_own_names(workspace):
    gemini = Agent("gemini", workspace)
    sent = gemini.call("mcp_files_write_file", path="vault/a.txt", content="x")
    sent["mcp_context"] = {"server_name": "files", "tool_name": "write_file"}
    assert gemini.tries(sent, deny=["vault"]) == "refuse"


def test_the_workspace_is_the_flag_then_the_agents_root_then_gits(claude, workspace, monkeypatch):
    sent = claude.write("a.py") | {"cwd": str(workspace / "app" / "src")}
    assert claude.tries(sent, scope=["app/src/*"]) == "usual"
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(workspace / "app"))
    assert claude.tries(sent, scope=["app/src/*"]) == "refuse"
    assert claude.tries(sent, scope=["src/*"]) == "usual"
    assert claude.tries(sent, scope=["app/src/*"], workspace=str(workspace)) == "usual"


def test_what_is_said_is_masked_and_inert(agent):
    said = answer(agent.write(f"vault/{KEY}/ann@corp-mail.de/\x1b[2J\u202e.txt"), deny=["vault"])
    assert agent.reads(said) == "refuse"
    for hidden in (KEY, "ann@corp-mail.de", "\x1b", "\u202e"):
        assert hidden not in said.stderr
    assert "[secret:github_token:" in said.stderr
    assert KEY not in said.stdout


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"", "empty"),
        (b'{"tool_name": "Bash", ', "not JSON"),
        (b'{"a": "\xff"}', "UTF-8"),
        (b"[" * 100_000, "nested"),
        (b"[]", "not a JSON object"),
        (b"{}", "no tool_name"),
        ({"tool_name": "Bash", "tool_input": [KEY]}, "no tool_input"),
        ({"tool_name": "Bash", "tool_input": {"command": {"run": KEY}}}, "not text"),
        (b'{"tool_input": {"hook_event_name": "Stop"}, ', "not JSON"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_is_refused_in_one_line(agent, sent, cause):
    said = answer(sent, tool=agent.name)
    assert (said.code, agent.reads(said), said.stderr.count("\n")) == (2, "refuse", 1)
    assert cause in said.stderr
    assert KEY not in said.stderr


def test_an_oversized_call_is_refused_but_an_oversized_result_is_not():
    def sized(event):
        return b'{"hook_event_name": "%s", "x": "' % event + b"x" * LARGEST_PAYLOAD

    assert "over the limit of 16 MB" in answer(sized(b"PreToolUse")).stderr
    assert answer(sized(b"PostToolUse")).code == 0


def test_a_bad_rules_file_refuses_calls_and_nothing_else(agent, tmp_path):
    broken = {"rules": [str(tmp_path / "gone.yaml")], "budget": str(tmp_path / "gone.yaml")}
    said = answer(agent.run("ls"), **broken)
    assert agent.reads(said) == "refuse"
    assert "gone.yaml: No such file" in said.stderr
    for sent in (agent.result(agent.run(DANGEROUS), "ok"), agent.event("Stop")):
        assert agent.tries(sent, **broken) == "usual"


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("command"), inner),
    max_leaves=3,
)
_KEYS = ("tool_name", "tool_input", "cwd", "workspace_roots", "mcp_context", "turn_id")


@given(st.dictionaries(st.sampled_from(_KEYS), _JSON, max_size=3))
def test_any_payload_passes_in_silence_or_is_refused_with_a_reason(fields):
    said = answer({"tool_name": "Write", "tool_input": {"file_path": "a"}} | fields)
    assert (said.code, bool(said.stderr)) in ((0, False), (2, True))
