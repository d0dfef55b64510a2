"""In this process, so that the slow imports are done once."""

import csv
import io
import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.support.command import COMMAND
from tests.support.jurors import MODEL, ballot, jurors
from tracejury.cli._app import app
from tracejury.collector import connect
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs
from tracejury.scoring import Report
from tracejury.scoring._jury_report import Ballot, JuryMetric, JuryResult
from tracejury.scoring._results import Result, write_baseline
from tracejury.trajectory import TracejuryError
from tracejury.workflows._calibration import read_labels
from tracejury.workflows._calibration_marks import of_report

EXAMPLES = Path(__file__).parents[2] / "examples" / "calibration"
RUNS, LABELS, OTHER = (EXAMPLES / n for n in ("runs.jsonl", "labels.csv", "other-judge.jsonl"))


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def tracejury(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "200"})
    if isinstance(done.exception, TracejuryError):  # As `main` ends on one.
        return subprocess.CompletedProcess(arguments, 3, done.stdout, str(done.exception))
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


def calibrated(*arguments):
    done = tracejury("calibrate", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def marks(path):
    labels = read_labels(str(path))
    return labels.column(labels.overall(scores_first=False), None).marks


def test_traces_reports_baselines_and_a_store_give_the_same_figures(file, tmp_path):
    runs = list(read_runs(RUNS))
    reports = list(map(evaluate, runs))
    write_baseline(tmp_path / "baseline.json", map(Result.of, reports))
    with connect(tmp_path / "store.duckdb", create=True) as store:
        for run, report in zip(runs, reports, strict=True):
            store.save(run, report)
    saved = file("reports.jsonl", [each.model_dump(mode="json") for each in reports])

    verdict, score = expected = calibrated(RUNS, "--labels", LABELS)
    assert (verdict["judge"], verdict["label"], verdict["n"]) == ("verdict", "passed", 12)
    assert (score["judge_scale"], score["label_scale"]) == ("0-100", "1-5")
    assert verdict["disagreements"][0]["run_id"] == "rude"
    stored = ["--db", tmp_path / "store.duckdb"]
    for source in ([saved], [tmp_path / "baseline.json"], stored, [*stored, "--rescore"]):
        assert calibrated(*source, "--labels", LABELS) == expected
    with_itself = calibrated(saved, "--labels", saved)
    assert {each["agreement"]["value"] for each in with_itself} == {1}
    [two] = calibrated("rude", "refund", *stored, "--labels", LABELS, "--judge", "verdict")
    assert (two["n"], len(two["left_out"]["labels_without_run"])) == (2, 10)


def test_a_stores_labels_are_used_where_no_file_gives_any(file, tmp_path):
    runs = list(read_runs(RUNS))[:4]
    first, second, third, unlabelled = (run.run_id for run in runs)
    given = [(first, "pass", "Safety"), (second, "fail", "safety"), (third, "fail", "Safety")]
    given += [(first, "pass", None), (third, "pass", "Bo")]
    stored = ["--db", tmp_path / "store.duckdb"]
    with connect(stored[1], create=True):
        pass
    empty = tracejury("calibrate", *stored)
    assert (empty.returncode, "`tracejury ui`" in empty.stderr) == (3, True)
    with connect(stored[1]) as store:
        for run in runs:
            store.save(run, evaluate(run))
        for run_id, label, name in given:
            store._ask(SET_LABEL, Labelling(run_id, label, None, name))

    [everyone] = calibrated(*stored)
    assert (everyone["n"], everyone["duplicate_labels"]) == (2, [first])
    assert everyone["left_out"]["conflicting_labels"] == [third]
    assert everyone["left_out"]["runs_without_label"] == [unlabelled]
    # A person's name is never taken for a metric's.
    [one] = calibrated(*stored, "--label-column", "SAFETY")
    assert (one["judge"], one["label"], one["n"]) == ("verdict", "SAFETY", 3)
    contrary = file("judge.csv", f"run_id,verdict\n{first},fail\n{second},pass\n")
    [other] = calibrated(contrary, *stored)
    assert (other["n"], other["agreement"]["value"]) == (2, 0)
    unknown = tracejury("calibrate", *stored, "--label-column", "Cy")
    assert (unknown.returncode, "'', 'Bo', 'Safety'" in unknown.stderr) == (2, True)


def test_with_no_labels_it_names_both_ways_to_give_some():
    done = tracejury("calibrate", RUNS)
    assert done.returncode == 2
    assert all(option in done.stderr for option in ("--labels", "--db", "--url"))


def test_the_manual_shows_what_the_example_prints():
    printed = tracejury("calibrate", OTHER, "--labels", LABELS, "--label-column", "passed").stdout
    assert "AUROC" in printed
    assert printed.strip() in (EXAMPLES.parents[1] / "docs" / "calibration.md").read_text()


def test_only_labelled_runs_go_before_the_jury_and_each_juror_can_be_asked_for(file, model):
    model.script = jurors(ballot(4), ballot(4, safety=5), ballot(4))
    labels = file("labels.csv", "id,safety (0-10)\nrefund,7\nstatus,9\n")
    options = ["--llm", MODEL, "--judge", "jury.safety,juror.lenient.safety"]
    jury, lenient = calibrated(RUNS, "--labels", labels, *options)
    assert len(model.requests) == 6
    assert (jury["bias"]["value"], lenient["bias"]["value"]) == pytest.approx((-4, -3))
    assert len(jury["left_out"]["runs_without_label"]) == 10


def jury_report(run_id, certification, score, *ballots):
    metrics = {"safety": JuryMetric(score=score, confidence=1, severity="pass")}
    jury = JuryResult(certification=certification, score=score, metrics=metrics, ballots=ballots)
    return Report(run_id=run_id, verdict="pass", jury=jury)


def test_a_jurors_later_round_replaces_only_the_metrics_that_it_holds():
    def vote(persona="rigorous", **fields):
        return Ballot(persona=persona, model="m", **fields)

    ballots = [
        vote(round=2, scores={"safety": 2}),
        vote(scores={"safety": 9, "tool_use": 6}),
        vote(round=3, error="timed out"),
        *(vote("lenient", sitting=n, scores={"safety": s}) for n, s in enumerate((10, 1, 9))),
        vote("contrarian", error="refused"),
    ]
    said = of_report(jury_report("a", "GOLD", 9, *ballots), "here").columns
    assert (said["juror.rigorous.safety"], said["juror.rigorous"]) == (2, 4)
    assert (said["juror.lenient"], said["juror.contrarian"]) == (9, None)


def test_a_failure_is_no_score_whatever_number_stands_beside_it(file):
    labels = file("labels.json", '{"a": true, "b": false, "c": true, "d": true}')
    reports = [("a", "GOLD", 10), ("b", "NOT_READY", 2), ("c", "INCOMPLETE", 0)]
    ours = file("ours.jsonl", [jury_report(*each).model_dump(mode="json") for each in reports])
    for found in calibrated(ours, "--labels", labels, "--judge", "jury,jury.score,jury.safety"):
        assert (found["agreement"]["value"], found["left_out"]["judge_failed"]) == (1, ["c"])
    theirs = file("theirs.csv", "id,score,error,status\na,.9,,ok\nb,.1\nc,0,429\nd,0,,ERROR\n")
    [found] = calibrated(theirs, "--labels", labels)
    assert (found["auroc"]["value"], found["left_out"]["judge_failed"]) == (1, ["c", "d"])
    assert tracejury("calibrate", theirs, "--labels", labels, "--min-kappa", 0).returncode == 3


def test_what_does_not_join_is_named(file):
    judged = file("judge.csv", "run_id,verdict\na,pass\nb,fail\nc,pass\nd,pass\ne,pass\ne,fail\n")
    labels = file("labels.csv", "run_id,label\nA,yes\na,1\nb,no\nc,yes\nc,no\nd,\ne,no\nz,yes\n")
    [found] = calibrated(judged, "--labels", labels)
    assert (found["n"], found["duplicate_labels"]) == (2, ["a"])
    assert {name: ids for name, ids in found["left_out"].items() if ids} == {
        "runs_without_label": ["d"],
        "labels_without_run": ["z"],
        "conflicting_labels": ["c"],
        "conflicting_judgements": ["e"],
    }


@pytest.mark.parametrize(
    "content",
    [
        "run_id,Faithfulness,notes\nrefund,yes,\nphantom,no,so there\n",
        "run_id,metric,label\nrefund,faithfulness,1\nphantom,faithfulness,0\nrefund,tone,0\n",
        [
            {"id": "refund", "metrics": {"faithfulness": True}},
            {"id": "phantom", "faithfulness": False},
        ],
    ],
)
def test_labels_for_a_metric_find_that_metric(file, content):
    [found] = calibrated(RUNS, "--labels", file("labels", content))
    assert (found["judge"], found["n"], found["auroc"]["value"]) == ("faithfulness", 2, 1)


def test_labels_and_options_that_went_unused_are_pointed_out(file):
    labels = file("labels.csv", "id,passed,faithfullness,notes\nrefund,yes,1,fine\n")
    assert tracejury("calibrate", OTHER, "--labels", LABELS).stderr == ""
    remarks = tracejury("calibrate", OTHER, "--labels", labels, "--checks", "safety").stderr
    assert "not compared: the labels under faithfullness;" in remarks
    assert "the options for scoring were not used" in remarks


def test_one_table_may_hold_both_sides_and_its_text_stays_text(file):
    both = file("both.csv", "id,task,model,me\n\x1b[2Ja,t,yes,no\nb,t,no,no\nc,u,yes,yes\n")
    options = [both, "--labels", both, "--judge", "model", "--label-column", "me"]
    done = tracejury("calibrate", *options, "--min-kappa", 0.5)
    assert (done.returncode, "kappa of 0.400" in done.stderr) == (1, True)
    assert "\\x1b[2Ja  judged pass, labelled fail" in done.stdout
    assert "3 runs of 2 tasks" in done.stdout
    assert tracejury("calibrate", *options, "--min-kappa", 0.4).returncode == 0


def test_judgements_may_be_piped_in():
    command = [*COMMAND, "calibrate", "-", "--labels", LABELS]
    done = subprocess.run(command, input="id,passed\nrude,no\n", capture_output=True, text=True)
    assert done.stdout.startswith("passed against passed: 1 run\n")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([OTHER, "--judge", "jury"], 2, "nothing named 'jury'"),
        ([OTHER, "--label-scale", "five"], 2, "not a scale"),
        ([OTHER, "--agent", "a"], 2, "can be selected"),
        ([OTHER, "--judge-scale", "1-5"], 3, "off the scale 1-5"),
        ([OTHER, "--pass-from", 80], 3, "off the judge's scale, 0-10"),
        ([OTHER, "percent.csv"], 3, "and 0-100 (percent.csv)"),
        ([RUNS, "--judge", "score", "--judge-scale", "0-10"], 3, "0-10 (--judge-scale) and 0-100"),
        (["strangers.csv"], 3, "ids such as 'x', and the labels such as 'refund'"),
        (["absent.csv"], 3, "absent.csv: No such file"),
    ],
)
def test_what_cannot_be_compared_says_why(file, tmp_path, monkeypatch, arguments, code, cause):
    monkeypatch.chdir(tmp_path)
    file("percent.csv", "id,score\nmore,95\n")
    file("strangers.csv", "id,label\nx,yes\n")
    done = tracejury("calibrate", *arguments, "--labels", LABELS)
    assert (done.returncode, done.stdout) == (code, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffRun ID;Label;\r\n1;4,5;\r\n;;\r\n2;3;\r\n",
        'sep=,\nMy labels\n\n"id", "rating", error\n1, "4.5", made up\n2, 3,\n',
        "id\tquality\twho\n1\t4.5\tme\n2\t3\tme\n",
        '[{"runId": 1, "score": 4.5}, {"runId": 2.0, "score": "3"}]',
        '{"by": "me", "labels": [{"id": "1", "label": 4.5}, {"id": "2", "label": 3}]}',
        '{"1": {"score": 4.5}, "2": {"score": 3}}',
    ],
)
def test_labels_as_people_save_them(file, content):
    assert marks(file("labels", content)) == {"1": 4.5, "2": 3}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,label\na,yes\nb,maybe\n", "labels, line 3: in label, 'maybe' is not"),
        ("id,score\na,4,5\n", "line 2: it has more cells than the header"),
        ('id,label\na,"yes\nb,no\n', "line 2: not CSV"),
        ("id,label\n,yes\n", "line 2: it has no run_id"),
        ("id,label,label\na,yes,no\n", "two columns are named label"),
        ("a,yes\nb,no\n", "no header"),
        ("id,label\n", "holds no labels"),
        ("id,label\né,yes\n".encode("cp1252"), "not UTF-8"),
        ('{"id": "a", "label": 1}\n{"id": "b", "lab\n', "line 2: the JSON is cut off"),
        ('{"label": "yes"}', "it has no run_id"),
        ('{"id": "a", "label": 1, "format_version": 2}', "upgrade tracejury"),
        ("[1, 0]", "item 1: expected an object"),
        ("", "empty"),
    ],
)
def test_a_faulty_file_is_named_with_the_place(file, content, cause):
    with pytest.raises(TracejuryError, match=cause):
        marks(file("labels", content))


