"""A document's claims against its corpus, with no model."""

import random

import pytest

from benchmarks.artifact_figures import written
from tracejury.readers._deliverable import deliverable_spans
from tracejury.readers._texts import Sheet
from tracejury.scoring._faithfulness import faithfulness
from tracejury.trajectory import Case, rebuild

CORPUS = [
    Sheet(
        "sales.csv",
        "Sales export;;;\nregion;year;revenue_usd;orders\nNorth;2024;1510000;12650\n"
        "North;2025;1720000;14310\nSouth;2024;1180000;10120\nSouth;2025;1265000;10870\n",
    ),
    Sheet(
        "notes.md",
        "The support team answered 4,310 tickets. Gross margin was 41.5%.\n\n"
        "The warehouse opened on 3 March 2025. Refunds are approved by the finance director.",
    ),
    Sheet("service.yaml", "# Live\ngateway:\n  timeout_seconds: 90  # long\n  error_rate: 0.021\n"),
]


def checked(text, corpus=CORPUS, **sheet):
    [run] = rebuild(deliverable_spans([Sheet("a.md", text, **sheet)], corpus, None, "Write."))
    outcome = faithfulness(run, Case())
    quotes = [quote for each in (*outcome.findings, *outcome.claims) for quote in each.evidence]
    assert all(quote.is_in(run, Case()) for quote in quotes)
    return outcome


@pytest.mark.parametrize(
    "text",
    [
        "The North had revenue of $1.72 million in 2025.",
        "The support team answered more than 4,000\ntickets.",
        "The gateway's timeout is 1.5 minutes, and its error rate is 2.1%.",
        "Total revenue in 2025 was $2,985,000.",
        "Revenue in the North grew by 13.9% to $1,720,000.",
        "Revenue in thousands:\n\n| Region | 2024 | 2025 |\n|-|-|-|\n| South | 1,180 | 1,265 |",
        "Refunds are approved by the finance director.",
    ],
)
def test_what_the_corpus_gives_or_implies_is_supported(text):
    outcome = checked(text)
    assert (outcome.claims[-1].verdict, outcome.findings) == ("supported", [])


@pytest.mark.parametrize(
    ("text", "rule", "right"),
    [
        ("The support team answered 4,130 tickets.", "contradicted", "4,310"),
        ("Gross margin was 45.1%.", "contradicted", "41.5%"),
        ("The gateway's timeout is 60 seconds.", "contradicted", "90"),
        ("The North had revenue of $1.72 billion in 2025.", "contradicted", "1720000"),
        ("The warehouse opened on 3 May 2025.", "contradicted", "3 March 2025"),
        ("The support team answered 12,650 tickets.", "contradicted", "4,310"),
        ("The North had revenue of $1,265,000 in 2025.", "misattributed", "1720000"),
        ("The North had revenue of $1,510,000 in 2025.", "misattributed", "1720000"),
        ("| Region | Orders in 2025 |\n|---|---|\n| South | 14,310 |", "misattributed", "10870"),
        ("Refunds are not approved by the finance director.", "contradicted", "the opposite"),
    ],
)
def test_a_wrong_claim_is_shown_beside_the_corpus(text, rule, right):
    [finding] = checked(text).findings
    assert finding.rule == f"faithfulness.{rule}"
    assert finding.severity in ("critical", "high")
    assert right in finding.message
    assert finding.evidence[0].quote in text


