"""The files of deploy/, in the programs that read them: `make test-deploy`."""

import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.collector import ServedCollector, agent_run, eventually, send
from tests.support.otlp_sink import OtlpSink
from tests.support.watching import DEPLOY, alerts, failing_run, get, halted_run, targets, variables

pytestmark = pytest.mark.deploy

PROMETHEUS = os.environ.get("PROMETHEUS", "prometheus")
PROMTOOL = os.environ.get("PROMTOOL", "promtool")
RULES = DEPLOY / "prometheus/alerts.yaml"
HOSTILE = 'a"} 1\n\0\r\x1b\\ 客服'

UP = 'up{job="tracejury"}'
STARTED = 'process_start_time_seconds{job="tracejury"}'
WAIT = "tracejury_longest_wait_seconds"
REFUSED = 'tracejury_refused_requests_total{cause="busy"}'
DROPPED = 'tracejury_outbox_dropped_total{outlet="forward"}'
PASSED, FAILED = (f'tracejury_runs_total{{agent="a",verdict="{v}"}}' for v in ("pass", "fail"))
HALTS = 'tracejury_halts_total{agent="a"}'
CRITICAL, HIGH = (f'tracejury_findings_total{{severity="{s}"}}' for s in ("critical", "high"))
OF_A_HALT = 'tracejury_findings_total{severity="critical",rule="governance.halted"}'
JUST_ROSE, LONG_AGO, JUST_BEGAN = "0x55 1x4", "0x5 1x54", "_x56 1x4"
RESTARTED, MISSED_A_SCRAPE = "3x55 0x4", "1x44 stale 1x14"

# For each alert, series under which it fires and series under which it does not. They have a value
# for each minute of an hour, at whose end the alerts are read.
CASES = {
    "TracejuryDown": ([{UP: "1x55 0x4"}, {UP: "1x50 stale"}], [{UP: "1x59 0"}]),
    "TracejuryNotReady": ([{"tracejury_ready": "1x55 0x4"}], [{"tracejury_ready": "1x59 0"}]),
    "TracejuryRestarting": ([{STARTED: "1x56 2 3 4 4"}], [{STARTED: "1x56 2x3"}]),
    "TracejuryScoringBacklog": (
        [{WAIT: "0+60x60", "tracejury_scoring": "1x60"}],
        [
            {WAIT: "0+60x60", "tracejury_scoring": "0x60"},
            {WAIT: "20x60", "tracejury_scoring": "1x60"},
        ],
    ),
    "TracejuryRefusingRequests": ([{REFUSED: "0+1x60"}], [{REFUSED: JUST_ROSE}]),
    "TracejuryWorkersLost": (
        [{"tracejury_workers_lost_total": JUST_ROSE}],
        [{"tracejury_workers_lost_total": each} for each in (LONG_AGO, RESTARTED)],
    ),
    "TracejuryOutboxDropping": ([{DROPPED: JUST_ROSE}], [{DROPPED: LONG_AGO}]),
    "TracejuryJudgingSpend": (
        [{"tracejury_judging_usd_total": "0+0.1x60"}],
        [{"tracejury_judging_usd_total": "100+0.05x60"}],
    ),
    "AgentFailureRate": (
        [{PASSED: "0+3x60", FAILED: "0+1x60"}],
        [{PASSED: "0+9x60", FAILED: "0+1x60"}, {PASSED: "0x60", FAILED: "0x40 1x19"}],
    ),
    "AgentHalted": (
        [{HALTS: JUST_ROSE}, {HALTS: JUST_BEGAN}],
        [{HALTS: each} for each in (LONG_AGO, RESTARTED, MISSED_A_SCRAPE, "_x56 0x4")],
    ),
    "AgentCriticalFinding": (
        [{CRITICAL: "1x55 2x4"}, {CRITICAL: JUST_BEGAN}],
        [
            {CRITICAL: "_x6 1x54"},
            {CRITICAL: MISSED_A_SCRAPE},
            {HIGH: JUST_BEGAN},
            {OF_A_HALT: "_x50 1+1x9"},
        ],
    ),
    "AgentSpend": (
        [{'tracejury_cost_usd_total{agent="a"}': "0+0.5x60"}],
        [{f'tracejury_cost_usd_total{{agent="{name}"}}': "100+0.3x60" for name in "ab"}],
    ),
}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_promtool_accepts_the_rules_and_each_has_cases():
    assert f"SUCCESS: {len(CASES)} rules" in run(PROMTOOL, "check", "rules", RULES)
    assert [rule["alert"] for rule in alerts()] == list(CASES)


@pytest.mark.parametrize("alert", CASES)
def test_an_alert_fires_when_it_should_and_no_other_does(alert, tmp_path):
    def case(series, firing):
        series = {UP: "1x60"} | series
        check = {
            "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": "60m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing],
        }
        inputs = [{"series": name, "values": values} for name, values in series.items()]
        return {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}

    loud, quiet = CASES[alert]
    tests = [*(case(each, [alert]) for each in loud), *(case(each, []) for each in quiet)]
    file = tmp_path / "tests.yaml"
    file.write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": tests}))
    assert "SUCCESS" in run(PROMTOOL, "test", "rules", file)


