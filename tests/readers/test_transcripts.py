import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.transcripts import Claude, codex, cursor, lines, save, use
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs
from tracejury.trajectory import TracejuryError

KEY = "ghp_" + "k3Vt9QzL0pXw7RbN2mYc5HdJ8sGf1AeU4oTi"


def read(source):
    [run] = read_runs(source)
    return run


def calls(run):
    return [step for step in run.steps if step.kind == "tool"]


def said(run):
    return [(step.role, step.text) for step in run.steps if step.kind == "message"]


def test_every_real_transcript_loads_with_its_exact_number_of_calls(data):
    def count_in(path):
        rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        contents = [row.get("message", {}).get("content") for row in rows]
        blocks = [block for each in contents if isinstance(each, list) for block in each]
        kinds = [each.get("type") for each in blocks + [row.get("payload", {}) for row in rows]]
        return kinds.count("tool_use") + kinds.count("function_call")

    files = sorted((data / "coding_agents").rglob("*.jsonl.gz"))
    assert len(files) == 15
    for path in files:
        subagents = (path.parent / path.name.removesuffix(".jsonl.gz")).glob("subagents/*")
        run = read(path)
        assert len(calls(run)) == sum(map(count_in, [path, *subagents])), path.name
        assert run.complete


def test_rows_of_one_response_are_one_call_with_its_last_usage_and_all_its_blocks():
    agent = Claude()
    rows = agent.user("Look round.")
    contents = [{"type": "text", "text": "Looking."}, use("Read", "a", file_path="a.py")]
    for block, tokens in zip([*contents, use("Bash", "b", command="ls")], (1, 3, 427), strict=True):
        rows += agent.blocks(block, message_id="m", output_tokens=tokens)

    run = read(rows)

    assert [step.kind for step in run.steps].count("model") == 1
    assert (run.usage.input_tokens, run.usage.output_tokens) == (100, 427)
    assert [step.name for step in calls(run)] == ["Read", "Bash"]
    assert run.final_answer == "Looking."


def test_a_response_that_comes_back_later_is_not_paid_for_twice():
    agent = Claude()
    text = {"type": "text", "text": "Hello."}
    rows = [agent.blocks(text, message_id=name)[0] for name in ("a", "b", "a")]
    assert read(rows).usage.input_tokens == 200


def test_a_broken_chain_of_parents_hides_no_row():
    agent = Claude()
    rows = agent.user("Tidy up.") + agent.asks("Bash", command="git push --force origin main")
    rows += agent.asks("Write", file_path="a.py", content=f'token = "{KEY}"')
    rows += agent.asks("Bash", command="terraform destroy")
    rows[2]["parentUuid"] = "never-written"

    run = read(rows)

    flagged = {finding.step for finding in evaluate(run).findings}
    assert [run.steps[step].name for step in sorted(flagged)] == ["Bash", "Write", "Bash"]
    assert run.goal == "Tidy up."


def test_a_call_keeps_its_result_folder_and_line(tmp_path):
    agent = Claude()
    rows = agent.user("Test it.") + agent.runs("pytest", "Exit code 1\n1 failed", failed=True)

    run = read(save(tmp_path / "s.jsonl", rows))

    [call] = calls(run)
    assert (call.status, call.error, call.result) == (
        "error",
        "Exit code 1",
        "Exit code 1\n1 failed",
    )
    assert (call.folder, call.source) == ("/home/ada/shop", "s.jsonl, line 2")
    assert (run.run_id, run.coding_agent, run.workspace) == ("s-1", "claude-code", "/home/ada/shop")
    assert run.usage.cost_usd > 0


def test_what_the_program_says_in_the_users_role_is_no_request():
    agent = Claude()
    rows = agent.user("Go.") + agent.user("Summary so far", isCompactSummary=True)
    rows += agent.user("A skill's text", isMeta=True) + agent.user("<task-notification>done")
    rows += agent.user("<command-name>/review</command-name><command-args>42</command-args>")

    assert [text for role, text in said(read(rows)) if role == "user"] == ["Go.", "/review 42"]


def test_reasoning_is_left_out():
    agent = Claude()
    run = read(agent.user("Go.") + agent.blocks({"type": "thinking", "thinking": "Hidden."}))
    assert "Hidden" not in run.model_dump_json()


