"""Which pages are asked for, and what each costs the server and the browser."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx

from benchmarks.collector.measuring import cpu_seconds
from benchmarks.collector.servers import BenchmarkError, Tracejury
from benchmarks.pages.fleet import LONG_RUN
from tests.support.browser import chromium
from tracejury.collector import connect
from tracejury.web._sql import recipes
from tracejury.web._visit import address

LIMIT = 0.5
_TIMES = 5
_SHORT, _LONG = "One run, of 21 steps", "One run, of 5,000 steps"


@dataclass(frozen=True)
class Page:
    path: str
    shows: str
    """Some of its text, so that an empty page cannot pass for a quick one."""


@dataclass(frozen=True)
class Cost:
    first: float
    mean: float


class Ui(Tracejury):
    def _arguments(self) -> list[str]:
        return ["ui", "--port=0"]

    def _readiness_url(self) -> str | None:
        found = re.search(r"^Pages +(\S+)\n", self._log.read_text(), re.MULTILINE)
        self.url = found[1] if found else ""
        return found and f"{self.url}/try"


@contextmanager
def serving(server: Tracejury, db: Path) -> Iterator[str]:
    with server, server.running(f"--db={db}"):
        yield server.url
        server.stop()


def pages_of(db: Path) -> dict[str, Page]:
    with connect(db) as store:
        failed = "SELECT run_id FROM runs WHERE verdict = 'fail' AND NOT halted AND steps < 30"
        run_id = store.sql(f"{failed} ORDER BY md5(run_id) LIMIT 1")[0][0].as_py()
        decision = store.sql("SELECT max(release_id) FROM releases")[0][0].as_py()
    by_model = next(each["query"] for each in recipes() if each["title"] == "Cost by model")
    row, long_run = 'class="request"', f"/runs/{LONG_RUN}"
    versions = {"agent": "support", "before": "1.4", "after": "1.6"}
    return {
        "Overview": Page("/", "faithfulness.contradicted"),
        "Overview, of one version": Page("/?agent=billing&version=1.5", "governance.halted"),
        "Runs": Page("/runs", row),
        "Runs, page 20 of the dearest": Page("/runs?sort=dearest&page=20", row),
        "Runs, by verdict, agent and rule": Page(
            "/runs?verdict=fail&agent=triage&rule=faithfulness.contradicted", row
        ),
        "Runs, by tool": Page("/runs?tool=get_customer", row),
        "Runs, searched for common words": Page("/runs?q=order+shipped", row),
        "Runs, searched for an id": Page(f"/runs?q={run_id}", row),
        _SHORT: Page(f"/traces/{run_id}", "<mark"),
        "Its raw spans": Page(f"/spans?run={run_id}", "gen_ai.tool.name"),
        _LONG: Page(long_run, 'id="step-199"'),
        "The same, at its last step": Page(f"{long_run}?step=4999", 'id="step-4999"'),
        "The same, searched": Page(f"{long_run}?find=get_customer", "of 5,000 match"),
        "Its raw spans, page 50": Page(f"/spans?run={LONG_RUN}&page=50", "gen_ai.tool.name"),
        "Releases": Page("/releases", "high risk"),
        "Releases of one agent": Page("/releases?agent=support", "EU AI Act"),
        "A decision on 1,000 runs": Page(f"/releases/{decision}", "<mark"),
        "Two versions compared": Page(address("/releases/compare", versions), "faithfulness"),
        "SQL, cost by model": Page(address("/sql", q=by_model), "gpt-4o-mini"),
        "SQL, FROM spans": Page("/sql?q=FROM+spans", "The first"),
        "Try it": Page("/try", "Drop a trace"),
    }


def page_costs(url: str, pages: dict[str, Page]) -> dict[str, Cost]:
    """Of all the server's processes. The kernel counts in hundredths of a second."""
    costs = {}
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
        for name, page in pages.items():
            spent = []
            for _ in range(1 + _TIMES):
                start = cpu_seconds()
                answer = client.get(page.path)
                spent.append(cpu_seconds() - start)
                if answer.status_code != 200 or page.shows not in answer.text:
                    raise BenchmarkError(f"{page.path} does not show {page.shows}")
            costs[name] = Cost(spent[0], sum(spent[1:]) / _TIMES)
    return costs


def in_the_browser(url: str, pages: dict[str, Page]) -> dict[str, float]:
    """From asking for a run until a step of it has been opened with a click."""
    seconds = {}
    with chromium() as browser:
        tab = browser.new_page()
        for name in (_SHORT, _LONG):
            times = []
            for _ in range(_TIMES):
                start = time.perf_counter()
                tab.goto(url + pages[name].path)
                tab.locator("#step-18 summary").click()
                tab.locator("#step-18 .links").wait_for()
                times.append(time.perf_counter() - start)
            seconds[name.lower()] = median(times)
    return seconds
