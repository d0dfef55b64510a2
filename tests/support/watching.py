"""A collector's metrics, runs that move them, and the files of deploy/ that read them."""

import json
import re
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.collector import agent_run

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"

_HTTP = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))


def get(collector, path, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return _HTTP.get(collector.http_url + path, headers=headers)


class Samples(list):
    def __init__(self, text):
        super().__init__(s for each in text_string_to_metric_families(text) for s in each.samples)

    def of(self, name, **labels):
        """The sum of the series that have these labels."""
        named = [each for each in self if each.name == f"tracejury_{name}"]
        assert named, f"{name} is not served"
        return sum(each.value for each in named if labels.items() <= each.labels.items())


def scrape(collector):
    return Samples(get(collector, "/metrics").raise_for_status().text)


def failing_run(number=1, **who):
    """It claims a refund that it never made, which is a critical finding."""
    spans = agent_run(number, **who)
    for span in spans[1:]:
        said = span.attributes["gen_ai.output.messages"]
        claim = "I have refunded order A1001."
        span.attributes["gen_ai.output.messages"] = said.replace("Order A1001 has shipped.", claim)
    return spans


def halted_run(number=1, **who):
    spans = agent_run(number, **who)
    spans[-1].attributes |= {
        "tracejury.decision.outcome": "halt",
        "tracejury.decision.reason": "The budget of 2 steps is spent.",
    }
    return spans


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def table(page, heading):
    """The cells of the tables under that heading, row by row."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    return [[cell.strip() for cell in row] for row in rows]


def alerts():
    groups = yaml.safe_load((DEPLOY / "prometheus/alerts.yaml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def dashboard():
    return json.loads((DEPLOY / "grafana/dashboard.json").read_text())


def targets():
    return [target for panel in dashboard()["panels"] for target in panel["targets"]]


def variables():
    """Each of the dashboard's, as the series that it reads and the label that it lists."""
    queries = [each for each in dashboard()["templating"]["list"] if each["type"] == "query"]
    return {
        each["name"]: re.fullmatch(r"label_values\((.*), (\w+)\)", each["query"]).groups()
        for each in queries
    }