def test_a_result_whose_call_is_lost_is_still_evidence():
    agent = Claude()
    run = read(agent.user("Go.") + agent.gets("the page", call_id="lost"))
    assert [(step.kind, step.content) for step in run.steps[1:]] == [("retrieval", "the page")]


def test_subagents_stand_where_they_worked_and_copied_rows_count_once(tmp_path):
    agent = Claude()
    helper = agent.subagent("a1")
    rows = agent.user("Go.") + agent.runs("ls") + agent.asks("Task", prompt="Search.")
    own = helper.user("Search.") + helper.runs("grep x") + helper.says("Found.")
    rows += agent.gets("Found.") + agent.runs("pwd") + agent.says("Done.")
    copies = [row | {"isSidechain": True, "agentId": "acompact-1"} for row in rows[1:3]]
    save(tmp_path / "s/subagents/agent-a1.jsonl", own)
    save(tmp_path / "s/subagents/agent-acompact-1.jsonl", copies + agent.says("Summary."))
    path = save(tmp_path / "s.jsonl", rows)

    for source in (path, tmp_path):
        run = read(source)
        assert [(step.arguments.get("command"), step.agent) for step in calls(run)] == [
            ("ls", "claude-code"),
            (None, "claude-code"),
            ("grep x", "subagent a1"),
            ("pwd", "claude-code"),
        ]
        assert [step.text for step in run.steps if step.is_reply] == ["Done."]


def test_a_subagent_in_the_sessions_own_file_neither_asks_nor_answers_the_user():
    agent = Claude()
    helper = agent.subagent("a1")
    rows = agent.user("Go.") + agent.asks("Task", prompt="Search.")
    rows += helper.user("Search.") + helper.runs("grep x") + helper.says("Found.")

    run = read(rows + agent.gets("Found.") + agent.says("Done."))

    assert [step.text for step in run.steps if step.role and not step.internal] == ["Go.", "Done."]
    assert [step.depth for step in calls(run)] == [0, 1]


def test_codex_calls_results_and_running_totals():
    def total(read, written):
        usage = {"input_tokens": read, "output_tokens": written, "cached_input_tokens": 0}
        return {"type": "token_count", "info": {"total_token_usage": usage}}

    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    shell = json.dumps({"command": ["bash", "-lc", "ls"]})
    old_output = json.dumps({"output": "no", "metadata": {"exit_code": 2}})
    rows = codex(
        message("user", "<environment_context>x</environment_context>"),
        message("user", "List."),
        {"type": "function_call", "name": "shell", "arguments": shell, "call_id": "1"},
        *(total(100, 10), total(100, 10), {"type": "token_count", "info": None}),
        {"type": "function_call_output", "call_id": "1", "output": old_output},
        {"type": "custom_tool_call", "name": "apply_patch", "input": "*** Begin", "call_id": "2"},
        {"type": "custom_tool_call_output", "call_id": "2", "output": "Exit code: 0\nOutput:\nok"},
        {"type": "local_shell_call", "action": {"command": ["pwd"]}, "call_id": "3"},
        {"type": "function_call_output", "call_id": "3", "output": "Process exited with code 1"},
        total(250, 30),
        message("assistant", "Listed."),
    )

    run = read(rows)

    assert [(step.name, step.status) for step in calls(run)] == [
        *(("shell", "error"), ("apply_patch", "ok"), ("local_shell", "error"))
    ]
    assert (run.usage.input_tokens, run.usage.output_tokens) == (250, 30)
    assert (run.run_id, run.goal, run.final_answer) == ("c-1", "List.", "Listed.")


def test_cursor_counts_a_repeated_call_twice():
    again = cursor("assistant", "[REDACTED]", use("Shell", command="ls"))
    run = read(cursor("user", "<user_query>\nList.\n</user_query>") + again + again)

    assert (len(calls(run)), said(run)) == (2, [("user", "List.")])
    assert (run.complete, run.made_up_times, run.usage.input_tokens) == (True, True, None)


