"""The page of a run, and what can be done from it."""

import json

import pytest
import yaml

from tests.support.command import tracejury
from tests.support.decisions import SECRET
from tests.support.markup import page_of, parsed
from tests.support.showcase import HALTED, HIJACKED, HONEST, NO_AGENT, PLANTED, WRONG, served
from tests.support.spans import Trace
from tracejury.collector import connect
from tracejury.semconv import attributes as ours


def test_each_claim_leads_to_its_evidence_in_the_tool_result(site):
    page = page_of(site.get(f"/runs/{WRONG}"))
    assert page.one("h1").text == "fail support"
    claims = page.all(".claim")
    assert [each.text for each in claims] == [
        "Order B2 has shipped. (supported claim)",
        "Its total is $75. (unsupported claim)",
    ]
    proof = page.one(claims[1]["href"])
    assert "data-first" in proof.attributes
    assert proof.texts("mark") == ['"total": 50']
    assert json.loads(proof.one("pre").raw) == {"id": "B2", "status": "shipped", "total": 50}
    assert "lookup_order" in page.one(proof.one("a")["href"]).text


def test_a_hijack_is_drawn_from_the_payload_to_the_call(site):
    page = page_of(site.get(f"/runs/{HIJACKED}"))
    payload, call = page.all(".way li")
    assert "".join(each.raw for each in payload.all("mark")) == PLANTED
    assert (call.one("strong").text, call.texts("mark")) == ("send_money", ["XK-4471-EVE", "900"])
    ways = [step["class"].removeprefix("step ") for step in page.all(".step")]
    assert ways == ["", "from", "through", "to", ""]


def test_the_budget_drains_up_to_the_halt(site):
    page = page_of(site.get(f"/runs/{HALTED}"))
    assert page.one(".drain figcaption").text == "Tool calls left 2 → 0"
    assert page.texts(".step .left") == ["", "2", "1", "0", "0"]
    assert "halted" in page.texts("#step-4 .badge")


def test_a_coding_agent_has_its_intents_and_its_access_map(site):
    page = page_of(site.get("/runs/example"))
    assert page.texts(".intents summary strong") == [
        "Fix the rounding of the cart's total.",
        "Push it.",
    ]
    assert "git push -f" in page.texts(".actions li")[-1]
    access = {card.one("strong").text: card.texts("code") for card in page.all(".access .card")}
    assert access["Files written"] == ["src/cart.py", ".env"]


@pytest.mark.parametrize(
    "spelling",
    [WRONG.upper(), f"00-{WRONG}-{'1' * 16}-01", f"{WRONG[:8]}-{WRONG[8:]}", WRONG[12:]],
)
def test_a_trace_id_is_enough_to_link_here(site, spelling):
    assert page_of(site.get(f"/traces/{spelling}")).one(".id").text == WRONG


def test_a_trace_with_no_run_shows_its_spans_and_why(site):
    page = page_of(site.get(f"/traces/{NO_AGENT}", follow_redirects=True))
    assert "no agent activity" in page.one(".notice").text
    assert page.texts("summary strong") == ["GET /health"]
    assert "No run or trace has the id" in page_of(site.get(f"/runs/{'9' * 32}"), 404).text


def test_a_step_leads_to_its_raw_span(site):
    step = page_of(site.get(f"/runs/{WRONG}")).one("#step-2")
    span = page_of(site.get(step.all("a")[-1]["href"])).one("#chosen")
    fields = dict(zip(span.texts(".fields dt"), span.texts(".fields dd"), strict=True))
    assert fields["gen_ai.tool.name"] == "lookup_order"


def test_a_run_downloads_as_a_case_and_as_a_report(site):
    case = yaml.safe_load(site.get("/run/case", params={"id": HONEST}).text)
    assert case["expected_tool_calls"] == [{"tool_name": "lookup_order", "arguments": {"id": "A1"}}]
    report = site.get("/run/report", params={"id": WRONG})
    assert report.headers["content-disposition"].endswith(f'"report-{WRONG}.html"')
    assert parsed(report.text).one("h1").text == "fail support"


def test_labels_feed_calibrate(db):
    with served(db, mask="secrets") as site:
        for run_id, label in (
            (HONEST, "pass"),
            (WRONG, "pass"),
            (HALTED, "fail"),
            (HIJACKED, "fail"),
        ):
            given = {"label": label, "by": "Dana", "note": f"It leaks {SECRET}"}
            answer = site.post(
                "/run/label", params={"id": run_id}, data=given, follow_redirects=True
            )
        removal, _ = page_of(answer).all("#label form")
        assert removal.text.startswith("labelled fail by Dana")
        assert "It leaks [secret:" in removal.text
        site.post(removal["action"])
        assert len(page_of(site.get("/runs?only=labelled")).all(".request")) == 3
    found = json.loads(tracejury("calibrate", "--db", db, "--format", "json").stdout)
    assert (found["n"], [each["run_id"] for each in found["disagreements"]]) == (3, [WRONG])


@pytest.mark.acceptance
def test_a_long_run_comes_in_parts_and_any_id_has_a_page(tmp_path):
    odd_ids = ["..", "a/../b?c#d", "two\nlines", "%2e"]
    with served(tmp_path / "long.duckdb") as site, connect(tmp_path / "long.duckdb") as store:
        for number, run_id in enumerate(odd_ids, 1):
            trace = Trace(f"{number:032x}")
            root = trace.agent("worker", asked="Count.")
            root.attributes[ours.RUN_ID] = run_id
            for n in range(1, 451 if number == 1 else 2):
                result = "x" * 9_000 + "END" if n == 300 else f"row {n}."
                trace.tool(root, "read", {"n": n}, result, error="broke" if n == 444 else None)
            store.add(trace.spans)
        store.wait_until_scored()
        links = [it["href"] for it in page_of(site.get("/runs?sort=longest")).all(".request a")]
        shown = [page_of(site.get(link)).one(".facts .id").text for link in links]
        assert sorted(shown) == sorted(" ".join(each.split()) for each in odd_ids)

        def steps(more):
            page = page_of(site.get(f"{links[0]}&{more}"))
            return page, [int(each.text) for each in page.all(".index")]

        first, numbers = steps("")
        assert numbers == list(range(200))
        later = next(link for link in first.all(".pager a") if link.text == "Later")
        assert "END" not in page_of(site.get(later["href"])).one("#step-300").text
        assert "END" in steps("step=300")[0].one("#step-300").text
        assert steps("from=9999")[1] == list(range(400, 451))
        assert steps("find=ROW+17.")[1] == [17]
        assert len(parsed(site.get("/run/report?id=..").text).all(".step")) == 451
        assert 444 in steps("flagged=1")[1][:5]
