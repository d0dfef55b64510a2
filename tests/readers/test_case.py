import pytest

from tracejury.readers import read_case
from tracejury.trajectory import TracejuryError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "case.yaml").write_text(text, encoding="utf-8")
        return read_case(tmp_path / "case.yaml")

    return read


@pytest.mark.parametrize("typed", ["no", "007", "12:30", "2026-01-31", "1e3", "42", "true", "1.5"])
def test_an_expected_output_stays_as_it_was_typed(read, typed):
    assert read(f"Expected Output: {typed}\nreferences:\n").expected_output == typed


def test_anchors_and_recorded_calls_are_read(read):
    case = read(
        "expected_tool_calls:\n"
        "- &pay {tool_name: pay, arguments: {to: Ana}, status: success, result: null}\n"
        "- {<<: *pay, tool_name: notify}\n"
    )
    assert [(call.tool_name, call.arguments) for call in case.expected_tool_calls] == [
        ("pay", {"to": "Ana"}),
        ("notify", {"to": "Ana"}),
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("expected_ouput: 7", "'expected_ouput' is not a key: did you mean expected_output?"),
        ("tsak: Go", "did you mean task?"),
        ("reference: [a]", "did you mean references?"),
        ("expected_tool_calls: [{tool_name: a, args: {}}]", "expected_tool_calls.0: 'args' is not"),
        ("max_steps: 1\nMax-Steps: 2", "max_steps is set twice"),
        ("max_steps: -1", "max_steps: Input should be greater"),
        ("tool_call_matching: loose", "'exact', 'subset' or 'ordered'"),
        (BOMB, "over 1,000,000 values"),
        ("a: &a [*a]", "nested too deeply"),
    ],
    ids=range(9),
)
def test_a_slip_is_pointed_out(read, text, said):
    with pytest.raises(TracejuryError, match=r"case\.yaml") as raised:
        read(text)
    assert said in str(raised.value)


def test_a_key_of_the_users_own_is_kept(read):
    assert read("task: Go\ntask_id: 7\nowner: Ana").model_extra == {"task_id": 7, "owner": "Ana"}