@pytest.fixture(scope="module")
def collector(tmp_path_factory):
    db = tmp_path_factory.mktemp("collector") / "store.duckdb"
    tokens = {"TRACEJURY_SEND_TOKEN": "sender", "TRACEJURY_READ_TOKEN": "reader"}
    with OtlpSink() as sink:
        forward = ("--forward", "spans", "--forward-to", sink.endpoints["http/protobuf"])
        with ServedCollector(db, "--workers", 0, *forward, env=tokens) as served:
            numbers = count(step=3)

            def work():
                n = next(numbers)
                spans = failing_run(n) + halted_run(n + 1) + agent_run(n + 2, version=HOSTILE)
                send(served, spans, {"Authorization": "Bearer sender"}).raise_for_status()

            served.work = work
            work()
            eventually(lambda: "critical" in get(served, "/metrics", "reader").text)
            yield served


@pytest.fixture(scope="module")
def prometheus(collector, tmp_path_factory):
    """Asks the API of one that has the shipped files, with another target and a quicker pace."""
    folder = tmp_path_factory.mktemp("prometheus")
    shipped = (DEPLOY / "prometheus/prometheus.yaml").read_text()
    target = collector.http_url.removeprefix("http://")
    config = shipped.replace("127.0.0.1:4318", target).replace("30s", "1s")
    assert yaml.safe_load(config)["scrape_configs"][0]["static_configs"] == [{"targets": [target]}]
    (folder / "prometheus.yaml").write_text(config)
    (folder / "read_token").write_text("reader\n")
    shutil.copy(RULES, folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [
        PROMETHEUS,
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={address}",
        "--log.level=warn",
    ]
    client = httpx.Client(base_url=f"http://{address}/api/v1", trust_env=False, timeout=30)

    def ask(path, **parameters):
        return client.get(path, params=parameters).raise_for_status().json()["data"]

    def has_seen_runs_go_by():
        collector.work()
        time.sleep(0.3)
        with suppress(httpx.HTTPError):
            return ask("query", query="changes(tracejury_halts_total[1m]) >= 2")["result"]

    with client, subprocess.Popen(command) as process:
        try:
            eventually(has_seen_runs_go_by, timeout=60)
            yield ask
        finally:
            process.kill()


def test_promtool_accepts_what_a_collector_serves(collector):
    text = get(collector, "/metrics", "reader").raise_for_status().text
    assert run(PROMTOOL, "check", "metrics", input=text) == ""


def filled(query, **chosen):
    """As Grafana would."""
    values = {"__range": "5m", "__rate_interval": "1m"} | dict.fromkeys(variables(), ".*") | chosen
    return re.sub(r"\$(\w+)", lambda found: values[found[1]], query)


def test_each_query_of_the_dashboard_gives_numbers_and_obeys_the_variables(prometheus):
    for target in targets():
        query = target["expr"]
        result = prometheus("query", query=filled(query))["result"]
        assert any(math.isfinite(float(each["value"][1])) for each in result), query
        for label in re.findall(r"\{\{(\w+)", target.get("legendFormat", "")):
            assert all(label in each["metric"] for each in result), query
        for name in variables() if "$agent" in query else ():
            assert not prometheus("query", query=filled(query, **{name: "none"}))["result"], query


def test_the_dashboards_variables_find_their_values(prometheus):
    found = {
        name: prometheus(f"label/{label}/values", **{"match[]": filled(series)})
        for name, (series, label) in variables().items()
    }
    versions = ["1.0", 'a"} 1 \\x00 \\x1b\\ 客服']
    assert found == {"agent": ["support"], "version": versions, "environment": ["test"]}


def test_real_runs_raise_their_alerts(prometheus):
    def summaries():
        firing = [each for each in prometheus("alerts")["alerts"] if each["state"] == "firing"]
        return sorted(each["annotations"]["summary"] for each in firing)

    eventually(lambda: len(summaries()) >= 2)
    assert summaries() == [
        "The kernel halted a run of support 1.0.",
        "support 1.0 has a critical finding: faithfulness.phantom_action.",
    ]
    rules = [rule for group in prometheus("rules")["groups"] for rule in group["rules"]]
    assert [rule["name"] for rule in rules if rule["health"] != "ok"] == []


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="there is no systemd here")
def test_systemd_accepts_the_unit(tmp_path):
    """It looks for the program, which is elsewhere here."""
    shipped = (DEPLOY / "tracejury.service").read_text()
    unit = tmp_path / "tracejury.service"
    unit.write_text(shipped.replace("/opt/tracejury/bin", str(Path(sys.executable).parent)))
    # A directive that it does not know is only a warning.
    assert unit.name not in run("systemd-analyze", "verify", unit)
