"""The files of deploy/, as far as they can be checked without Prometheus, Docker or systemd."""

import re
import runpy
import sys

import pytest

from tests.support.collector import ServedCollector, deliver
from tests.support.otlp_sink import OtlpSink
from tests.support.watching import (
    DEPLOY,
    ROOT,
    Samples,
    alerts,
    failing_run,
    get,
    table,
    targets,
    variables,
)
from tracejury.collector import connect
from tracejury.collector._settings import Settings, gather_settings
from tracejury.evaluator._options import make_plan

FROM_PROMETHEUS = {"job", "instance"}
METRIC = r"\b(?:tracejury|process)_\w+"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """With the example's file. A variable wins over it, and a flag over both."""
    db = tmp_path_factory.mktemp("deploy") / "store.duckdb"
    with OtlpSink() as sink:
        variables = {
            "TRACEJURY_CONFIG": str(DEPLOY / "tracejury.yaml"),
            "TRACEJURY_DB": str(db.with_name("not-this.duckdb")),
            "TRACEJURY_HOST": "127.0.0.1",
            "TRACEJURY_WORKERS": "0",
            "TRACEJURY_FORWARD": "spans",
            "TRACEJURY_FORWARD_TO": sink.endpoints["http/protobuf"],
        }
        with ServedCollector(db, env=variables) as collector:
            spans = failing_run()
            spans[0].attributes["note"] = "key AKIA" + "Q7WX3MZP5RT2LK4B"
            deliver(collector, spans)
            collector.samples = Samples(get(collector, "/metrics").text)
            yield collector


def test_the_example_file_is_read():
    config = DEPLOY / "tracejury.yaml"
    settings = Settings.of(gather_settings(config, {}))
    assert (settings.retention, settings.mask) == (30 * 86_400, {"secrets"})
    assert make_plan(config=config).thresholds.pass_from["score"] == 85
    for name in ("Dockerfile", "tracejury.service"):
        assert str(settings.db.parent) in (DEPLOY / name).read_text()


def test_serve_takes_the_file_then_the_environment_then_the_flags(served):
    with connect(served.db) as store:
        assert (
            "[secret:"
            in next(s for s in store.spans() if "note" in s.attributes).attributes["note"]
        )
        assert store._status().collector.workers == 0
    assert not served.db.with_name("not-this.duckdb").exists()


def test_what_the_dashboard_and_alerts_name_is_served(served):
    uses = [(rule["expr"], rule["annotations"]["summary"]) for rule in alerts()]
    uses += [(each["expr"], each.get("legendFormat", "")) for each in targets()]
    uses += [(series, f"{{{{{label}}}}}") for series, label in variables().values()]
    assert list(variables()) == ["agent", "version", "environment"]

    for query, text in uses:
        labels = set(re.findall(r'(\w+)(?:=~?|!=)"', query))
        labels |= set(re.findall(r"\w+", " ".join(re.findall(r"\bby \((.*?)\)", query))))
        labels |= set(re.findall(r"(?:\{\{|\$labels\.)(\w+)", text))
        names = re.findall(METRIC, query)
        assert names or 'up{job="tracejury"}' in query
        for name in names:
            if name.startswith("process_") and sys.platform != "linux":
                continue
            series = [each.labels for each in served.samples if each.name == name]
            assert series, f"{name} is not served"
            assert labels - FROM_PROMETHEUS <= series[0].keys(), query
            for label, value in re.findall(r'(\w+)="(\w+)"', query):
                assert label in FROM_PROMETHEUS or value in [each[label] for each in series]


def test_the_manual_lists_every_metric_and_alert(served):
    listed = {
        f"tracejury_{name}": set(
            re.findall(r"\w+", labels.replace("Who", "agent version environment"))
        )
        for names, labels, _ in table("operations.md", "Metrics")
        for name in re.findall(r"\w+", names)
    }
    assert listed == {
        re.sub("_(bucket|count|sum)$", "", each.name): each.labels.keys() - {"le"}
        for each in served.samples
        if each.name.startswith("tracejury_")
    }
    rows = table("operations.md", "Dashboard and alerts")
    assert [name.strip("`") for name, _ in rows] == [rule["alert"] for rule in alerts()]


def test_the_images_health_check_tells_whether_a_collector_answers(served, tmp_path, monkeypatch):
    def exit_code(db):
        monkeypatch.setenv("TRACEJURY_DB", str(db))
        with pytest.raises(SystemExit) as stopped:
            runpy.run_path(DEPLOY / "healthcheck.py", run_name="__main__")
        return stopped.value.code

    assert exit_code(served.db) == 0
    assert "no collector answers" in exit_code(tmp_path / "other.duckdb")


def test_the_image_copies_what_the_package_is_built_from_and_nothing_else():
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    copies = [line.split()[1:-1] for line in lines if re.match("COPY [^-]", line)]
    copied = {source for sources in copies for source in sources}
    let_in = re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)

    assert copied == set(let_in)
    assert all((ROOT / source).exists() for source in copied)
    assert {path.parent.name for path in ROOT.glob("*/tracejury/")} <= copied
