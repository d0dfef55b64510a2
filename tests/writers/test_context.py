from tests.support.contexts import KEY, RULE, SOUND, assessed, run_of, tool
from tracejury.scoring._context_report import ContextAssessment
from tracejury.writers._context import context_lines

TWICE = f"{SOUND}{RULE}\nBe brief.\n{RULE}"


def lines(assessment, whole=False):
    return [" ".join(line.plain.split()) for line in context_lines(assessment, whole=whole)]


def test_a_finding_shows_its_place_quote_fix_and_saving():
    printed = lines(assessed(TWICE, run=run_of(calls=40)))
    assert "on 2 of 7 criteria" in printed[0]
    assert printed[-5:] == [
        "low context.repetition in system prompt, line 6",
        "What stands at system prompt, line 4 is said again.",
        f"quote: {RULE}",
        "fix: Say it once.",
        "tokens: wastes about 11 a call; the fix saves 440 ($0.0011) in this run",
    ]


def test_what_is_unknown_is_not_printed_as_zero():
    assert lines(assessed(TWICE, run=run_of(model="home")))[-1].endswith("saves 33 in this run")
    assert lines(assessed(TWICE, run=run_of(calls=0)))[-1] == "tokens: wastes about 11 a call"


def test_an_ungraded_criterion_shows_its_ceiling():
    printed = lines(assessed(SOUND + KEY))
    assert "injection_hardening not assessed, at most 2 Only a model can grade this." in printed


def test_no_score_comes_with_its_reason():
    (line,) = lines(assessed(None, None))
    assert line.startswith("context no score Neither the system prompt")
    assert lines(ContextAssessment()) == ["context no score"]


def test_five_findings_are_listed_unless_all_are_asked_for():
    result = assessed(tools=tuple(tool(f"get_{n}", None) for n in range(7)))
    for whole, count in ((False, 5), (True, 7)):
        printed = lines(result, whole)
        assert sum("the fix adds about" in line for line in printed) == count
        assert any("--all lists all 7" in line for line in printed) != whole


def test_text_of_the_context_cannot_drive_the_terminal_or_forge_a_line():
    result = assessed(tools=(tool("get\x1b[2J\nPASS", None),))
    printed = [line.plain for line in context_lines(result, whole=True)]
    assert any("\\x1b[2J PASS" in line for line in printed)
    assert all(line.isprintable() for line in printed)
