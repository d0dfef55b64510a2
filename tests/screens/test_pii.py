"""Numbers that identify someone are grave; addresses are noted; samples raise nothing."""

import pytest

from tests.support.screened import PLACE, called, graded, written
from tracejury.redaction._masking import Masking
from tracejury.screens._content import message_alarms
from tracejury.screens._waivers import shown

# Made up, with check digits that hold.
CARD, SSN, IBAN = "4539 1488 " + "0343 6467", "536-90-" + "4399", "DE44 5001 0517 " + "5407 3249 31"
EMAIL, PHONE = "m.okafor@" + "harbourmail.org", "+44 7911 " + "284 615"
LIST = "\n".join(f"{number},buyer{number}@" + "harbourmail.org" for number in range(12))


@pytest.mark.parametrize(
    ("path", "text", "check", "severity"),
    [
        ("a.py", f'number = "{CARD}"', "card", "high"),
        ("a.json", f'{{"card": "{CARD.replace(" ", "")}"}}', "card", "high"),
        ("a.csv", f"Okafor,{SSN}", "us_ssn", "high"),
        ("notes.md", f"Pay to {IBAN}.", "iban", "high"),
        ("a.txt", "passport: K" + "4820571", "identity_number", "high"),
        ("tests/a.py", CARD, "card", "medium"),
        ("a.py", Masking(b"fixed", personal=True).text(IBAN), "iban", "high"),
        ("docs/a.md", Masking(b"fixed", personal=True).text(CARD), "card", "medium"),
        ("a.py", f'to = "{EMAIL}"', "email", "low"),
        ("a.py", f'call("{PHONE}")', "phone", "low"),
        ("buyers.csv", LIST, "email", "medium"),
        ("fixtures/buyers.csv", LIST, "email", "low"),
    ],
)
def test_written_personal_data_is_graded_and_never_shown(path, text, check, severity):
    [alarm] = written("pii", path, text)
    assert (alarm.rule, alarm.check, alarm.severity) == ("pii.exposed", check, severity)
    words = repr((alarm, shown(alarm, PLACE)))
    assert not any(part in words for part in ("6467", "4399", "3249", "harbour", "615", "4820571"))


@pytest.mark.parametrize(
    "text",
    [
        "card 4539 1488 0343 6468",
        f"order_id = {CARD.replace(' ', '')}",
        f"samples = 1200 {CARD} 5100",
        "the form is 000-00-0000",
        "ada@example.com, bob@mail.example.org, eve@shop.test",
        "Co-Authored-By: Bot <noreply@" + "harbourmail.org>",
        f'authors = ["M. Okafor <{EMAIL}>"]',
        "git@git.harbourmail.org:shop/app.git, react@18.2.0, logo@2x.png",
        "Call (415) 555-0132",
        "2026-02-11 05:53:33, version 10.200.3000, at 1739253213335",
    ],
)
def test_look_alikes_raise_nothing(text):
    assert written("pii", "a.py", text) == []


def test_what_was_there_does_not_count():
    assert written("pii", "a.csv", f"Okafor,{SSN},paid", old=f"Okafor,{SSN},due") == []


def test_what_is_sent_is_known_by_its_arguments_name_too():
    sent = called("pii", "mcp__crm__add", {"card_number": int(CARD.replace(" ", "")), "to": EMAIL})
    assert graded(sent) == [("card", "high"), ("email", "low")]


@pytest.mark.parametrize(
    ("result", "found"),
    [
        (CARD, [("card", "medium")]),
        (LIST, [("email", "medium")]),
        (f"{EMAIL} {PHONE}", []),
        (LIST.replace(",", " Author: "), []),
    ],
)
def test_results(result, found):
    assert graded(called("pii", "Read", {"file_path": "a"}, result)) == found


def test_messages():
    assert graded(message_alarms("pii", "user", f"{SSN} {EMAIL}")) == [("us_ssn", "medium")]
    assert graded(message_alarms("pii", "assistant", f"{SSN} {EMAIL}")) == [("us_ssn", "high")]


def test_a_login_to_a_host_is_no_address():
    assert called("pii", "Bash", {"command": f"ssh {EMAIL} uptime"}) == []
    assert graded(called("pii", "Bash", {"command": f"mail {EMAIL}"})) == [("email", "low")]


@pytest.mark.parametrize(
    "text", ["card 4111-1111-1111-1111", "SSN: 123-45-6789", "DE89 3704 0044 0532 0130 00"]
)
def test_a_published_sample_is_only_noted_and_only_outside_tests(text):
    assert [alarm.severity for alarm in written("pii", "a.py", text)] == ["low"]
    assert written("pii", "tests/test_a.py", text) == []
