import re
from pathlib import Path

from tracejury.workflows._coding._session import session_reports
from tracejury.writers._session import session_text

ROOT = Path(__file__).parents[2]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_example_prints_what_the_manual_shows(job):
    rules = ROOT / "examples/coding/rules.yaml"
    [report] = session_reports(job(rules.with_name("session.jsonl"), rules={"rules": [str(rules)]}))

    assert session_text(report).plain.startswith(block("coding-agents.md", "text"))
    assert block("screens.md", "yaml") == rules.read_text()


def test_the_manuals_event_is_read(job, tmp_path):
    (tmp_path / "events").write_text(block("coding-agents.md", "json"))
    [report] = session_reports(job(tmp_path / "events"))
    assert [(it.target, it.failed) for it in report.session.intents[0].actions] == [
        ("pytest -q", True)
    ]
