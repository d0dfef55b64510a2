import json

from tests.support.command import tracejury
from tests.support.markup import page_of, rows
from tests.support.reports import honest, invented
from tests.support.showcase import WRONG, served
from tracejury.collector import connect
from tracejury.collector._history import SUBMIT
from tracejury.gate._decide import Candidate
from tracejury.gate._results import gated
from tracejury.scoring._decision import Release


def test_an_agent_has_its_tier_its_decisions_and_its_posture(site):
    agents = page_of(site.get("/releases"))
    assert rows(agents.one("table"))[0][:4] == ["support", "high risk", "review", "1.0 prod"]
    page = page_of(site.get(agents.all("tbody a")[0]["href"]))
    decisions = [row[1:3] for row in rows(page.all("table")[0])]
    assert decisions == [["review", "1.0 prod"], ["block", "1.1 prod"]]
    assert "needs sign-off" in page.texts(".badge")
    assert any(each.startswith("EU AI Act") and "partial" in each for each in page.texts("summary"))


def test_a_failed_rule_leads_to_the_run_and_its_evidence(site, showcase):
    page = page_of(site.get(f"/releases/{showcase[1][0]}"))
    run = page.one(page.all("table")[0].all("a")[0]["href"])
    assert '"total": 50' in run.texts("mark")
    assert run.all("a")[0]["href"] == f"/runs/{WRONG}"
    assert "does not lift a block" in page.one("#sign-off").text
    assert site.get("/releases/nothing").status_code == 404


def test_two_versions_are_compared_as_diff_does(site, db):
    done = tracejury("diff", "1.0", "1.1", "--agent", "support", "--db", db, "--format", "json")
    expected = json.loads(done.stdout)
    page = page_of(site.get("/releases/compare?agent=support&before=1.0&after=1.1"))
    assert page.one(".big").text == expected["decision"]
    changes = {row[0]: float(row[3]) for row in rows(page.all("table")[0])}
    assert changes["score"] == round(expected["score"]["difference"]["value"], 1) < 0
    assert changes.keys() == {"pass rate, %", "score", *expected["metrics"]}
    assert site.get("/releases/compare?agent=support&before=1.0&after=9").status_code == 404


def test_versions_with_no_stored_runs_are_compared_by_their_uploads(db):
    with served(db) as site, connect(db) as store:
        for version, report in (("1", honest()), ("2", invented())):
            results = [gated(report.model_copy(update={"task_id": "t"}))]
            release = Release(agent="ci", agent_version=version)
            decision = store._ask(SUBMIT, Candidate(results=results, release=release))
        page = page_of(site.get("/releases/compare?agent=ci&before=1&after=2"))
    assert page.all("table")[1].one("a")["href"] == f"/releases/{decision.id}"


def test_a_version_is_signed_off_on_its_latest_decision_only(db, showcase):
    blocked, reviewed = showcase[1]
    with served(db) as site:
        assert site.post(f"/releases/{blocked}/sign-off", data={"by": "Dana"}).status_code == 400
        action = page_of(site.get(f"/releases/{reviewed}")).one("#sign-off form")["action"]
        page = page_of(site.post(action, data={"by": "Dana"}, follow_redirects=True))
        assert page.one("#sign-off p").text.startswith("signed off Dana signed off this version")

        version = ["--agent", "support", "--agent-version", "1.0"]
        again = tracejury("gate", "--db", db, "--upload", site.base_url, *version)
        assert "pass    sign_off: Dana" in again.stdout
        assert site.post(action, data={"by": "Eve"}).status_code == 409
