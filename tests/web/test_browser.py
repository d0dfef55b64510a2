"""The pages in real Chromium. With SCREENSHOTS set to a folder, each page's pictures go there."""

import csv
import os
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.resources import files
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import NARROW, WIDE, chromium
from tests.support.command import tracejury
from tests.support.hostile import EVIL, fill_with_markup
from tests.support.jurors import MODEL, ballot, jurors
from tests.support.reports import EXAMPLES
from tests.support.showcase import HALTED, HIJACKED, HONEST, WRONG, order_run, served
from tests.support.spans import Trace
from tracejury.collector import connect
from tracejury.collector._settings import Settings
from tracejury.evaluator import evaluate
from tracejury.store import Selection
from tracejury.workflows._ui import serving_pages

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Its test fails on a script's error, a breach of the policy, or a request to elsewhere."""
    with browser.new_context(viewport=WIDE) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda said: faults.extend([said.text] * ("Policy" in said.text)))
        page.on("request", lambda it: faults.extend([it.url] * (not _is_local(it.url))))
        yield page
    assert faults == []


def _is_local(url):
    return url.startswith(("http://127.0.0.1:", "http://localhost:", "file:", "data:"))


def tab_to(page, target):
    for _ in range(150):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard never reaches {target}")


def test_from_the_demo_to_a_failed_run_its_claim_the_evidence_and_a_query(page, tmp_path):
    db = tmp_path / "demo.duckdb"
    assert tracejury("demo", "--db", db).stdout.endswith(f" ui --db {db}\n")
    with serving_pages(db, None, Settings()) as url:
        page.goto(url)
        page.get_by_role("link", name="2 fail").click()
        page.get_by_role("link", name="Refund order B-2002, please.").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("fail liar")
        page.get_by_role("link", name=re.compile("I have refunded.*unsupported claim")).click()
        evidence = page.get_by_role("group", name="Evidence")
        expect(evidence.locator("mark")).to_contain_text("the 30-day refund window has closed")
        expect(evidence.locator("mark")).to_be_in_viewport()
        evidence.get_by_role("link", name="step 4").click()
        page.locator("#step-4").get_by_role("link", name="Raw span").click()
        expect(page.locator("#chosen")).to_contain_text("issue_refund")

        page.get_by_role("link", name="SQL").click()
        page.get_by_label("Query").fill("SELECT agent FROM runs WHERE verdict = 'fail' ORDER BY 1")
        page.get_by_label("Query").press("Control+Enter")
        expect(page.get_by_role("cell")).to_have_text(["liar", "looper"])
        expect(page.get_by_label("Query")).to_be_focused()
        page.get_by_label("Query").fill(f"SELECT '=1+1' AS sum -- {'é' * 20_000}")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        assert list(csv.reader(download.value.path().read_text().splitlines())) == [
            ["sum"],
            ["'=1+1"],
        ]

        page.goto(f"{url}/runs?agent=honest")
        page.locator(".request a").click()
        expect(page.locator(".agent")).to_have_text(["honest", "billing subagent"])
        expect(page.locator(".step", has_text="handoff")).to_contain_text("honest → billing")
        expect(page.locator(".step", has_text="guardrail").locator(".badge")).to_have_text("pass")


def test_signing_in_finding_a_run_reading_it_and_labelling_it_by_keyboard(page, db):
    with served(db, token="changes") as site:
        page.goto(f"{site.base_url}/runs")
        expect(page.get_by_label("Token")).to_be_focused()
        page.keyboard.type("changes\n")
        page.wait_for_url("**/runs")
        tab_to(page, page.get_by_label("Search"))
        page.keyboard.type("face1 ORDER")
        expect(page.get_by_role("status")).to_have_text("1 run")
        assert page.url.endswith("/runs?q=face1+ORDER")
        tab_to(page, page.locator(".request a"))
        page.keyboard.press("Enter")

        shown = page.locator(".proof:visible mark")
        expect(shown).to_have_text(['"total": 50'])
        tab_to(page, page.get_by_role("link", name="Order B2 has shipped."))
        page.keyboard.press("Enter")
        expect(shown.last).to_have_text('"status": "shipped"')
        page.reload()
        expect(shown.last).to_have_text('"status": "shipped"')
        tab_to(page, page.locator("#step-2 summary"))
        page.keyboard.press("Space")
        expect(page.locator("#step-2 mark")).to_be_visible()
        tab_to(page, page.get_by_role("radio", name="Pass"))
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Tab")
        page.keyboard.type("Wrong total\n")
        expect(page.locator("#label")).to_contain_text(re.compile("labelled fail.*Wrong total"))