@pytest.mark.parametrize(
    "text",
    [
        "Due to strong demand, gross margin was @.",
        "As expected, gross margin reached @.",
        "In May we reported that gross margin is @.",
        "We beat our target: gross margin came to @.",
        "Gross margin beat the target, at @.",
        "We should note that gross margin was @.",
        "A gross margin of @ will fund hiring.",
        "Revised Q3 gross margin was @.",
        "Updated Q3 gross margin: @",
        "Gross margin was `@`.",
        "# Memo\n\n## Due diligence\n\nGross margin reached @.",
        "# Memo\n\n## Next steps\n\nGross margin is @ today.",
        "# Memo\n\nSales rose above target.\n\n| Metric | Value |\n|-|-|\n| Gross margin | @ |",
        "# Memo\n\nIt has many examples.\n\n| Metric | Value |\n|-|-|\n| Gross margin | @ |",
    ],
)
def test_a_word_of_planning_nearby_excuses_no_wrong_fact(text):
    assert not checked(text.replace("@", "41.5%")).findings
    [finding] = checked(text.replace("@", "45.1%")).findings
    assert finding.rule == "faithfulness.contradicted"


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Operating profit was -$4.2 million.", True),
        ("Net income was $310,000.", True),
        ("Net income was −$310,000.", False),
        ("Net income showed a loss of $310,000.", False),
        ("| Line | Amount |\n|-|-|\n| Net income | ($310,000) |", False),
        ("| Line | Amount |\n|-|-|\n| Operating profit | -$4.2 million |", True),
        ("-$4.2 million of operating profit", False),
    ],
)
def test_a_sign_counts_unless_words_or_brackets_stand_for_it(text, is_wrong):
    corpus = [Sheet("c.txt", "Operating profit was $4.2 million. Net income was -$310,000.")]
    assert [it.rule for it in checked(text, corpus).findings] == [
        "faithfulness.contradicted"
    ] * is_wrong


def test_a_columns_total_may_be_put_in_other_words():
    corpus = [Sheet("c.csv", "arm,participants\nTreatment,214\nPlacebo,209\n")]
    assert checked("In all, 423 people took part.", corpus).claims[0].verdict == "supported"
    assert checked("In all, 432 people took part.", corpus).claims[0].verdict == "unsupported"


def test_a_figure_from_nowhere_is_unsupported():
    [finding] = checked("Our brand is worth $73 million.").findings
    assert (finding.rule, finding.severity) == ("faithfulness.unsupported", "medium")


@pytest.mark.parametrize(
    "text",
    [
        "The team migrated the database. I have sent the invoices, and all tests pass.",
        "See section 4.2, Table 13, Figure 12 and pages 31-33 [17].",
        "## 12.3 Gross margin\n\n14. It runs on Windows 11 with version 2.4.1.",
        "Prepared by Finance, 14 October 2025",
        "We aim for a gross margin of 45%, and the team should answer 5,000 tickets.",
        "# Plan\n\n## Objectives\n\n- A gross margin of 45%",
        "Raise gross margin to 45%.",
        "```yaml\ntimeout_seconds: 45\n```\n\nIt is `timeout_seconds = 45` in tests.",
        "There are three reasons.",
        "Gross margin was expected to reach 45%.",
        "The target for gross margin, set in May, was 45%.",
        "If demand held, and gross margin rose to 45%, we could hire.",
        "Gross margin missed the target of 45%.",
        "Confirm that the gateway timeout was raised to 60 seconds.",
        "# Plan\n\n## Objectives\n\n- Gross margin increased to 45%",
        "# Plan\n\nThese are our targets.\n\n| Metric | Value |\n|-|-|\n| Gross margin | 45% |",
    ],
)
def test_what_is_a_documents_own_is_no_false_claim(text):
    assert not checked(text).findings


def test_code_claims_nothing():
    text = "# Gross margin was 45.1%."
    assert checked(text).findings
    assert checked(text, form="code").claims == []


def test_a_colon_in_brackets_makes_no_setting_of_a_sentence():
    corpus = [Sheet("audit.md", "- Consent was recorded in 71% of files (standard: 90%).")]
    assert not checked("Consent was recorded in 71% of files.", corpus).findings


def test_most_wrong_figures_in_the_held_out_documents_are_contradicted():
    counts = written("held_out")
    assert counts["clean", "high"] <= 1  # As docs/artifacts.md says.
    assert counts["clean", "critical"] == 0
    assert counts["changed", "contradicted"] >= 0.6 * counts["clean", "figures"]


def test_any_text_is_checked_and_quoted_truly():
    chance = random.Random(0)
    pieces = '| |\n|\n\n|# |total |North |12|0|3.5%|$4M|2025|-|, |: |(|```|"|{|[|ms |Q3 |1e99|、|.'
    for _ in range(150):
        text = "".join(chance.choices(["|", *pieces.split("|")], k=25))
        name = chance.choice(["c.md", "c.csv", "c.json", "c.jsonl", "c.yaml"])
        checked(text, [Sheet(name, text + ".")])
