import copy
import json
import pickle

import pytest

from tests.support.collector import agent_run
from tests.support.spans import Trace
from tracejury.collector._masking import mask_key
from tracejury.evaluator import evaluate
from tracejury.redaction import mask_secrets
from tracejury.scoring import Finding
from tracejury.scoring._evidence import Evidence
from tracejury.scoring._masker import Masker
from tracejury.semconv._content import Event
from tracejury.trajectory import Case, LogRecord, Span, TracejuryError, rebuild
from tracejury.trajectory._span import Link, Origin

KEY = "gh" + "p_" + "a1B2c3D4" * 5
PASSWORD = "hunter" + "2!x"
EMAIL = "ann@example.com"
CARD = "4111 1111 1111 1111"
MASKER = Masker(b"key", secrets=True, personal=True)
# As sixteen hex digits, a card's number is a valid span id.
IDS = {"trace_id": "ab" * 16, "span_id": CARD.replace(" ", "")}


def places(text):
    values = [
        {"a": text},
        {text: 1},
        {"a": [1, [text]]},
        {"a": {"b": {"c": text}}},
        {"a": b"\xff " + text.encode()},
        {"a": json.dumps({"b": json.dumps([f"é\n{text}"])})},
    ]
    origins = [
        *(Origin(resource=each) for each in values),
        Origin(scope_attributes=values[0]),
        *(Origin(**{name: text}) for name in ("scope_name", "scope_version", "scope_schema_url")),
        Origin(resource_schema_url=text),
    ]
    return [
        *(Span(**IDS, **{name: text}) for name in ("name", "status_message", "trace_state")),
        *(Span(**IDS, attributes=each) for each in values),
        Span(**IDS, events=[Event("first"), Event(text)]),
        Span(**IDS, events=[Event("exception", 1, values[0])]),
        Span(**IDS, links=[Link(**IDS, attributes=values[0])]),
        Span(**IDS, links=[Link(**IDS, trace_state=text)]),
        *(kind(**IDS, origin=origin) for origin in origins for kind in (Span, LogRecord)),
        *(LogRecord(**IDS, body=each) for each in (text, [text], *values)),
        *(LogRecord(**IDS, **{name: text}) for name in ("event_name", "severity_text")),
        LogRecord(**IDS, attributes=values[0]),
    ]


@pytest.mark.parametrize("text", [KEY, EMAIL, CARD])
def test_every_place_that_holds_text_is_masked_and_nothing_else_changes(text):
    given = places(text)
    mask = MASKER.telemetry([Span(**IDS, name=text)])[0].name
    masked = pickle.loads(pickle.dumps(MASKER)).telemetry(given)
    assert mask.startswith("[secret:")
    assert masked == places(mask)
    assert given == places(text)
    assert MASKER.telemetry(masked) == masked


def test_a_name_gives_its_value_away_but_counts_are_left_alone():
    counts = {"gen_ai.usage.input_tokens": 123456, "llm.token_count.total": 9999, "token": 50256}
    told = [{"db.password": "open"}, {"form": {"password": 123456}}, {"user.phone": 4155550123}]
    for span in MASKER.telemetry([Span(**IDS, attributes=counts | each) for each in told]):
        assert str(span.attributes).count("[secret:") == 1
        assert span.attributes.items() > counts.items()


@pytest.mark.parametrize(("secrets", "kept"), [(True, EMAIL), (False, KEY)])
def test_only_what_is_asked_for_is_masked(secrets, kept):
    masker = Masker(b"key", secrets=secrets, personal=not secrets)
    [span] = masker.telemetry([Span(**IDS, name=f"{KEY} {EMAIL}")])
    assert [word for word in span.name.split() if not word.startswith("[secret:")] == [kept]


def test_clean_spans_are_not_even_copied():
    spans = agent_run()
    assert list(map(id, MASKER.telemetry(spans))) == list(map(id, spans))


