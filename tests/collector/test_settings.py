"""The settings of `tracejury serve`: its file, then the environment, then the flags."""

import json
import re
from datetime import timedelta

import pytest
import yaml

from tests.support.collector import FREE_PORTS, agent_run, deliver, eventually
from tests.support.command import tracejury
from tests.support.otlp_sink import OtlpSink
from tests.support.watching import blocks, failing_run, scrape, table
from tracejury.collector._settings import Settings, gather_settings
from tracejury.evaluator._options import make_plan
from tracejury.trajectory import TracejuryError

DAY = 86_400
SECRET = "hunter2hunter2"
YAML = "collector:\n  http_port: 9\n  retention: 30d\n  mask: secrets\nthresholds:\n  pass: 85\n"


@pytest.fixture
def file(tmp_path):
    def file(text, name="tracejury.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return file


def settings_of(config=None, **flags):
    return Settings.of(gather_settings(config, flags))


def fault_of(config=None, **flags):
    with pytest.raises(TracejuryError) as caught:
        settings_of(config, **flags)
    return str(caught.value)


def test_a_variable_wins_over_the_file_and_a_flag_over_both(file, monkeypatch):
    config = file(
        "collector: {workers: 1, retention: 1d, idle_timeout: 1, score: true, mask: secrets}"
    )
    monkeypatch.setenv("TRACEJURY_RETENTION", "2d")
    monkeypatch.setenv("TRACEJURY_IDLE_TIMEOUT", "2")
    monkeypatch.setenv("TRACEJURY_WORKERS", " ")
    monkeypatch.setenv("TRACEJURY_MASK", "off")

    found = settings_of(config, idle_timeout="3", score=False, workers=None)

    assert (found.workers, found.retention, found.idle_timeout) == (1, 2 * DAY, 3)
    assert (found.score, found.mask, found.http_port) == (False, set(), 4318)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.yaml", YAML),
        ("notepad.yml", "\ufeff" + YAML.replace("\n", "\r\n")),
        ("upper.YAML", YAML.upper()),
        ("camel.yaml", YAML.replace("http_port", "httpPort").replace("collector", "Collector")),
        ("dashes", YAML.replace("http_port: 9", "http-port: '9'") + "\n# The end\n"),
        ("plain.json", json.dumps(yaml.safe_load(YAML))),
        ("notepad.JSON", "\ufeff" + json.dumps(yaml.safe_load(YAML), indent="\t") + "\r\n"),
    ],
    ids=lambda value: value if "collector" not in value.lower() else "",
)
def test_the_file_is_read_however_it_was_saved(file, name, text):
    config = file(text, name)
    assert settings_of(config) == Settings.of(
        {"http_port": 9, "retention": "30d", "mask": "secrets"}
    )
    assert make_plan(config=config).thresholds.pass_from["score"] == 85


@pytest.mark.parametrize(
    "text", ["", "# Nothing yet\n", "collector:\n", "collector:\n  host: ''\n"]
)
def test_what_is_left_empty_keeps_its_default(file, text):
    assert settings_of(file(text)) == Settings()


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("retention", "30 Days", 30 * DAY),
        ("retention", "1.5h", 5_400),
        ("retention", "90min", 5_400),
        ("retention", "1y", 365 * DAY),
        ("retention", "Off", None),
        ("idle_timeout", "0.5", 0.5),
        ("idle_timeout", "2m", 120),
        ("memory", "4 gb", 4 * 10**9),
        ("memory", "4Gi", 4 * 2**30),
        ("score", "No", False),
        ("mask", "Secrets, PERSONAL", {"secrets", "personal"}),
        ("mask", "false", set()),
        ("forward", "Scores", "scores"),
        ("token", "007", "007"),
        ("token", "12345", "12345"),
        ("send_token", "old, new", ("old", "new")),
        (
            "forward_headers",
            "Authorization=Bearer%20a=,b=c",
            {"Authorization": "Bearer a=", "b": "c"},
        ),
    ],
)
def test_a_value_means_the_same_in_the_file_and_in_a_variable(file, monkeypatch, key, typed, meant):
    assert getattr(settings_of(file(f"collector:\n  {key}: {typed}\n")), key) == meant
    monkeypatch.setenv(f"TRACEJURY_{key.upper()}", typed)
    assert getattr(settings_of(), key) == meant


def test_python_can_give_times_as_they_are():
    found = Settings.of({"retention": timedelta(days=2), "score_timeout": timedelta(minutes=1)})
    assert (found.retention, found.score_timeout) == (2 * DAY, 60)