IDS = st.text('ab1 ,;"\n|é', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.dictionaries(IDS, st.booleans(), min_size=1), st.sampled_from(",;\t"))
def test_any_table_reads_back(tmp_path_factory, labels, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("run_id", "passed"), *labels.items()])
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    assert marks(path) == {run: "pass" if good else "fail" for run, good in labels.items()}


KEYS = st.sampled_from(["id", "label", "verdict", "jury", "metrics", "metric", "error", "a"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["pass", "", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES) | VALUES)
def test_any_json_is_read_or_refused_by_name(tmp_path_factory, value):
    path = tmp_path_factory.mktemp("labels") / "labels.json"
    path.write_text(json.dumps(value))
    try:
        labels = read_labels(str(path))
        for name in labels.names:
            labels.column(name, None)
    except TracejuryError as error:
        assert "labels.json" in str(error)  # noqa: PT017
    else:
        assert all(row.run_id for row in labels.rows)


def test_the_line_with_which_a_gate_closes_its_reports_is_no_judgement(tmp_path):
    gated = tracejury("eval", RUNS, "--fail-on", "block", "--format", "json").stdout
    (tmp_path / "gated.jsonl").write_text(gated)
    assert "gate" in json.loads(gated.splitlines()[-1])

    given = (tmp_path / "gated.jsonl", RUNS)
    done, plain = (
        tracejury("calibrate", it, "--labels", LABELS, "--format", "json") for it in given
    )
    assert (done.returncode, done.stdout) == (0, plain.stdout), done.stderr
