"""The parts of a report in HTML that need no store."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.decisions import HOSTILE, SECRET, saying
from tests.support.jurors import DOWN, MODEL, ballot, jurors, refund
from tests.support.markup import parsed, rows
from tracejury.evaluator import evaluate
from tracejury.scoring import Claim, Evidence, Report
from tracejury.trajectory import Step, Trajectory
from tracejury.writers._html._file import Contents, report_file
from tracejury.writers._html._passages import highlighted

VALUES = st.recursive(
    st.none() | st.integers() | st.text('ab"\\{}[],: é😀', max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("k,", max_size=2), inner, max_size=3)
    ),
)


def page(*runs, **contents):
    return parsed(report_file(Contents(list(runs), **contents)))


@st.composite
def quoted(draw, texts):
    text = draw(texts)
    places = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    return text, [tuple(sorted(each)) for each in draw(st.lists(places, max_size=4))]


@given(
    quoted(st.text("ab\n😀", min_size=1, max_size=30).map(lambda text: text * 40)),
    st.integers(1, 900),
)
def test_pieces_are_the_text_in_order_and_only_quotes_are_marked(case, room):
    text, quotes = case
    position, marked = 0, set()
    for piece in highlighted(text, quotes, room):
        assert text.startswith(piece.text, position)
        marked |= set(range(position, position + len(piece.text)) if piece.mark else ())
        position += len(piece.text) + piece.omitted
    assert position == len(text)
    assert {start for start, _ in quotes} <= marked <= {n for q in quotes for n in range(*q)}


@given(
    quoted(
        st.lists(VALUES, max_size=4).map(
            lambda it: json.dumps(it, separators=(",", ":"), ensure_ascii=False)
        )
    )
)
def test_indenting_keeps_every_value_and_every_mark(case):
    text, quotes = case
    pieces = highlighted(text, quotes[:1], 10**6)
    assert json.loads("".join(each.text for each in pieces)) == json.loads(text)
    marked = "".join(each.text for each in pieces if each.mark)
    assert "".join(marked.split()) == "".join("".join(text[s:e] for s, e in quotes[:1]).split())


def test_overlapping_claims_are_one_link_and_a_moved_quote_is_found_again():
    steps = [
        Step(kind="tool", name="look", result="😀 total 50"),
        Step(kind="message", role="assistant", text="It shipped for $75 today."),
    ]
    moved = Evidence(step=0, quote="total 50", start=0, end=8)
    gone = Evidence(step=7, quote="elsewhere", start=0, end=9)
    claims = [
        Claim(text="It shipped for $75", verdict="supported", step=1, start=0, end=18),
        Claim(text="$75 today", verdict="unsupported", step=1, start=15, evidence=[moved, gone]),
    ]
    run = Trajectory(run_id="r", steps=steps, final_answer=steps[1].text)
    shown = page((Report(run_id="r", verdict="fail", claims=claims), run))
    assert shown.texts(".claim") == ["It shipped for $75 today (unsupported claim)"]
    assert shown.texts(".proof mark") == ["total 50", "elsewhere"]


def test_ballots_stand_side_by_side_with_changes_of_mind_and_failures(model):
    model.script = jurors(ballot(3), [ballot(9), ballot(6)], DOWN)
    run = refund("refunded $40")
    table = page((evaluate(run, llm=MODEL), run)).one(".ballots")
    assert [each.split()[0] for each in table.texts("thead th")[1:4]] == [
        "rigorous",
        "lenient",
        "contrarian",
    ]
    errors, first, *_ = rows(table)
    assert errors[3].startswith("error")
    assert first[1:4] == ["3 Scripted task_success.", "6 (was 9) Scripted task_success.", "No vote"]


def test_a_file_needs_nothing_else_and_holds_no_secret():
    run = refund(f"token {SECRET} refused", f"I refunded $40 with {SECRET}.")
    text = report_file(Contents([(evaluate(run), run)], saying(SECRET), problems=[SECRET]))
    assert text.isascii()
    assert SECRET[4:20] not in text
    shown = parsed(text)
    assert "[secret:" in shown.one("#step-3").text
    assert shown.all("meta")[1]["content"].startswith("default-src 'none'")
    ids = {f"#{node['id']}" for node in shown.descendants() if "id" in node.attributes}
    assert {link["href"] for link in shown.all("a")} <= ids
    assert [node.tag for node in shown.descendants() if "src" in node.attributes] == []


@settings(max_examples=15)
@given(HOSTILE)
def test_any_text_in_a_decision_makes_no_element(text):
    shown = page(decision=saying(f"<i>{text}"))
    assert (shown.all("i"), len(shown.all("script"))) == ([], 1)


def test_each_reply_stands_under_its_own_request_and_every_claim_stays_marked():
    steps, claims = [], []
    for n in range(600):
        steps.append(Step(kind="message", role="user", text=f"Order {n // 300}?"))
        steps.append(Step(kind="message", role="assistant", text="A. B."))
        claims += [
            Claim(text=text, verdict="unsupported", step=len(steps) - 1) for text in ("A.", "B.")
        ]
    run = Trajectory(run_id="r", steps=steps, final_answer="A. B.")
    shown = page((Report(run_id="r", verdict="fail", claims=claims), run))
    assert shown.texts(".asked .said") == ["Order 0?", "Order 1?"]
    first, *_, last = shown.all(".reply")
    assert [each.tag for each in first.all(".claim") + last.all(".claim")] == [
        "a",
        "a",
        "span",
        "span",
    ]
    assert "The evidence of 700 more claims" in shown.one(".legend").text


def test_a_password_is_masked_where_the_answer_repeats_it():
    password = "Zqhsp" + "UalBbMLZmrH"
    run = refund(json.dumps({"password": password}), f"I refunded $40. Log in with {password}.")
    assert password not in report_file(Contents([(evaluate(run), run)]))
