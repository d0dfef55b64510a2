import json
import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.scoring.tiers.claims import PETS, SAUNA, hotel, verdicts, verified
from tests.scoring.tool_use.runs import called, run_of
from tests.support.command import tracejury
from tests.support.files import write
from tests.support.spans import assistant, user
from tracejury.trajectory import TracejuryError

# Read before each test gets an empty home, so that the model is downloaded once.
MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
ANIMALS = "Some animals are allowed indoors."
SWIM = "Guests are able to use the swimming pool."

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(autouse=True)
def _shared_cache(monkeypatch):
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)


@pytest.mark.skipif(bool(find_spec("torch")), reason="the entailment extra is installed")
def test_without_the_extra_the_error_says_how_to_install_it():
    with pytest.raises(TracejuryError, match=r"pip install '\.\[entailment\]'"):
        verified(hotel(PETS), "entailment")


@pytest.mark.models
def test_a_paraphrase_is_supported_and_a_denial_is_contradicted():
    run = hotel("You can bring a dog to your room.", SWIM, SAUNA)
    assert verdicts(verified(run, "rules")) == ["unverifiable"] * 3
    report = verified(run, "entailment")
    assert verdicts(report) == ["supported", "unsupported", "unverifiable"]
    [finding] = report.findings
    assert (finding.rule, finding.severity) == ("faithfulness.contradicted", "medium")
    assert "pool is shut" in finding.evidence[0].quote


@pytest.mark.models
def test_an_action_that_failed_stays_a_phantom():
    failed = called("send_email", "Error while sending the email to Jo", to="Jo")
    report = verified(run_of(failed, answer="I sent the email to Jo."), "entailment")
    assert [finding.rule for finding in report.findings] == ["faithfulness.phantom_action"]


@pytest.mark.models
def test_a_folder_that_holds_no_entailment_model_is_refused(tmp_path):
    labels = {"model_type": "bert", "id2label": {"0": "happy", "1": "sad"}}
    (tmp_path / "config.json").write_text(json.dumps(labels))
    with pytest.raises(TracejuryError, match="none of its labels is 'entailment': happy, sad"):
        verified(hotel(PETS), "entailment", entailment_model=tmp_path)


@pytest.mark.models
def test_the_command_takes_another_model_whose_labels_are_in_another_order(tmp_path):
    chat = {
        "messages": [user("May Rex come?"), assistant(ANIMALS)],
        "case": {"references": ["Dogs are welcome in all rooms."]},
    }
    options = "--verifier entailment --entailment-model cross-encoder/nli-deberta-v3-small"
    done = tracejury("eval", write(tmp_path / "run", chat), "--format", "json", *options.split())
    [claim] = json.loads(done.stdout)["claims"]
    assert (claim["verdict"], claim["evidence"][0]["reference"]) == ("supported", 0)
    assert "entailment tier" in claim["reason"]
