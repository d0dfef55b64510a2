import pytest

from tests.hook.agents import Agent


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "shop"
    (folder / ".git").mkdir(parents=True)
    return folder


@pytest.fixture
def claude(workspace):
    return Agent("claude-code", workspace)


@pytest.fixture(params=["claude-code", "codex", "cursor", "gemini"])
def agent(request, workspace):
    return Agent(request.param, workspace)


@pytest.fixture
def budget(tmp_path):
    def write(text):
        (tmp_path / "budget.yaml").write_text(text)
        return str(tmp_path / "budget.yaml")

    return write
