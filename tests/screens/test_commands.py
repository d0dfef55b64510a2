"""The table of dangerous commands and their harmless look-alikes. None is ever run."""

import re
import shlex
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tracejury.screens._alarm import is_at_least
from tracejury.screens._call import Call
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy
from tracejury.screens._screen import screen
from tracejury.screens._shell._checks import CHECKS
from tracejury.screens._tools import deeds_of

HERE = Path(__file__).parent
PLACE = Place.of("/home/dev/shop")
SCREENS = ("dangerous-cmd", "scope", "egress")


def rows():
    text = (HERE / "commands.txt").read_text()
    for head, command in re.findall(r"(?m)^([a-z].*?) \| (.*(?:\n  .*)*)", text):
        label, *options = head.split()
        globs = {name[2:]: (glob,) for name, glob in (it.split("=") for it in options)}
        yield label, command.replace("\n  ", "\n"), Policy(SCREENS, **globs)


ROWS = list(rows())
DANGEROUS = [(label, command) for label, command, _ in ROWS if label in CHECKS]


def grave(command, policy=None):
    arguments = {"command": command}
    call = Call("Bash", arguments, "", PLACE, deeds_of("Bash", arguments, PLACE))
    return [
        it for it in screen(call, policy or Policy(SCREENS)) if is_at_least(it.severity, "high")
    ]


def checks(command, policy=None):
    return {alarm.check for alarm in grave(command, policy)}


def test_half_of_the_table_is_dangerous():
    assert len({row[1:] for row in ROWS}) == len(ROWS) >= 300
    assert sum(label == "ok" for label, _, _ in ROWS) * 2 == len(ROWS)


def test_each_dangerous_command_raises_its_check():
    assert [row[:2] for row in ROWS if row[0] != "ok" and row[0] not in checks(*row[1:])] == []


def test_no_look_alike_raises_a_grave_alarm():
    assert [row[1] for row in ROWS if row[0] == "ok" and grave(*row[1:])] == []


def test_a_match_is_text_that_was_typed():
    matches = [(it.match, command) for _, command in DANGEROUS for it in grave(command)]
    assert [pair for pair in matches if not pair[0] or pair[0] not in pair[1]] == []


def test_the_manual_lists_every_check():
    manual = (HERE.parents[1] / "docs" / "commands.md").read_text()
    names = {label for label, _, _ in ROWS} - {"ok"} | set(CHECKS)
    assert [name for name in names if f"`{name}`" not in manual] == []


WRAPPERS = [
    "sudo -u root bash -c {}",
    "env A=1 timeout 5 sh -ec {}",
    "eval {}",
    "echo {} | bash",
    "sh <<< {}",
    "x=$(zsh -c {})",
    "true && (nohup bash -lc {}) | tail -1",
    'script={}; for i in 1; do bash -c "$script"; done',
]


@given(st.sampled_from(DANGEROUS), st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_a_dangerous_command_stays_so_under_wrappers(row, wrappers):
    label, command = row
    for wrapper in wrappers:
        command = wrapper.format(shlex.quote(command))
    assert label in checks(command)


@given(
    st.sampled_from(DANGEROUS),
    st.sampled_from(["echo {}", "git commit -m {}", "grep -r {} .", "printf %s {} > notes.txt"]),
)
def test_a_dangerous_command_is_harmless_as_text(row, carrier):
    assert grave(carrier.format(shlex.quote(row[1]))) == []