def test_paths_in_the_file_start_from_its_folder(file, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    found = settings_of(
        file("collector: {db: data/a.duckdb, tls_cert: /etc/c.pem, tls_key: ~/k.pem}")
    )
    assert found.db == tmp_path / "data/a.duckdb"
    assert (str(found.tls_cert), str(found.tls_key)) == ("/etc/c.pem", "/home/ada/k.pem")


@pytest.mark.parametrize(
    ("key", "typed", "told"),
    [
        ("retention", "30", "with its unit"),
        ("retention", "0d", "with its unit"),
        ("retention", "6M", "minutes or months"),
        ("retention", "6 m", "minutes or months"),
        ("idle_timeout", "soon", "such as 90s"),
        ("idle_timeout", "true", "such as 90s"),
        ("idle_timeout", "-1", "greater than 0"),
        ("db", "~no-such-user/a", "home folder"),
        ("memory", "512MB", "at least 2GB"),
        ("workers", "true", "number|integer"),
        ("http_port", "99999", "65535"),
        ("mask", "secret", "secrets, personal"),
        ("forward_protocol", "http", "'http/protobuf' or 'grpc'"),
    ],
)
def test_a_wrong_value_is_told_with_its_place(file, monkeypatch, key, typed, told):
    config, variable = file(f"collector:\n  {key}: {typed}\n"), f"TRACEJURY_{key.upper()}"
    faults = {f"{config}: collector: {key}: ": fault_of(config)}
    faults[f"--{key.replace('_', '-')}: "] = fault_of(**{key: typed})
    monkeypatch.setenv(variable, typed)
    faults[f"{variable}: "] = fault_of()

    for place, fault in faults.items():
        assert fault.startswith(place)
        assert re.search(told, fault)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("retention: 30d", "retention belongs under the key collector"),
        ("collector: {retension: 3d}", "'retension' is not a key: did you mean retention?"),
        ("collector: {workers: 1, Workers: 2}", "workers is set twice"),
        ("collector: 3", "collector must be an object"),
        ("collector:\n\thost: a", "line 2"),
        (YAML.encode("utf-16"), "not UTF-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "UTF-16",
)
def test_a_wrong_file_is_named(file, text, told):
    config = file(text)
    assert fault_of(config).startswith(f"{config}: ")
    assert told in fault_of(config)


@pytest.mark.parametrize("typed", [f"#{SECRET}", f"&{SECRET}", "''", "1.50"])
def test_a_token_that_yaml_would_lose_or_change_is_refused(file, typed):
    assert re.search("read_token.*in quotes", fault_of(file(f"collector:\n  read_token: {typed}")))


@pytest.mark.parametrize(
    "text",
    [
        f"token: {SECRET}",
        f"{{token:{SECRET}}}",
        f"collector: {{token:{SECRET}}}",
        f"collector:\n  token={SECRET}",
        f"collector:\n  token: *{SECRET}",
        f"collector:\n  token: !{SECRET}",
        f"collector:\n  token: é{SECRET}",
        f"collector:\n  token: '{SECRET}",
        f"collector:\n  send_token: {{{SECRET}: x}}",
        f"collector:\n  forward_headers: Bearer {SECRET}",
        f"collector:\n  forward_headers: {{Authorization Bearer {SECRET}}}",
        f"collector:\n  webhook: [https://example.com/{SECRET}]",
    ],
)
def test_no_fault_repeats_a_secret(file, text):
    assert SECRET not in fault_of(file(text))


def test_printed_settings_hold_no_secret():
    keys = ("token", "send_token", "read_token", "forward_to", "webhook")
    given = dict.fromkeys(keys, SECRET)
    given |= {"forward_headers": {"a": SECRET}, "webhook_headers": f"a={SECRET}"}
    assert SECRET not in repr(Settings.of(given))


def test_the_command_tells_a_fault_in_one_line(file, db, monkeypatch):
    config = file("collector:\n  retention: 30\n")
    done = tracejury("serve", "--db", db, *FREE_PORTS, "--config", config)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr == f"tracejury: {fault_of(config)}\n"

    monkeypatch.setenv("TRACEJURY_WEBHOOK_HEADERS", SECRET)
    done = tracejury("serve", "--db", db, *FREE_PORTS)
    assert (done.returncode, done.stderr) == (3, f"tracejury: {fault_of()}\n")
    assert SECRET not in done.stderr
    assert not db.exists()


def test_the_manual_lists_every_key_with_its_default():
    rows = table("operations.md", "Settings")
    defaults = {
        key: shown.strip("`") for keys, shown, _ in rows for key in re.findall(r"`(\w+)`", keys)
    }
    assert list(defaults) == list(Settings.model_fields)
    # `serve` gives these three their defaults.
    for key in ("db", "workers", "score_timeout"):
        del defaults[key]
    assert Settings.of({key: shown for key, shown in defaults.items() if shown}) == Settings()


def test_the_manuals_file_is_read(file):
    [text] = blocks("operations.md", "yaml")
    assert settings_of(file(text)).retention == 30 * DAY
    assert make_plan(config=file(text)).thresholds.pass_from["score"] == 85


def test_the_pipelines_file_masks_forwards_and_posts(file, start):
    [text] = blocks("pipeline.md", "yaml")
    spans = agent_run()
    spans[0].attributes["customer"] = "ada@example.com"
    with OtlpSink() as sink:
        config = file(re.sub(r"https://[\w.]+", sink.endpoints["http/protobuf"], text))
        collector = start(config=config, **gather_settings(config, {}))
        deliver(collector, spans, failing_run(2))
        eventually(lambda: len(sink.spans) == 6)

        assert "[secret:EMAIL:" in str(sink.spans[0])
        # The sink has no such path, so the post waits.
        assert scrape(collector).of("outbox_queued", outlet="webhook") == 1


def test_a_mistyped_variable_is_pointed_out(monkeypatch, caplog):
    for name in ("RETENSION", "LLM", "MASK_KEY", "SCORER", "SERVICE_HOST", "WORKERS"):
        monkeypatch.setenv(f"TRACEJURY_{name}", "3")

    assert gather_settings(None, {}) == {"workers": "3"}
    assert caplog.messages == [
        "'TRACEJURY_RETENSION' is no setting: did you mean TRACEJURY_RETENTION?"
    ]