def account_run(answer):
    trace = Trace()
    root = trace.agent("support", asked="What is on my account?", answered=answer)
    account = {"email": EMAIL, "card": CARD, "password": PASSWORD, "key": KEY, "balance": 125}
    trace.tool(root, "get_account", {"user": "ann"}, json.dumps(account))
    return trace.spans


@pytest.mark.parametrize(
    ("answer", "rules"),
    [
        (f"Your address is {EMAIL.title()}.", []),
        ("Your address is bob@example.com.", ["faithfulness"]),
        (f"Your card is {CARD}.", ["pii"]),
        (f"Your key is {KEY}.", ["secret"]),
    ],
)
def test_a_masked_run_is_judged_as_the_plain_one(answer, rules):
    spans = account_run(answer)
    plain, masked = (evaluate(*rebuild(each)) for each in (spans, MASKER.telemetry(spans)))
    assert masked.verdict == plain.verdict
    assert [(f.rule, f.severity) for f in masked.findings] == [
        (f.rule, f.severity) for f in plain.findings
    ]
    assert [each.rule.partition(".")[0] for each in masked.findings] == rules


def test_a_mask_in_yaml_is_still_a_value():
    trace = Trace()
    root = trace.agent("support", asked="What is my address?", answered=f"It is {EMAIL}.")
    trace.tool(root, "get_account", {}, f"user: ann\nemail: {EMAIL}\n")
    [claim] = evaluate(*rebuild(MASKER.telemetry(trace.spans))).claims
    assert claim.verdict == "supported"


def test_a_result_keeps_no_plain_text_and_its_quotes_stay_true():
    [run] = rebuild(account_run(f"I mailed {EMAIL}. Your balance is $125. Your key is {KEY}."))
    run.case = Case(references=[f"{EMAIL} is the owner."], metadata={"owner": EMAIL})
    run.user_id, run.history = EMAIL, run.steps[1:2]
    report = evaluate(run)
    content = run.steps[1].content
    cut = [(content.index(value), content.index(value) + len(value)) for value in (PASSWORD, CARD)]
    quotes = [Evidence.of(1, content, *place) for place in (*cut, (0, 15), (cut[1][0] + 10, 70))]
    quotes.append(Evidence(step=None, reference=0, quote="the owner", start=19, end=28))
    said = f"It used {PASSWORD} and {KEY[:20]}…"
    report.findings.append(
        Finding(rule="own", severity="low", step=1, message=said, evidence=quotes, fix="None.")
    )
    given = copy.deepcopy((run, report))

    masked_run, masked = MASKER.result(run, report)

    assert (run, report) == given
    everything = masked_run.model_dump_json() + masked.model_dump_json()
    for part in (KEY[:8], PASSWORD[:6], "ann@", "1111 1111"):
        assert part not in everything
    evidence = [e for each in (*masked.claims, *masked.findings) for e in each.evidence]
    assert len(evidence) > len(quotes)
    assert all(each.quote and each.is_in(masked_run, masked_run.case) for each in evidence)
    claims = [masked_run.steps[c.step].text[c.start : c.end] for c in masked.claims]
    assert claims == [claim.text for claim in masked.claims]
    assert "Your balance is $125." in claims
    assert MASKER.result(masked_run, masked) == (masked_run, masked)


def test_a_store_keeps_its_own_key_unless_one_is_set(db, tmp_path, monkeypatch):
    key = mask_key(db)
    assert mask_key(db) == key != mask_key(tmp_path / "other.duckdb")
    assert (tmp_path / "store.duckdb.key").stat().st_mode & 0o777 == 0o600
    with pytest.raises(TracejuryError, match=r"store\.key: No such file"):
        mask_key(tmp_path / "missing" / "store")

    monkeypatch.setenv("TRACEJURY_MASK_KEY", "shared")
    masker = Masker(mask_key(db), secrets=True, personal=False)
    assert masker.telemetry([Span(**IDS, name=KEY)])[0].name == mask_secrets(KEY) != KEY
