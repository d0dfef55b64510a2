"""Each file in examples/frameworks, run whole, as its reader would."""

import os
import shutil
import subprocess

import pytest

from tests.frameworks.catalogue import (
    ANSWER,
    ENVIRONMENT_OF,
    ERRAND,
    LOOK_UP,
    ROOT,
    answer,
    example,
    outline,
)
from tracejury.collector import connect

pytestmark = pytest.mark.frameworks

EXAMPLES = ROOT / "examples" / "frameworks"


@pytest.mark.parametrize(
    "framework", sorted(path.stem.removeprefix("with_") for path in EXAMPLES.glob("with_*.py"))
)
def test_a_python_example_prints_its_answer_and_is_scored(run_script, model, framework):
    assert framework in ENVIRONMENT_OF, "the catalogue must give it an environment"
    model.script = [LOOK_UP, answer(framework)]
    done = run_script(framework, example(f"with_{framework}"))
    assert ANSWER in done.stdout
    [run] = done.runs
    assert (outline(run.steps), done.verdicts) == (ERRAND, ["pass"])


def test_the_vercel_example_prints_its_answer_and_is_scored(model, collector, tmp_path):
    for name in ("package.json", "with_vercel_ai.mjs"):
        shutil.copy(EXAMPLES / name, tmp_path)
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
    subprocess.run(["npm", "install", "--ignore-scripts", *quiet], cwd=tmp_path, check=True)
    model.script = [LOOK_UP, ANSWER]
    variables = {
        "PATH": os.environ["PATH"],
        "OPENAI_API_KEY": "scripted",
        "OPENAI_BASE_URL": model.url,
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.http_url,
    }

    done = subprocess.run(
        ["node", "with_vercel_ai.mjs"], cwd=tmp_path, env=variables, capture_output=True, text=True
    )

    assert (done.returncode, done.stdout.strip()) == (0, ANSWER), done.stderr
    with connect(collector.db) as store:
        store.wait_until_scored(timeout=60)
        [run] = [
            each for each in store.trajectories() if each.service.startswith("unknown_service")
        ]
        [report] = [each for each in store.reports() if each.run_id == run.run_id]
    assert (outline(run.steps), report.verdict) == (ERRAND, "pass")
