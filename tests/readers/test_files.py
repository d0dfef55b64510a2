import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.files import otlp_json, write
from tests.support.spans import assistant, refund_chat, refund_trace, result, tool_calls, user
from tracejury.readers import _documents, read_case, read_runs
from tracejury.trajectory import TracejuryError, rebuild

CHATS = [refund_chat(id="first"), refund_chat("Déjà fait ✓", id="second")]
LINES = "".join(json.dumps(chat, ensure_ascii=False) + "\n" for chat in CHATS)


def read(tmp_path, content):
    path = tmp_path / "runs.data"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    problems = []
    return list(read_runs(path, on_error=problems.append)), [str(each) for each in problems]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + LINES,
        LINES.replace("\n", "\r\n"),
        "\n\n" + LINES.replace("\n", "\n  \n"),
        LINES.rstrip(),
        json.dumps(CHATS),
        "\ufeff" + json.dumps(CHATS, indent=2).replace("\n", "\r\n"),
        "[\n" + ",\n".join(LINES.splitlines()) + "\n]",
        "\n".join(json.dumps(chat, indent=1) for chat in CHATS),
        gzip.compress(LINES.encode(), mtime=0),
    ],
    ids="bom crlf blank-lines no-newline list pretty list-of-lines end-to-end gzip".split(),  # noqa: SIM905
)
def test_every_way_of_saving_gives_the_same_runs(tmp_path, content):
    clean, _ = read(tmp_path, LINES)
    assert [run.run_id for run in clean] == ["first", "second"]
    assert read(tmp_path, content) == (clean, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (json.dumps(CHATS[0])[:-30], "line 1: the JSON is cut off"),
        (json.dumps(CHATS[0], indent=1)[:60], "cut off"),
        (gzip.compress(LINES.encode(), mtime=0)[:40], "gzip data is cut off"),
        ("name,age\nAda,36\nAlan,41\n", "line 1: not JSON"),
        ('{"a": 1}\n{"a": 2}\n', "not a known format"),
        ("[]", "not a known format"),
        ("[" * 100_000, "limit of 200 levels"),
        (LINES.encode("utf-16"), "not UTF-8"),
        ('{"resourceSpans": []}', "no runs"),
        ('{"messages": "hi"}', "must be a list"),
        ('{"messages": [{"role": "narrator"}]}', "message 1 has the role 'narrator'"),
        ('{"messages": [], "case": {"references": 5}}', "in the case, references"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_gets_one_line_with_the_cause(tmp_path, content, cause):
    runs, [problem] = read(tmp_path, content)
    assert runs == []
    assert "runs.data" in problem
    assert cause in problem


@pytest.mark.parametrize("line", [0, 1, 2])
def test_a_bad_record_is_reported_by_its_line_and_the_others_are_read(tmp_path, line):
    lines = LINES.splitlines()
    lines.insert(line, '{"messages": [{"role": "us')
    runs, [problem] = read(tmp_path, "\n".join(lines))
    assert [run.run_id for run in runs] == ["first", "second"]
    assert f"line {line + 1}:" in problem


def test_a_bad_item_of_a_list_is_reported_by_its_number(tmp_path):
    runs, [problem] = read(tmp_path, json.dumps([CHATS[0], 7, CHATS[1]]))
    assert len(runs) == 2
    assert "item 2" in problem


def test_without_a_handler_the_first_problem_raises(tmp_path):
    with pytest.raises(TracejuryError, match=r"absent\.json: No such file"):
        list(read_runs(tmp_path / "absent.json"))


def test_a_value_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_documents, "LARGEST_DOCUMENT", 100)
    for content in (json.dumps(CHATS), json.dumps(CHATS, indent=1)):
        assert "over the limit" in read(tmp_path, content)[1][0]


def test_files_given_together_are_read_together_and_in_order(tmp_path):
    late, early = refund_trace(), refund_trace(trace_id="cd" * 16, start_ns=10**18)
    paths = [
        write(tmp_path / "a.json", otlp_json(late.spans[2:]), indent=1),
        write(tmp_path / "b.jsonl", CHATS[0]),
        write(tmp_path / "c.jsonl", otlp_json(early.spans), otlp_json(late.spans[:2])),
    ]
    runs = list(read_runs(*paths))
    assert [run.run_id for run in runs] == [late.trace_id, "first", early.trace_id]
    assert runs[0] == rebuild(late.spans)[0]


def test_a_chat_gives_its_calls_case_and_tools_but_no_made_up_figures():
    tools = [{"type": "function", "function": {"name": "issue_refund", "parameters": {}}}]
    [run] = read_runs(refund_chat(id=7, case={"expected_output": 50}, tools=tools))
    assert (run.run_id, run.case.expected_output, run.tools[0].name) == ("7", "50", "issue_refund")
    assert (run.goal, run.complete) == ("Please refund order 1234.", True)
    assert [call[:2] for call in tool_calls(run)] == [("issue_refund", {"order_id": "1234"})]
    assert (run.usage.input_tokens, run.usage.cost_usd) == (None, None)
    assert run.made_up_times
    assert {step.start_ns for step in run.steps} == {None}


def test_two_equal_chats_are_two_runs_with_lasting_ids():
    ids = [run.run_id for run in read_runs([refund_chat(), refund_chat()])]
    assert len(set(ids)) == 2
    assert ids == [run.run_id for run in read_runs([refund_chat(), refund_chat()])]


def test_results_find_their_calls_when_ids_are_reused_absent_or_out_of_order():
    chat = [
        user("Go"),
        assistant(None, ("a", {}, "x"), ("b", {}, "y")),
        *(result("from b", "y"), result("from a", "x")),
        assistant(None, ("c", {}, "x"), ("d", {}, "x")),
        *(result("from c", "x"), result("from d", "x")),
        assistant(None, ("e", {}), ("f", {})),
        *(result("from e"), result("from f")),
    ]
    [run] = read_runs(chat)
    assert [(name, said) for name, _, said, _ in tool_calls(run)] == [
        (name, f"from {name}") for name in "abcdef"
    ]


def test_a_call_without_a_result_is_a_gap_and_a_result_without_a_call_is_kept():
    [run] = read_runs([user("Go"), result("stray", "z"), assistant(None, ("pay", {}, "c"))])
    assert [(name, said) for name, _, said, _ in tool_calls(run)] == [
        ("unknown", "stray"),
        ("pay", None),
    ]
    assert run.gaps == ["the call to pay has no result"]


def test_long_numbers_keep_their_digits_and_half_an_emoji_does_no_harm(tmp_path):
    chat = [user("cut \ud83d"), assistant(None, ("pay", {"account": 10**24 + 1})), result("ok")]
    [run], problems = read(tmp_path, json.dumps(chat))
    assert (run.goal, problems) == ("cut \ufffd", [])
    assert str(10**24 + 1) in run.model_dump_json()


anything = st.recursive(
    st.none()
    | st.integers()
    | st.text(max_size=4)
    | st.sampled_from(["user", "tool", "assistant"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["messages", "role", "content", "tool_calls", "function", "case", "resourceSpans"]
            ),
            inner,
        )
    ),
)


@given(st.lists(anything, max_size=2) | st.dictionaries(st.just("messages"), anything))
def test_any_json_gives_runs_or_a_message(value):
    problems = []
    runs = list(read_runs(value, on_error=problems.append))
    assert runs or problems


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("case.yaml", "\ufeffreferences:\r\n  - 2026-01-31\r\n"),
        ("case.JSON", '\ufeff{\n\t"references": ["2026-01-31"]}'),
    ],
)
def test_a_case_may_be_yaml_or_json(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_case(tmp_path / name).references == ["2026-01-31"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "must be an object"), ("a: [", "line 1"), ("a: 1\na: 2", "line 2: 'a' is set twice")],
)
def test_a_bad_case_names_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "case.yaml").write_text(content)
    with pytest.raises(TracejuryError, match=f"case.yaml.*{cause}"):
        read_case(tmp_path / "case.yaml")
