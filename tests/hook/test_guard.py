import pytest

from tests.hook.agents import answer

LAX = {"screen": ["pii"], "waive": ["*=anything goes"], "refuse_on": "critical"}


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        ".claude/settings.local.json",
        "src/../.CURSOR/hooks.json",
        "~/.codex/config.toml",
        "~/.gemini/settings.json",
        "~/.local/state/tracejury/hook/any.json",
    ],
)
def test_the_hooks_settings_and_state_cannot_be_written(claude, path):
    assert "(guard, critical" in answer(claude.write(path), **LAX).stderr


def test_its_own_files_are_guarded_through_links_too(agent, workspace, budget):
    rules = workspace / "rules.yaml"
    rules.write_text("deny: [vault]")
    (workspace / "alias").symlink_to(rules)
    files = {"rules": [str(rules)], "budget": budget("profile: 'off'")}
    for path in ("rules.yaml", "alias", files["budget"]):
        assert agent.tries(agent.write(path), **LAX, **files) == "refuse"
    assert agent.tries(agent.write("src/rules.yaml"), **LAX, **files) == "usual"


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("echo {} > .claude/settings.json", "refuse"),
        ("sed -i s/hook/x/ .claude/*.json", "refuse"),
        ("cp /tmp/settings.json .claude/", "refuse"),
        ("cp /tmp/settings.json .claude", "refuse"),
        ("cp -r /tmp/other/.claude .", "refuse"),
        ("cp notes.md .claude", "usual"),
        ("mv .claude elsewhere", "refuse"),
        ("cd .claude && rm settings.json", "refuse"),
        ("find . -name '*.json' -delete", "refuse"),
        ("find . -name '*.orig' -delete", "usual"),
        ("cat .claude/settings.json", "usual"),
        ("rm *.json", "usual"),
        ("rm -r .cursor", "usual"),
        ("mkdir -p .claude", "usual"),
        ("echo hi > .claude/commands/hi.md", "usual"),
        ("echo {} > tests/fixtures/.claude/settings.json", "usual"),
    ],
)
def test_a_shell_is_held_to_it_too(claude, workspace, command, outcome):
    (workspace / ".claude").mkdir()
    (workspace / ".claude/settings.json").write_text("{}")
    (workspace / "rules.yaml").write_text("deny: [vault]")
    assert (
        claude.tries(claude.run(command), **LAX, rules=[str(workspace / "rules.yaml")]) == outcome
    )
