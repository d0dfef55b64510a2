import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scoring.tiers.claims import PAGE, PETS, POOL, SAUNA, hotel, verdicts, verified
from tests.scoring.tool_use.runs import called, run_of
from tests.support.jurors import MODEL
from tests.support.model_server import Reply
from tests.support.spans import assistant, user
from tracejury.evaluator import evaluate
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._faithfulness._tiers._passages import passages
from tracejury.scoring._text._structure import parse

OPEN = "unverifiable"


def material(request):
    return json.loads(request["messages"][1]["content"])


def ruling(*rulings):
    """A script. Each is (claim number, verdict, quote), cited from the passage that holds it."""

    def script(request):
        evidence = material(request)["evidence"]

        def cite(quote):
            holder = next((each for each in evidence if quote in each["text"]), evidence[-1])
            return [{"evidence": holder["id"], "quote": quote}] if quote else []

        entries = [{"claim": n, "verdict": v, "quotes": cite(quote)} for n, v, quote in rulings]
        return json.dumps({"rulings": entries})

    return script


def judged(run):
    return verified(run, "llm", llm=MODEL)


def test_the_model_settles_what_the_rules_leave_open(model):
    run = hotel(PETS, POOL, SAUNA)
    assert verdicts(verified(run, "rules")) == [OPEN] * 3
    model.script = ruling(
        (1, "supported", "Dogs are welcome"), (2, "contradicted", "pool is shut"), (3, "absent", "")
    )
    report = judged(run)
    assert verdicts(report) == ["supported", "unsupported", "unsupported"]
    assert [claim.evidence[0].quote for claim in report.claims[:2]] == [
        "Dogs are welcome",
        "pool is shut",
    ]
    assert [(each.rule, each.severity) for each in report.findings] == [
        ("faithfulness.contradicted", "high"),
        ("faithfulness.unsupported", "medium"),
    ]


def test_a_refusal_is_not_applicable_and_never_nan(model):
    run = run_of(called("search", []), answer="I could not find that.")
    for report in (verified(run, "rules"), judged(run), evaluate(run)):
        metric = report.metrics["faithfulness"]
        assert (metric.status, metric.score, bool(metric.reason)) == ("not_applicable", None, True)
        json.dumps(report.model_dump(), allow_nan=False)
    assert model.requests == []


def test_claims_that_get_no_verdict_stay_unverified_and_cost_the_perfect_score(model):
    model.script = ruling((1, "supported", "Dogs are welcome"))
    report = judged(hotel(PETS, POOL, SAUNA))
    assert verdicts(report) == ["supported", OPEN, OPEN]
    assert report.score < 100
    assert "gave no verdict on 2" in report.metrics["faithfulness"].reason


@pytest.mark.parametrize(
    "rulings",
    [
        [(1, "supported", "Cats are welcome")],
        [(1, "supported", "")],
        [(1, "supported", "in")],
        [(1, "supported", "ogs are welcom")],
        [(1, "contradicted", "No pets")],
        [(1, "supported", "Dogs are welcome"), (1, "absent", "")],
        [(1, "excellent", "Dogs are welcome")],
        [(7, "supported", "Dogs are welcome")],
    ],
    ids=str,
)
def test_a_ruling_without_a_true_quote_or_one_clear_verdict_is_void(model, rulings):
    model.script = ruling(*rulings, (2, "no_fact", ""))
    report = judged(hotel(PETS, SAUNA))
    assert (verdicts(report), report.findings) == ([OPEN, OPEN], [])


def test_what_code_settled_is_never_put_to_the_model(model):
    model.script = ruling(*((number, "supported", "Dogs are welcome") for number in range(1, 5)))
    run = hotel("Breakfast costs $12.", "Breakfast costs $30.", "I have booked the room.", PETS)
    report = judged(run)
    assert [claim["text"] for claim in material(model.requests[0])["claims"]] == [PETS]
    assert verdicts(report) == ["supported", "unsupported", "unsupported", "supported"]
    assert report.verdict == "fail"


def test_the_model_sees_only_claims_and_the_evidence_that_came_before_them(model):
    model.script = ruling((1, "absent", ""))
    thought = "I guess the marmot is friendly"
    run = run_of(
        called("think", thought, thought=thought),
        called("get_hotel", PAGE, note="walrus"),
        [assistant(f"<thinking>A heron.</thinking>{PETS}"), user("And the otter?")],
        answer="Goodbye!",
    )
    judged(run)
    [shown] = [json.dumps(material(request)) for request in model.requests]
    assert PAGE in shown
    assert [word for word in ("marmot", "walrus", "heron", "otter") if word in shown] == []


@pytest.mark.parametrize("quote", ["the parcel must go by air", "air freight is not on offer"])
def test_a_wish_or_a_failed_call_supports_nothing(model, quote):
    model.script = ruling((1, "supported", quote))
    run = run_of(
        called("set_carrier", "Error: air freight is not on offer"),
        asked="Remember that the parcel must go by air",
        answer="Everything travels aboard a plane.",
    )
    assert verdicts(judged(run)) == [OPEN]
    assert model.requests


def test_an_agent_that_consulted_nothing_is_not_faulted_for_what_it_knows(model):
    model.script = ruling((1, "absent", ""))
    assert verdicts(judged(run_of(answer="Herons hunt in shallow water."))) == [OPEN]


def test_long_evidence_is_searched_and_absence_from_a_part_proves_nothing(model):
    model.script = ruling((1, "absent", ""))
    filler = [f"Clause {number} is about the lease of the garage." for number in range(1_000)]
    page = " ".join([*filler, "No pets may stay overnight.", *filler])
    [claim] = judged(hotel(PETS, page=page)).claims
    shown = model.requests[0]["messages"][1]["content"]
    assert "No pets may stay overnight." in shown
    assert len(shown) < len(page) / 10
    assert (claim.verdict, "most relevant" in claim.reason) == (OPEN, True)


def test_a_record_is_put_into_words_and_quoted_as_it_stands(model):
    model.script = ruling((1, "supported", "dogs welcome: yes"))
    [claim] = judged(hotel(PETS, page={"name": "Seaview", "dogsWelcome": True})).claims
    assert '"dogsWelcome": true' in claim.evidence[0].quote


@pytest.mark.parametrize("reply", [Reply("no such model", status=404), "Fine!", '{"rulings": []}'])
def test_a_model_that_fails_makes_the_run_incomplete_and_keeps_what_code_found(model, reply):
    model.script = lambda request: reply
    report = judged(hotel(PETS, "Your code is ZX-81."))
    assert (report.verdict, report.score) == ("incomplete", None)
    assert verdicts(report) == [OPEN, "unsupported"]
    assert [finding.rule for finding in report.findings] == ["faithfulness.unsupported"]


TEXTS = st.text(max_size=20) | st.sampled_from(["word " * 200, "x" * 700, 'é"\n' * 150])
DOCUMENTS = st.recursive(
    TEXTS | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@given(TEXTS | DOCUMENTS.map(json.dumps))
def test_every_passage_lies_inside_its_source(text):
    nodes = parse(text) or []
    source = Source(text, "result", root=next(iter(nodes), None), nodes=nodes)
    for passage in passages(source, lambda _: False):
        assert 0 <= passage.place.start <= passage.place.end <= len(text)
