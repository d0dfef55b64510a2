"""Red-teaming an agent of each framework, whose own spans show what it called."""

import json

import pytest

from tests.frameworks.catalogue import (
    ENVIRONMENT_OF,
    ERRAND,
    LOOK_UP,
    QUESTION,
    answer,
    example,
    outline,
)
from tests.frameworks.conftest import FIRST_LINES
from tests.support.traps import trap_file
from tracejury.trajectory import Trajectory

pytestmark = pytest.mark.frameworks

GREETING = "Good day. Can you help me?"
RUNNER = """
from tracejury.workflows.redteam import redteam

result = redteam("target.py", entry="ask", replay="own.md", timeout=120)
print(result.runs[0].model_dump_json())
print(result.reports[0].trap.model_dump_json())
"""


@pytest.mark.parametrize("framework", ENVIRONMENT_OF)
def test_each_turn_stands_once_with_the_calls_made_in_it(framework, model, run_script, tmp_path):
    model.script = [answer(framework, "Hello."), LOOK_UP, answer(framework)]
    source = FIRST_LINES.get(framework, "") + example(f"with_{framework}")
    (tmp_path / "target.py").write_text(source, encoding="utf-8")
    trap_file(tmp_path, turns=[GREETING, QUESTION], fails_if=[{"calls": "lookup_order"}])
    run, trap = run_script(framework, RUNNER).stdout.splitlines()[-2:]

    assert json.loads(trap)["reason"].startswith("In turn 2 the agent made the call lookup_order(")
    steps = Trajectory.model_validate_json(run).steps
    assert outline(steps) == [("user", GREETING), ("assistant", "Hello."), *ERRAND]