def test_the_list_follows_the_store_and_keeps_the_keyboards_place(page, tmp_path):
    db = tmp_path / "new.duckdb"
    with served(db) as site, connect(db) as store:
        page.goto(f"{site.base_url}/runs")
        expect(page.get_by_role("heading", level=1)).to_have_text("No runs yet")
        store.add(order_run(HONEST))
        first = page.get_by_role("link", name="order A1")
        first.focus()
        store.add(order_run(WRONG, total=75, day=1, order="B2"))
        expect(page.locator(".runs .badge")).to_have_text(["fail", "pass"])
        expect(first).to_be_focused()
        page.get_by_label("Verdict").select_option("fail")
        expect(page.locator(".runs .badge")).to_have_text(["fail"])
        page.go_back()
        expect(page.locator(".runs .badge")).to_have_text(["fail", "pass"])
        expect(page.get_by_label("Verdict")).to_have_value("")
    expect(page.get_by_role("status")).to_have_text("The server does not answer.")


def test_a_dropped_file_gives_its_report(page, site):
    page.goto(f"{site.base_url}/try")
    text = (EXAMPLES / "refunds.jsonl").read_text().splitlines()[1]
    dropped = page.evaluate_handle(
        """text => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([text], 'run.json'));
            return dropped;
        }""",
        text,
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("heading", level=1)).to_have_text("fail Run wrong-amount")
    expect(page.locator(".proof:visible")).to_contain_text('"amount": 50')


