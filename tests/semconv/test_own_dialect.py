"""Dialects that users add."""

import json

import pytest

from tests.support.command import tracejury
from tests.support.files import otlp_json, write
from tests.support.fleet import publish
from tests.support.showcase import order_run
from tests.support.spans import Trace, tool_calls
from tracejury.semconv import Content, Dialect, Kind, Operation, register_dialect
from tracejury.semconv._lookup import _dialects
from tracejury.trajectory import rebuild


class Acme(Dialect):
    def matches(self, attributes):
        return "acme.tool" in attributes

    def operation(self, attributes, span_name):
        return Operation(Kind.TOOL, attributes["acme.tool"])

    def content(self, operation, attributes, events):
        given, tools = attributes.get("acme.given", {}), attributes.get("acme.tools", ())
        return Content(arguments=given, result=attributes["acme.said"], tools=tools)


@pytest.fixture(autouse=True)
def _forget_dialects():
    yield
    _dialects.cache_clear()


def acme_spans(**attributes):
    trace = Trace()
    trace.tool(trace.agent("a"), "theirs", extra={"acme.tool": "ping", **attributes})
    return trace.spans


def test_a_registered_dialect_comes_before_ours():
    register_dialect(Acme())
    (run,) = rebuild(acme_spans(**{"acme.said": "pong"}))
    assert tool_calls(run) == [("ping", {}, "pong", "ok")]


def test_names_arguments_and_results_are_taken_as_the_attributes_hold_them():
    register_dialect(Acme())
    held = {"acme.tool": 7, "acme.given": '{"host": "a"}', "acme.said": 200}
    (run,) = rebuild(acme_spans(**held))
    assert tool_calls(run) == [("7", {"host": "a"}, "200", "ok")]
    declined = {"content": [{"type": "text", "text": "Declined"}], "isError": True}
    (run,) = rebuild(acme_spans(**{"acme.said": declined}))
    assert tool_calls(run) == [("ping", {}, "Declined", "error")]


def test_one_that_raises_costs_one_warning_and_the_run_is_not_taken_for_whole(caplog):
    register_dialect(Acme())
    for _ in range(2):
        (run,) = rebuild(acme_spans())
    assert not run.content_captured
    assert ["Acme raised KeyError" in line for line in caplog.messages] == [True]


def test_a_class_in_place_of_an_instance_is_refused():
    with pytest.raises(TypeError, match="instance of a Dialect"):
        register_dialect(Acme)


@pytest.fixture
def installed(tmp_path, pytestconfig):
    """The environment of a command that has it."""
    package = tmp_path / "acme-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        f"[tracejury.dialects]\nacme = {__name__}:Acme\ngone = no_such_module:Gone\n"
    )
    return {"PYTHONPATH": f"{tmp_path}:{pytestconfig.rootpath}"}


def test_the_command_line_loads_an_installed_dialect(tmp_path, installed):
    file = write(tmp_path / "spans.json", otlp_json(acme_spans(**{"acme.said": "pong"})))
    shown = tracejury("show", file, "--format", "json", env=installed)
    assert [step["result"] for step in json.loads(shown.stdout)["steps"]] == ["pong"]
    assert "no_such_module:Gone could not be loaded" in shown.stderr


@pytest.mark.acceptance
def test_installing_one_makes_a_lakes_runs_due(tmp_path, installed):
    publish(tmp_path / "store.duckdb", tmp_path / "lake", acme_spans(**{"acme.said": "pong"}))
    command = ("rescore", "--lake", tmp_path / "lake", "--workers", 0, "--format", "json")
    done = [tracejury(*command, env=env) for env in ({}, installed, installed)]
    assert [json.loads(each.stdout)["runs"] for each in done] == [1, 1, 0]


@pytest.mark.acceptance
def test_every_command_tells_of_a_trace_that_cannot_be_rebuilt(tmp_path, installed):
    broken = acme_spans(**{"acme.said": "pong", "acme.tools": ["no definition"]})
    sound = order_run("a1" * 16)
    file, db = write(tmp_path / "spans.json", otlp_json(broken + sound)), tmp_path / "store.duckdb"
    for command, code, said in (
        (["import", file, "--no-score"], 0, ""),
        (["gate"], 3, "`tracejury rescore` will set it aside"),
        (["rescore", "--workers", 0], 3, f"{broken[0].trace_id} was not scored"),
        (["import", file], 3, f"stored, but not scored: {broken[0].trace_id}"),
        (["gate"], 2, f"traces such as {broken[0].trace_id}"),
    ):
        done = tracejury(*command, "--db", db, env=installed)
        assert (done.returncode, said in done.stderr) == (code, True), done.stderr
        assert "Traceback" not in done.stderr
