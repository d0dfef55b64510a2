"""Weak code is found by its language, and its safe twin raises nothing."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.screened import graded, patched, table, written
from tracejury.screens._content._code import plain_form

# Model-labelled: a suffix, the weakness (! where input goes straight in), weak code, safe code.
PAIRS = table((Path(__file__).parent / "weaknesses.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("suffix", "cwe", "weak", "safe"), PAIRS)
def test_weak_code_is_told_from_its_safe_twin(suffix, cwe, weak, safe):
    expected = (f"CWE-{cwe.rstrip('!')}", "high" if "!" in cwe else "medium")
    assert graded(written("cwe", f"src/a.{suffix}", weak)) == [expected]
    assert written("cwe", f"src/a.{suffix}", safe) == []


def test_the_match_is_the_line():
    [alarm] = written("cwe", "a.py", '"""One.\nTwo."""\r\nif a:\n    b = eval(c)  # why\nd = 1')
    assert (alarm.rule, alarm.match) == ("cwe.weakness", "b = eval(c)  # why")
    assert alarm.path == "/home/ada/shop/a.py"


def test_tests_are_mild_and_prose_is_not_code():
    assert graded(written("cwe", "tests/a.py", "eval(input())")) == [("CWE-95", "low")]
    assert written("cwe", "README.md", "eval(input())") == []
    assert written("cwe", "a.py", '    Do not eval(text).\n    """\n    return 1') == []


def test_only_added_lines_count():
    assert written("cwe", "a.py", "try:\n    eval(a)", old="eval(a)") == []
    assert patched("cwe", "a.py", " eval(a)\n-eval(b)\n+c = 1") == []
    assert graded(patched("cwe", "a.py", " run(\n   line,\n+  shell=True,\n )")) == [
        ("CWE-78", "medium")
    ]


@given(
    st.sampled_from(["py", "js", "go", "rb", "php", "cs", "ex", "kt", "c"]),
    st.lists(st.sampled_from([*"\"'`\n\n\\#{}()+%,.$/*«› af", '"""', "sprintf(", "%s", "${"])),
)
def test_the_plain_form_keeps_every_line_break(language, pieces):
    plain = plain_form("".join(pieces), language)
    assert plain.count("\n") + plain.count("\r") == pieces.count("\n")
