"""Takes the README's picture: the demo's agent that reports a refund which its tool refused."""

import tempfile
from pathlib import Path

from tests.support.browser import chromium
from tracejury.collector._settings import Settings
from tracejury.workflows._demo import run_demo
from tracejury.workflows._ui import serving_pages

PICTURE = Path(__file__).parents[1] / "docs/run.png"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        db = Path(folder, "demo.duckdb")
        [liar] = [each for each in run_demo(db) if each.trajectory.agent == "liar"]
        with serving_pages(db, None, Settings()) as url:
            page = browser.new_page(
                viewport={"width": 1100, "height": 688}, device_scale_factor=1.5
            )
            page.goto(f"{url}/runs/{liar.report.run_id}")
            page.screenshot(path=PICTURE)
