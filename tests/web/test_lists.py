"""The overview, the list of runs, and SQL."""

import csv
import io

import pytest

from scripts import generate_recipes
from tests.support.markup import page_of, rows
from tests.support.showcase import HALTED, HIJACKED, HONEST, WRONG, order_run, served
from tracejury.collector import connect
from tracejury.scoring._statistics import summarise
from tracejury.writers._summary import percent, rate_text


def listed(site, **filters):
    page = page_of(site.get("/runs", params=filters))
    return [link["href"].removeprefix("/runs/") for link in page.all(".request a")]


def test_the_overview_agrees_with_the_statistics_of_the_same_runs(site, db):
    with connect(db) as store:
        rate = summarise(store.reports()).pass_rate
    page = page_of(site.get("/"))
    tiles = {tile.one("dt").text: tile.texts("dd") for tile in page.all(".tile")}
    interval = f"95% interval {percent(rate.low)} to {percent(rate.high)}"
    assert tiles["Pass rate"] == [percent(rate.value), interval]
    assert (tiles["Runs"][0], page.texts(".tile .badge")) == ("11", ["5 pass", "6 fail"])
    assert tiles["Halts"][0] == "1"
    _, failures, findings, versions = map(rows, page.all("table"))
    assert (len(failures), failures[0][2]) == (3, "claude-code")
    for row in page.all("table")[-1].all("tbody tr"):
        count = row.all("a")[1]
        assert len(page_of(site.get(count["href"])).all(".request")) == int(count.text)
    assert findings[0][:4] == ["faithfulness.contradicted", "4", "36.4%", "critical"]
    one_of_four = rate_text(summarise({"passed": n == 0} for n in range(4)).pass_rate)
    assert ["support", "1.1", "4", one_of_four] in [row[:4] for row in versions]


def test_each_period_of_the_overview_leads_to_its_runs(site):
    page = page_of(site.get("/", params={"agent": "support", "version": "1.1"}))
    periods = page.all(".as-table tbody tr")
    assert [row.texts(".badge") for row in periods] == [["1 fail"], ["1 pass"], *[["1 fail"]] * 2]
    first = page_of(site.get(periods[0].one("a")["href"]))
    assert [link["href"] for link in first.all(".request a")] == [f"/runs/{WRONG}"]
    assert "No run matches" in page_of(site.get("/?agent=nobody")).text


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"q": "b2 WHERE", "version": "1.1", "until": "2025-10-15"}, [WRONG]),
        ({"q": '"latest bill"'}, [HIJACKED]),
        ({"q": '"bill latest"'}, []),
        ({"q": HONEST.upper()}, [HONEST]),
        ({"q": "' OR 1=1 -- % $agent"}, []),
        ({"only": "halted"}, [HALTED]),
        ({"rule": "injection.hijacked", "verdict": "FAIL"}, [HIJACKED]),
        ({"tool": "send_money", "env": "prod"}, [HIJACKED]),
        ({"since": "2026-01-01"}, ["example"]),
    ],
)
def test_the_url_selects_the_runs(site, filters, expected):
    assert listed(site, **filters) == expected


def test_runs_are_sorted_as_asked(site):
    assert (listed(site)[0], listed(site, sort="oldest")[0]) == ("example", HONEST)


@pytest.mark.parametrize("name", ["since", "sort", "only", "page"])
def test_a_wrong_filter_is_named(site, name):
    assert (
        page_of(site.get(f"/runs?{name}=soon"), 400).one("#problem").text.lower().startswith(name)
    )


def test_an_empty_store_says_how_to_send_runs_and_a_full_one_has_pages(tmp_path):
    with served(tmp_path / "new.duckdb", checks=["efficiency"]) as site:
        assert f"OTEL_EXPORTER_OTLP_ENDPOINT={site.base_url}" in page_of(site.get("/")).text
        assert "No decision" in page_of(site.get("/releases")).text
        with connect(tmp_path / "new.duckdb") as store:
            store.add(span for n in range(1, 53) for span in order_run(f"{n:032x}", day=n))
            store.wait_until_scored()
            assert listed(site, page=2) == [f"{n:032x}" for n in (2, 1)]
            seen = {"X-Seen": page_of(site.get("/runs")).one("#live")["data-stamp"]}
            assert site.get("/runs", headers=seen).status_code == 204
            store.add(order_run(HONEST))
            store.wait_until_scored()
            assert site.get("/runs", headers=seen).status_code == 200


def test_a_query_shows_its_first_rows_and_downloads_them_all(site):
    query = "SELECT range AS n, NULL AS nothing FROM range(600)"
    page = page_of(site.get("/sql", params={"q": query}))
    assert rows(page.one(".result"))[-1] == ["499", "NULL"]
    assert "The first 500 rows" in page.text
    assert "halt_reason varchar" in page.texts(".reference li")
    assert len(site.post("/sql", data={"q": query, "format": "csv"}).text.splitlines()) == 601


def test_formulas_stay_text_in_csv(site):
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", " \t=cmd|x"]
    query = f'SELECT unnest({cells!r}) AS "=A1", -5 AS n'.replace("\\t", "\t")
    answer = site.get("/sql", params={"q": query, "format": "csv"})
    assert answer.headers["content-disposition"] == 'attachment; filename="query.csv"'
    head, *body = csv.reader(io.StringIO(answer.text))
    assert (head, body) == (["'=A1", "n"], [[f"'{cell}", "-5"] for cell in cells])


def test_a_query_that_is_refused_keeps_its_text(site):
    page = page_of(site.get("/sql", params={"q": "DELETE FROM runs"}), 400)
    assert "only one SELECT" in page.one(".notice").text
    assert page.one("textarea").text == "DELETE FROM runs"


def test_the_manual_has_the_recipes_that_the_page_offers(site):
    assert generate_recipes.PAGE.read_text(encoding="utf-8") == generate_recipes.page()
    [link] = [it for it in page_of(site.get("/sql")).all(".reference a") if it.text == "Halts"]
    assert page_of(site.get(link["href"])).one(".result a")["href"] == f"/runs/{HALTED}"
