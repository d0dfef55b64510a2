"""The manual's examples run, and its links lead somewhere."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.collector import ServedCollector

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON_BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```python\n((?s:.*?))```")
OUTPUT_BLOCK = re.compile(r"print\(.*\n```\n\n```text\n((?s:.*?))```")


def script_of(page):
    blocks = PYTHON_BLOCK.findall(page.read_text(encoding="utf-8"))
    return "\n".join(code for not_run, code in blocks if not not_run)


@pytest.mark.docs
@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda p: p.name)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, model, monkeypatch):
    model.script = lambda request: "Hello."
    (tmp_path / "page.py").write_text(script_of(page), encoding="utf-8")
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed_port.getsockname()[1]}"
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
        done = subprocess.run(
            [sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    for shown in OUTPUT_BLOCK.findall(page.read_text(encoding="utf-8")):
        assert shown in done.stdout


def test_the_example_agent_reaches_a_collector_and_is_scored(tmp_path, monkeypatch):
    with ServedCollector(tmp_path / "store.duckdb") as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.http_url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        subprocess.run([sys.executable, "-c", script_of(ROOT / "README.md")], check=True)
        collector.stop()
        assert collector.sql("SELECT verdict, tool_calls FROM runs") == [
            {"verdict": "pass", "tool_calls": 1}
        ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