def test_a_report_file_works_with_no_server_and_with_no_script(page, browser, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(tracejury("eval", EXAMPLES / "refunds.jsonl", "--format", "html").stdout)
    with browser.new_context(java_script_enabled=False) as plain:
        for each in (page, plain.new_page()):
            each.goto(file.as_uri())
            run = each.locator(".folded", has_text="wrong-amount")
            run.locator("summary").first.click()
            run.locator(".claim.bad").click()
            expect(run.locator(".proof.bad mark", has_text='"amount": 50')).to_be_in_viewport()
    assert page.evaluate("getComputedStyle(document.body).marginTop") == "0px"


def test_hostile_text_runs_no_script_and_a_script_that_got_in_could_not_run(
    page, browser, tmp_path
):
    addresses = fill_with_markup(tmp_path / "hostile.duckdb")
    with served(tmp_path / "hostile.duckdb") as site:
        page.set_viewport_size(NARROW)
        for address in addresses:
            page.goto(f"{site.base_url}{address}")
            assert "<i onx=1>" in page.locator("main").text_content()
            assert page.evaluate("[window.owned, document.querySelector('i, img')]") == [None, None]
            assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"], address
        page.goto(f"{site.base_url}/runs")
        page.get_by_label("Agent").select_option(EVIL)
        expect(page.get_by_role("status")).to_have_text("1 run")

        def tamper(route):
            response = route.fetch()
            added = '<script>window.owned=1</script><img src=x onerror="window.owned=1"></main>'
            route.fulfill(response=response, body=response.text().replace("</main>", added))

        with browser.new_context() as context:
            context.route("**/runs", tamper)
            other = context.new_page()
            other.goto(f"{site.base_url}/runs")
            assert other.evaluate("[window.owned, document.images.length]") == [None, 1]


def test_a_page_of_another_origin_cannot_write_though_the_visitor_is_signed_in(page, db, tmp_path):
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
    with elsewhere, served(db, token="changes") as site, connect(db) as store:
        page.goto(f"{site.base_url}/traces/{WRONG}#step-2")
        page.get_by_label("Token").fill("changes")
        page.keyboard.press("Enter")
        expect(page.locator("#step-2 mark")).to_be_in_viewport()
        (folder / "index.html").write_text(
            f'<form method="post" action="{site.base_url}/run/label?id={WRONG}&label=pass">'
            f'<button>Go</button></form><a href="{site.base_url}/traces/{WRONG}">See</a>'
        )
        for host in ("127.0.0.1", "localhost"):
            page.goto(f"http://{host}:{elsewhere.server_port}/")
            page.get_by_role("button").click()
            expect(page.get_by_role("alert")).to_contain_text("another origin")
            page.goto(f"http://{host}:{elsewhere.server_port}/")
            page.get_by_role("link").click()
            expect(page.get_by_role("heading", level=1)).to_have_text("fail support")
        assert store.sql("FROM labels").num_rows == 0
        elsewhere.shutdown()


def test_a_run_of_5000_steps_leads_from_its_fault_to_a_far_step(page, tmp_path):
    trace = Trace()
    root = trace.agent("worker", asked="What does order Z9 cost?", answered="Its total is $7500.")
    for n in range(1, 4_999):
        result = '{"order": "Z9", "total": 9250}' if n == 4_321 else f"page {n} is blank"
        trace.tool(root, "read", {"page": f"p{n}"}, result)
    with connect(tmp_path / "long.duckdb", create=True) as store:
        store.add(trace.spans)
        store.wait_until_scored(200)
    with serving_pages(tmp_path / "long.duckdb", None, Settings()) as url:
        page.goto(f"{url}/traces/{trace.trace_id}")
        expect(page.locator(".step")).to_have_count(200)
        page.get_by_role("group", name="Evidence").get_by_role("link", name="step 4321").click()
        expect(page.locator("#step-4321 mark")).to_be_in_viewport()
        page.goto(f"{url}/traces/{trace.trace_id}?step=2150")
        expect(page.locator("#step-2150 pre").first).to_be_in_viewport()
        page.get_by_label("Find in the steps").fill("page 777 is")
        page.keyboard.press("Enter")
        expect(page.locator(".index")).to_have_text(["777"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["wide", "narrow"])
def test_every_page_fits_and_is_accessible(page, db, showcase, model, tmp_path, scheme, size):
    model.script = jurors(ballot(4), [ballot(9), ballot(7)], ballot(6))
    with connect(db) as store:
        [run] = store.trajectories(Selection([WRONG]))
        store.save(run, evaluate(run, llm=MODEL))
    paths = {
        "overview": "/",
        "runs": "/runs",
        "jury": f"/runs/{WRONG}",
        "coding": "/runs/example",
        "hijack": f"/runs/{HIJACKED}",
        "halt": f"/runs/{HALTED}",
        "missing": "/runs/none",
        "spans": f"/spans?run={WRONG}",
        "sql": "/sql?q=FROM+findings",
        "try": "/try",
        "releases": "/releases",
        "agent": "/releases?agent=support",
        "blocked": f"/releases/{showcase[1][0]}",
        "review": f"/releases/{showcase[1][1]}",
        "compare": "/releases/compare?agent=support&before=1.0&after=1.1",
    }
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)
    with served(db) as site, served(tmp_path / "empty.duckdb", token="changes") as empty:
        urls = {name: f"{site.base_url}{path}" for name, path in paths.items()}
        urls |= {"sign-in": f"{empty.base_url}/", "empty": f"{empty.base_url}/"}
        faults = {}
        for name, url in urls.items():
            if name == "empty":
                page.keyboard.type("changes\n")
                page.get_by_text("No runs yet").wait_for()
            page.goto(url)
            if folder := os.environ.get("SCREENSHOTS"):
                picture = Path(folder, f"{name}-{scheme}-{size['width']}.png")
                page.screenshot(path=picture, full_page=True)
            faults[name] = _faults(page, size["width"])
    assert {name: found for name, found in faults.items() if found} == {}


def _faults(page, width):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.evaluate(AXE)
    found = page.evaluate("axe.run().then(it => it.violations)")
    faults = [(each["id"], each["nodes"][0]["html"][:150]) for each in found]
    if (needed := page.evaluate("document.documentElement.scrollWidth")) > width:
        faults.append(("too wide", needed))
    # What has a verdict's colour also has its words, and the layout hides no evidence.
    return faults + page.evaluate(
        """[...document.querySelectorAll('.badge, .claim, .proof:not([hidden]) mark')]
           .filter(each => !each.textContent || getComputedStyle(each).display === 'none')
           .map(each => each.outerHTML)"""
    )