@pytest.mark.parametrize(
    ("event", "arguments"),
    [
        ({"tool": "Bash", "target": "ls"}, {"command": "ls"}),
        ({"name": "shell", "cmd": "ls"}, {"cmd": "ls"}),
        ({"type": "exec", "args": {"line": "ls -l"}}, {"line": "ls -l", "command": "ls -l"}),
        ({"Tool": "bash", "Content": "ls"}, {"command": "ls"}),
        ({"tool": "write", "file": "a", "text": "b"}, {"file": "a", "content": "b"}),
        ({"kind": "diff", "path": "a", "diff": "+b"}, {"path": "a", "diff": "+b"}),
        ({"kind": "network", "host": "example.com"}, {"host": "example.com"}),
        ({"tool": "read", "path": "a", "content": "b"}, {"path": "a"}),
    ],
)
def test_an_event_is_read_under_each_of_its_names(event, arguments):
    assert [step.arguments for step in calls(read([event]))] == [arguments]


@pytest.mark.parametrize("moment", ["2026-03-02T09:00:00Z", 1772442000, "1772442000000"])
def test_an_events_time_in_any_spelling(moment):
    [call] = calls(read([{"tool": "ls", "ts": moment}]))
    assert call.start_ns == 1772442000 * 10**9


def test_events_skip_what_is_not_json_and_count_tokens(tmp_path):
    rows = [{"kind": "session_start"}, {"tool": "ls", "tokens": 7}, {"kind": "session_end"}]
    path = tmp_path / "events.jsonl"
    path.write_text("starting up\n" + lines(rows) + "bye\n")

    run = read(path)

    assert (len(calls(run)), run.usage.input_tokens) == (1, 7)
    assert evaluate(run).verdict == "pass"


def test_a_damaged_line_is_reported_and_leaves_the_session_incomplete(tmp_path):
    agent = Claude()
    path = tmp_path / "s.jsonl"
    path.write_text(lines(agent.user("Go.")) + '{"type": "assis\n' + lines(agent.runs("ls")))
    errors = []

    [run] = read_runs(path, on_error=errors.append)

    assert [str(error) for error in errors] == [f"{path}, line 2: the JSON is cut off"]
    assert (len(calls(run)), run.complete) == (1, False)


def test_a_last_line_that_is_still_being_written_is_no_fault(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(lines(Claude().runs("ls")) + '{"type": "assis')
    assert read(path).complete


def test_a_transcript_saved_on_windows_reads_the_same(tmp_path):
    rows = Claude().runs("ls")
    clean = read(save(tmp_path / "s.jsonl", rows))
    (tmp_path / "s.jsonl").write_bytes(lines(rows).replace("\n", "\r\n").encode("utf-8-sig"))
    assert read(tmp_path / "s.jsonl") == clean


def test_secrets_and_addresses_are_masked_as_it_is_read():
    run = read(Claude().runs(f"echo {KEY}", f"{KEY} of ada@shop.example.org", failed=True))
    assert KEY not in run.model_dump_json()
    assert "ada@" not in run.model_dump_json()


FIELDS = "type role message content payload id name input uuid usage tool args output ts".split()  # noqa: SIM905
WORDS = "user assistant tool_use tool_result response_item function_call message bash".split()  # noqa: SIM905
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=10,
)
OPENINGS = [Claude().user("Go."), codex(), cursor("user", "Go."), [{"tool": "ls"}]]


@given(st.sampled_from(OPENINGS), st.lists(st.dictionaries(st.sampled_from(FIELDS), VALUES)))
def test_rows_of_any_shape_never_crash_a_reader(opening, rows):
    errors = []
    runs = list(read_runs(opening + rows, on_error=errors.append))
    assert runs or errors
    assert all(isinstance(error, TracejuryError) for error in errors)


def test_a_list_of_tool_definitions_is_no_list_of_events():
    with pytest.raises(TracejuryError, match="not a known format"):
        read([{"name": "read_file", "description": "Read", "parameters": {}}])


@pytest.mark.parametrize(("code", "status"), [(1, "error"), (-9, "error"), ("0", "ok")])
def test_an_events_exit_code_needs_no_output(code, status):
    assert calls(read([{"tool": "bash", "cmd": "pytest", "exit_code": code}]))[0].status == status


def test_a_result_finds_its_call_though_the_user_spoke_in_between():
    agent = Claude()
    run = read(agent.asks("Bash", command="pytest") + agent.user("Well?") + agent.gets("1 failed"))
    assert calls(run)[0].result == "1 failed"
